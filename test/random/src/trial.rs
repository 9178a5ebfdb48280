//! One random kernel through one pipeline on one chip.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use rustc_hash::FxHashSet;
use wavefold_analysis::{Shortcut, Uniformity};
use wavefold_dialects::prelude::*;
use wavefold_dialects::{Cfg, Module, verify_module};
use wavefold_pass::{Facts, FloatAtomics, Settings};
use wavefold_pipeline::{Execution, Exit, Log, OptFlags, PassTable, Pipeline};
use wavefold_rewrite::Outcome::Missed;
use wavefold_sim::{Argument, Fault, FaultKind, Floats, Launch, Outcome};
use wavefold_target::Target;

use crate::{
    Kernel, Profile, Source,
    failure::{Failure, failure},
    llvm,
    onward::{Onward, Reach},
};

/// A chip of each family, with each size of wave.
const CHIPS: [(&str, u32); 14] = [
    ("gfx803", 64),
    ("gfx900", 64),
    ("gfx908", 64),
    ("gfx90a", 64),
    ("gfx942", 64),
    ("gfx950", 64),
    ("gfx1010", 32),
    ("gfx1030", 32),
    ("gfx1030", 64),
    ("gfx1100", 32),
    ("gfx1100", 64),
    ("gfx1200", 32),
    ("gfx1200", 64),
    ("gfx1250", 32),
];

/// The first [`WHOLE_PIPELINES`] lower everything that `llc` cannot compile.
const PIPELINES: [&str; 15] = [
    "default",
    "default",
    "default",
    "default",
    "default,default",
    "canonicalize,cse,dce,default",
    "default,canonicalize,cse,dce",
    "default,legalize-memory,lower-casts,lower-kernel-arguments",
    "lower-kernel-arguments,lower-casts,legalize-memory",
    "infer-address-spaces,legalize-memory",
    "raise,aggregate-atomics,canonicalize,cse,dce,canonicalize",
    "expand-atomics{saturating-sub=retry}",
    "amdgpu-lower-module-lds,amdgpu-atomic-optimizer<strategy=dpp>",
    "amdgpu-lower-module-lds,amdgpu-atomic-optimizer<strategy=iterative>",
    "amdgpu-atomic-optimizer<strategy=dpp>,atomic-expand,amdgpu-lower-module-lds,lower-casts",
];
const WHOLE_PIPELINES: usize = 8;
/// The chips that can load straight into LDS.
const DIRECT_LOADS: [&str; 4] = ["gfx90a", "gfx942", "gfx950", "gfx1030"];
const LDS_STRATEGIES: [&str; 3] = ["module", "table", "hybrid"];

/// A kernel, and how it is lowered and run.
#[derive(Clone)]
pub struct Trial {
    /// The kernel.
    pub source: Source,
    rounded_sums: bool,
    chip: (&'static str, u32),
    passes: &'static str,
    lds_strategy: &'static str,
    group_by_address: bool,
    hide_from_llc: bool,
    per_workgroup: bool,
    /// How far the output goes on through LLVM, if at all.
    reach: Option<Reach>,
    /// For kernels that bear it, the schedule that their lowered forms run under.
    schedule: Option<u64>,
}

/// A trial in which nothing was wrong with Wavefold.
#[derive(Clone, Debug)]
pub struct Passed {
    /// The patterns and passes that changed the kernel.
    pub fired: BTreeSet<&'static str>,
    /// The stages of LLVM that fail on the kernel without Wavefold too.
    pub excused: Vec<Failure>,
}

impl Trial {
    /// The same seed always gives the same trial.
    pub fn new(seed: u64) -> Self {
        Self::draw(seed, None)
    }

    /// A trial whose output goes on through LLVM's assembler, its optimizer and two back ends. The
    /// optimizer may regroup lanes, so the kernel's results do not depend on their order.
    pub fn through_llvm(seed: u64) -> Self {
        Self::draw(seed, Some(Reach::BackEnds))
    }

    /// The same trial, as far as `opt -O3`.
    pub fn through_optimizer(seed: u64) -> Self {
        Self::draw(seed, Some(Reach::Optimizer))
    }

