//! The three passes and their options.

use pliron::{
    irbuild::{listener::DummyListener, rewriter::IRRewriter},
    result::Result,
};
use wavefold_dialects::{Opcode, OpcodeSet};
use wavefold_pass::{
    FloatAtomics, FunctionScope, ModuleScope, OptionInfo, Pass, PassInfo, Settings,
};
use wavefold_rewrite::{Builder, apply_once};

use crate::{
    Options, Subject, accumulate,
    aggregate::{self, explain_others},
    flow::Flow,
    retry,
    update::Update,
};

const FLOATS: OptionInfo = OptionInfo::new(
    "floats",
    &["contended", "reassociate", "exact"],
    "Whether sums of floats may be regrouped. Overrides `--float-atomics`.",
);
const GROUP_BY_ADDRESS: OptionInfo = OptionInfo::switch(
    "group-by-address",
    "Where addresses differ by lane, lanes that share one issue one atomic.",
);
const HIDE_FROM_LLC: OptionInfo = OptionInfo::new(
    "hide-from-llc",
    &["true", "false"],
    "Adds an opaque zero to the address of an atomic that LLVM should not combine, or not again.",
);
const BUFFERS_IN_BOUNDS: OptionInfo = OptionInfo::switch(
    "buffers-in-bounds",
    "Promises that no buffer atomic whose result is used is out of bounds, so that it can be combined.",
);

/// This crate's passes, in the order of the default pipeline.
pub const PASSES: &[PassInfo] = &[
    PassInfo::new(
        "raise-retry-loops",
        "Turns a compare-and-swap loop that computes one atomic operation into that atomic.",
        &[],
        |_| Box::new(RaiseRetryLoops),
    ),
    PassInfo::new(
        "accumulate-atomics",
        "Keeps a loop's updates of one address in a register, and issues one atomic after it.",
        &[FLOATS],
        |given| Box::new(AccumulateAtomics(Overrides(given.clone()))),
    ),
    PassInfo::new(
        "aggregate-atomics",
        "Lets one lane issue the atomic for all lanes of a wave that update one address.",
        &[FLOATS, GROUP_BY_ADDRESS, HIDE_FROM_LLC, BUFFERS_IN_BOUNDS],
        |given| Box::new(AggregateAtomics { overrides: Overrides(given.clone()), reports: false }),
    ),
];

/// The options in a pipeline, which win over the run's settings.
struct Overrides(wavefold_pass::Options);

impl Overrides {
    fn over(&self, settings: &Settings) -> Options {
        let switch =
            |option: OptionInfo, set| self.0.given(option.name).map_or(set, |on| on == "true");
        let set = Options::from(settings);
        Options {
            floats: match self.0.given(FLOATS.name) {
                Some("exact") => FloatAtomics::Exact,
                Some("reassociate") => FloatAtomics::Reassociate,
                Some(_) => FloatAtomics::default(),
                None => set.floats,
            },
            group_by_address: switch(GROUP_BY_ADDRESS, set.group_by_address),
            hide_from_llc: switch(HIDE_FROM_LLC, set.hide_from_llc),
            buffers_in_bounds: switch(BUFFERS_IN_BOUNDS, set.buffers_in_bounds),
            ..set
        }
    }
}

fn may_have_loops(scope: &FunctionScope) -> bool {
    scope.opcodes.intersects(OpcodeSet::BRANCHES)
}

/// Whether two LDS variables may alias depends on their sizes.
fn load_lds_variables(scope: &mut ModuleScope) -> Result<()> {
    let variables = scope.module.symbols().filter(|(_, symbol)| symbol.is_lds_variable());
    let variables: Vec<_> = variables.map(|(id, _)| id).collect();
    variables.into_iter().try_for_each(|id| scope.module.load(scope.ctx, id).map(drop))
}

struct RaiseRetryLoops;

impl Pass for RaiseRetryLoops {
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        load_lds_variables(scope)
    }

    fn opcodes(&self) -> Option<OpcodeSet> {
        Some(OpcodeSet::of(&[Opcode::AtomicCmpxchg]))
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        Ok(may_have_loops(scope) && retry::run(scope))
    }
}

struct AccumulateAtomics(Overrides);

impl Pass for AccumulateAtomics {
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        load_lds_variables(scope)
    }

    fn opcodes(&self) -> Option<OpcodeSet> {
        Some(Update::OPCODES)
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        if !may_have_loops(scope) {
            return Ok(false);
        }
        let (subject, options) = (Subject::of(scope), self.0.over(scope.settings));
        let plan = accumulate::Plan::new(scope.ctx, &subject, &Flow::of(scope), options);
        let rewriter = &mut IRRewriter::<DummyListener>::default();
        Ok(plan.apply(&mut Builder::new(scope.ctx, rewriter), scope.remarks))
    }
}

struct AggregateAtomics {
    overrides: Overrides,
    /// Only a report is worth a look at every call, for atomic intrinsics.
    reports: bool,
}

impl Pass for AggregateAtomics {
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        self.reports = scope.settings.report;
        Ok(())
    }

    fn opcodes(&self) -> Option<OpcodeSet> {
        let calls: &[_] = if self.reports { &[Opcode::Call] } else { &[] };
        Some(
            Update::OPCODES
                .union(OpcodeSet::of(&[Opcode::AtomicCmpxchg]))
                .union(OpcodeSet::of(calls)),
        )
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let (subject, options) = (Subject::of(scope), self.overrides.over(scope.settings));
        let flow = Flow::of(scope);
        for (op, why) in explain_others(scope.ctx, &subject, &flow) {
            scope.remarks.missed(scope.ctx, op, "aggregate-atomics", why);
        }
        if !scope.opcodes.intersects(Update::OPCODES) {
            return Ok(false);
        }
        let patterns = aggregate::patterns(scope.ctx, &subject, &flow, options);
        Ok(apply_once(scope.ctx, scope.function.0, &patterns, scope.remarks))
    }
}
