//! One random kernel through one pipeline on one chip.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use rustc_hash::FxHashSet;
use wavefold_analysis::Uniformity;
use wavefold_dialects::prelude::*;
use wavefold_dialects::{Cfg, Module, verify_module};
use wavefold_pass::{Facts, FloatAtomics, Settings};
use wavefold_pipeline::{Execution, Exit, Log, OptFlags, PassTable, Pipeline};
use wavefold_sim::{Argument, Floats, Launch, Outcome};
use wavefold_target::Target;

use crate::{Kernel, Profile, Source};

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

const PIPELINES: [&str; 12] = [
    "default",
    "default",
    "default",
    "default",
    "default,default",
    "default,legalize-memory,lower-casts,lower-kernel-arguments",
    "lower-kernel-arguments,lower-casts,legalize-memory",
    "infer-address-spaces,legalize-memory",
    "expand-atomics{saturating-sub=retry}",
    "amdgpu-lower-module-lds,amdgpu-atomic-optimizer<strategy=dpp>",
    "amdgpu-lower-module-lds,amdgpu-atomic-optimizer<strategy=iterative>",
    "amdgpu-atomic-optimizer<strategy=dpp>,atomic-expand,amdgpu-lower-module-lds,lower-casts",
];
const LDS_STRATEGIES: [&str; 3] = ["module", "table", "hybrid"];

/// A kernel, and how it is lowered and run.
#[derive(Clone)]
pub struct Trial {
    /// The kernel.
    pub kernel: Kernel,
    chip: (&'static str, u32),
    passes: &'static str,
    lds_strategy: &'static str,
    group_by_address: bool,
    hide_from_llc: bool,
    /// For kernels that bear it, the schedule that their lowered forms run under.
    schedule: Option<u64>,
}

/// What went wrong in a trial.
#[derive(Clone, Debug)]
pub struct Failure {
    /// The pass to blame, or the step of the trial that failed.
    pub stage: String,
    /// The difference, fault, error or panic.
    pub cause: String,
}

fn failure(stage: &str, cause: impl fmt::Display) -> Failure {
    Failure { stage: stage.into(), cause: cause.to_string() }
}

impl Trial {
    /// The same seed always gives the same trial.
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(!seed);
        let order_independent = random.u8(..5) == 0;
        let rounded_sums = !order_independent && random.u8(..6) == 0;
        Self {
            kernel: Kernel::generate(
                seed,
                Profile { portable: false, order_independent, rounded_sums },
            ),
            chip: CHIPS[random.usize(..CHIPS.len())],
            passes: PIPELINES[random.usize(..PIPELINES.len())],
            lds_strategy: LDS_STRATEGIES[random.usize(..LDS_STRATEGIES.len())],
            group_by_address: random.u8(..3) == 0,
            hide_from_llc: random.u8(..6) == 0,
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
        flags.extend(self.hide_from_llc.then_some(" --hide-from-llc"));
        flags.extend(self.kernel.profile.rounded_sums.then_some(" --float-atomics exact"));
        flags.extend(self.schedule.map(|seed| format!(" --seed {seed}")));
        flags
    }

    /// Compares the kernel's results before and after the pipeline, and checks the uniformity
    /// analysis on the input.
    ///
    /// # Errors
    /// Names the first pass after which something is wrong.
    pub fn run(&self) -> Result<(), Failure> {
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
        attempt(false).or_else(|late| attempt(true).and(Err(late)))
    }

    /// The smallest kernel found that fails at the same stage.
    #[must_use]
    pub fn shrink(&self, failure: &Failure) -> Self {
        let with = |kernel| Self { kernel, ..self.clone() };
        with(self.kernel.clone().shrink(|kernel| {
            with(kernel.clone()).run().is_err_and(|other| other.stage == failure.stage)
        }))
    }

    fn attempt(&self, each_pass: bool) -> Result<(), Failure> {
        let (source, settings) = (self.kernel.source(), self.settings());
        let ctx = &mut Context::new();
        let mut module = read(ctx, source.text.clone())?;
        let mut launch =
            launch(&source).target(settings.target.expect("it was set")).wave_size(self.chip.1);
        let expected = run_checking_uniformity(ctx, &module, &launch, &settings)?;
        launch = self.schedule.into_iter().fold(launch, Launch::seed);
        let compare = |stage: &str, ctx: &Context, module: &Module| {
            let outcome = launch.run(ctx, module).map_err(|error| failure(stage, error))?;
            expected
                .difference(&outcome, Floats::Exact)
                .map_or(Ok(()), |difference| Err(failure(stage, difference)))
        };
        if each_pass {
            compare("the input", ctx, &module)?;
        }

        let mut found = Ok(());
        let mut last = "nothing";
        let lowered = Execution::new(&self.pipeline()?, &settings).run_whole(
            ctx,
            &mut module,
            &mut Log::default(),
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
        let ctx = &mut Context::new();
        let module = read(ctx, text)?;
        compare("the written text", ctx, &module)
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.target = Some(Target::new(self.chip.0).expect("the chip exists"));
        settings.wave_size = Some(self.chip.1);
        settings.group_by_address = self.group_by_address;
        settings.hide_from_llc = self.hide_from_llc;
        if self.kernel.profile.rounded_sums {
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

fn read(ctx: &mut Context, text: String) -> Result<Module, Failure> {
    let source = wavefold_ll::Source::new("random.ll", text, None)
        .map_err(|error| failure("the reader", error))?;
    source.read_module(ctx).map_err(|error| failure("the reader", error.err))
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
        for op in function.ops(ctx) {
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
        wavefold_sim::Error::Fault(fault)
            if matches!(fault.kind, wavefold_sim::FaultKind::NotUniform(_)) =>
        {
            failure("the uniformity analysis", format!("{error}, at {:?}", fault.location))
        }
        _ => failure("the input", error),
    })
}