    fn draw(seed: u64, reach: Option<Reach>) -> Self {
        let through_llvm = reach.is_some();
        let mut random = Rng::with_seed(!seed);
        let chip = CHIPS[random.usize(..CHIPS.len())];
        let order_independent = random.u8(..5) == 0 || through_llvm;
        let passes =
            PIPELINES[random.usize(..if through_llvm { WHOLE_PIPELINES } else { PIPELINES.len() })];
        let profile = Profile {
            portable: false,
            order_independent,
            rounded_sums: !order_independent && random.u8(..6) == 0,
            debug_info: random.u8(..if through_llvm { 3 } else { 10 }) == 0,
            direct_loads: DIRECT_LOADS.contains(&chip.0),
            buffers_in_bounds: passes.contains("amdgpu-atomic-optimizer"),
        };
        Self {
            source: Kernel::generate(seed, profile).source(),
            rounded_sums: profile.rounded_sums,
            chip,
            passes,
            lds_strategy: LDS_STRATEGIES[random.usize(..LDS_STRATEGIES.len())],
            group_by_address: random.u8(..3) == 0,
            hide_from_llc: random.u8(..6) != 0,
            // It changes the order in which updates arrive.
            per_workgroup: order_independent && random.u8(..3) == 0,
            reach,
            schedule: order_independent.then(|| random.u64(..1000)),
        }
    }

    /// The flags that make `wavefold-opt --check` do the same.
    pub fn flags(&self) -> String {
        let Self { chip: (chip, lanes), passes, lds_strategy, .. } = self;
        let mut flags = format!(
            "--mcpu {chip} --wave-size {lanes} --passes '{passes}' --amdgpu-lower-module-lds-strategy={lds_strategy}"
        );
        flags.extend(self.group_by_address.then_some(" --group-by-address"));
        flags.extend(self.per_workgroup.then_some(" --per-workgroup"));
        flags += &format!(" --hide-from-llc={}", self.hide_from_llc);
        flags.extend(self.rounded_sums.then_some(" --float-atomics exact"));
        flags.extend(self.schedule.map(|seed| format!(" --seed {seed}")));
        flags
    }

    /// Compares the kernel's results before and after the pipeline, and checks the uniformity
    /// analysis on the input.
    ///
    /// # Errors
    /// Names the first pass after which something is wrong.
    pub fn run(&self) -> Result<Passed, Failure> {
        let attempt = |each_pass| {
            catch_unwind(AssertUnwindSafe(|| self.attempt(each_pass))).unwrap_or_else(|panic| {
                let message = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                Err(failure("a panic", message.unwrap_or_default()))
            })
        };
        // Running after each pass costs several times as much, so it only finds the culprit.
        attempt(false).or_else(|late| match llvm::is_stage(&late.stage) {
            true => Err(late),
            false => attempt(true).and(Err(late)),
        })
    }

    /// The smallest kernel found that fails in a like way.
    #[must_use]
    pub fn shrink(&self, failure: &Failure) -> Self {
        let with = |text: &str| Self {
            source: Source { text: text.into(), ..self.source.clone() },
            ..self.clone()
        };
        let fails = |text: &str| with(text).run().is_err_and(|other| other.is_like(failure));
        wavefold::ll::reduce(&self.source.text, fails)
            .map_or_else(|_| self.clone(), |text| with(&text))
    }

