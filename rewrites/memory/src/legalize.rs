//! `legalize-memory`: each load and store becomes pieces that are one instruction each.

mod access;
mod aggregates;
mod split;
mod widen;

use std::rc::Rc;

use pliron::result::Result;
use wavefold_dialects::{ModuleInfo, OpcodeSet, prelude::*};
use wavefold_pass::{Facts, FunctionScope, Pass, PassInfo};
use wavefold_rewrite::{OneSweep, PatternSet, apply_greedily, apply_once};

use self::{
    access::{OPCODES, Surroundings},
    aggregates::SplitAggregate,
    split::SplitAccess,
    widen::WidenLoad,
};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "legalize-memory",
    "Splits loads and stores into what the chip does in one instruction, and widens narrow uniform loads of constant memory.",
    &[],
    |_| Box::new(LegalizeMemory),
);

struct LegalizeMemory;

impl Pass for LegalizeMemory {
    fn opcodes(&self) -> Option<OpcodeSet> {
        Some(OPCODES)
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        if scope.facts.spirv {
            return Ok(false);
        }
        let function = scope.function;
        let unpacking =
            apply_greedily(scope.ctx, function.0, &unpacking_patterns(scope.module), scope.remarks);
        let patterns = legalization_patterns(scope.ctx, function, scope.module, scope.facts);
        Ok(apply_once(scope.ctx, function.0, &patterns, scope.remarks) || unpacking.rewrites > 0)
    }
}

/// The first step of `legalize-memory`, for [`apply_greedily`]: an access of a struct or an array
/// becomes one for each member.
pub fn unpacking_patterns(module: &ModuleInfo) -> PatternSet<'_> {
    PatternSet::new().with(SplitAggregate(&module.layout))
}

/// The second step of `legalize-memory`, for [`apply_once`]: it splits and widens the other
/// accesses. The set holds an analysis of the function as it is now.
pub fn legalization_patterns<'a>(
    ctx: &Context,
    function: Function,
    module: &'a ModuleInfo,
    facts: &Facts,
) -> PatternSet<'a, OneSweep> {
    let around = Rc::new(Surroundings::of(ctx, function, module, facts));
    let patterns = PatternSet::new().with(SplitAccess(around.clone())).one_sweep();
    if facts.optnone { patterns } else { patterns.with(WidenLoad(around)) }
}