    fn attempt(&self, each_pass: bool) -> Result<Passed, Failure> {
        let (source, settings) = (&self.source, self.settings());
        let ctx = &mut Context::new();
        let mut module = read(ctx, &source.text)?;
        let mut launch =
            launch(source).target(settings.target.expect("it was set")).wave_size(self.chip.1);
        let expected = run_checking_uniformity(ctx, &module, &launch, &settings)?;
        if let Some(race) = first_race(&expected).filter(|_| self.schedule.is_some()) {
            return Err(failure("the input", race));
        }
        launch = self.schedule.into_iter().fold(launch, Launch::seed);
        let compare = |stage: &str, ctx: &Context, module: &Module| {
            let outcome = launch.run(ctx, module).map_err(|error| failure(stage, error))?;
            if let Some(race) = first_race(&outcome).filter(|_| first_race(&expected).is_none()) {
                return Err(failure(stage, race));
            }
            expected
                .difference(&outcome, Floats::Exact)
                .map_or(Ok(()), |difference| Err(failure(stage, difference)))
        };
        if each_pass {
            compare("the input", ctx, &module)?;
        }

        let mut found = Ok(());
        let (mut last, mut log) = ("nothing", Log::default());
        log.tracing = true;
        let lowered = Execution::new(&self.pipeline()?, &settings).run_whole(
            ctx,
            &mut module,
            &mut log,
            &mut |pass, ctx, module| {
                last = pass;
                if each_pass && found.is_ok() {
                    found = verify_module(ctx, module)
                        .map_err(|error| failure(pass, error.err))
                        .and_then(|()| compare(pass, ctx, module));
                }
                Ok(())
            },
        );
        found?;
        lowered.map_err(|error| failure(&format!("the pass after {last}"), error.err))?;

        // What users get is the text, and reading it back verifies it.
        let text = wavefold_ll::write_module(ctx, &module)
            .map_err(|error| failure("the writer", error.err))?;
        let compare_text = |stage: &str, text: &str| {
            let ctx = &mut Context::new();
            let module = read(ctx, text).map_err(|error| failure(stage, error.cause))?;
            compare(stage, ctx, &module)
        };
        compare_text("the written text", &text)?;

        let fired = log
            .remarks
            .iter()
            .map(|logged| &logged.remark)
            .filter(|remark| remark.outcome != Missed);
        let onward = Onward { source, chip: self.chip, compare: &compare_text };
        Ok(Passed {
            fired: fired.map(|remark| remark.source).collect(),
            excused: match self.reach.filter(|_| !each_pass) {
                Some(reach) => onward.follow(&text, reach)?,
                None => Vec::new(),
            },
        })
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.target = Some(Target::new(self.chip.0).expect("the chip exists"));
        settings.wave_size = Some(self.chip.1);
        settings.group_by_address = self.group_by_address;
        settings.per_workgroup = self.per_workgroup;
        settings.hide_from_llc = self.hide_from_llc;
        if self.rounded_sums {
            settings.float_atomics = FloatAtomics::Exact;
        }
        settings
    }

    fn pipeline(&self) -> Result<Pipeline, Failure> {
        let mut flags = OptFlags::default();
        flags.lds_strategy = self.lds_strategy.into();
        let pipeline = Pipeline::parse_with(self.passes, PassTable::default(), &flags);
        Ok(pipeline.map_err(|error| failure("the pipeline", error))?.completed(Exit::Llvm, false))
    }
}

fn first_race(outcome: &Outcome) -> Option<&Fault> {
    outcome.warnings().iter().find(|fault| matches!(fault.kind, FaultKind::Race { .. }))
}

fn read(ctx: &mut Context, text: &str) -> Result<Module, Failure> {
    wavefold_ll::read(ctx, "random.ll", text).map_err(|error| failure("the reader", error.err))
}

fn launch(source: &Source) -> Launch<'static> {
    let launch = Launch::new(Source::KERNEL)
        .groups([source.groups, 1, 1])
        .group_size(source.group_size)
        .dynamic_lds(source.dynamic_lds);
    source
        .arguments
        .iter()
        .map(|spec| spec.parse::<Argument>().expect("the generator's arguments parse"))
        .fold(launch, Launch::arg)
}

fn run_checking_uniformity(
    ctx: &Context,
    module: &Module,
    launch: &Launch,
    settings: &Settings,
) -> Result<Outcome, Failure> {
    let mut uniform = FxHashSet::default();
    for function in module.definitions(ctx) {
        let facts = Facts::of(ctx, function, module, settings)
            .map_err(|error| failure("the input", error.err))?;
        let analysis = Uniformity::new(ctx, function, &Cfg::new(ctx, function), &facts);
        let shortcut = Shortcut::new(ctx, function, &facts);
        for op in function.ops(ctx) {
            let disagrees = |value: &Value| {
                shortcut.is_uniform(ctx, *value) == Some(!analysis.is_uniform_at(ctx, *value, op))
            };
            if op.opcode(ctx).is_atomic() && op.operands(ctx).iter().any(disagrees) {
                return Err(failure(
                    "the uniformity analysis",
                    "its shortcut gives another answer",
                ));
            }
            let operands = op.operands(ctx).into_iter().enumerate();
            uniform.extend(
                operands
                    .filter(|&(_, value)| analysis.is_uniform_at(ctx, value, op))
                    .map(|(index, _)| (op, index)),
            );
        }
    }
    let is_uniform = |op, index| uniform.contains(&(op, index));
    launch.clone().expect_uniform(&is_uniform).run(ctx, module).map_err(|error| match &error {
        wavefold_sim::Error::Fault(fault) if matches!(fault.kind, FaultKind::NotUniform(_)) => {
            failure("the uniformity analysis", format!("{error}, at {:?}", fault.location))
        }
        _ => failure("the input", error),
    })
}
