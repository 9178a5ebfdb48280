//! `infer-address-spaces`: a flat pointer that can only be in one space gives way to a pointer of
//! that space, its *twin*.

mod flat;
mod inference;
mod intrinsics;
mod twins;
mod uses;

use std::{cell::RefCell, rc::Rc};

use pliron::result::Result;
use wavefold_analysis::Pointers;
use wavefold_dialects::{ModuleInfo, prelude::*};
use wavefold_pass::{Facts, FunctionScope, Pass, PassInfo};
use wavefold_rewrite::{OneSweep, PatternSet, apply_once};

use self::{
    flat::FlatPointers,
    inference::Inference,
    intrinsics::NarrowIntrinsic,
    uses::{FoldCastBack, FoldSpaceTest, NarrowAccess, NarrowComparison},
};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "infer-address-spaces",
    "Follows flat pointers back to their space, accesses memory in that space, and folds tests of the space.",
    &[],
    |_| Box::new(InferAddressSpaces),
);

struct InferAddressSpaces;

fn infer(ctx: &Context, function: Function, pointers: &Pointers, facts: &Facts) -> Rc<Inference> {
    let flats = FlatPointers::find(ctx, function, pointers, facts);
    Rc::new(Inference { flats, twins: RefCell::default() })
}

fn patterns(inference: &Rc<Inference>) -> PatternSet<'static, OneSweep> {
    PatternSet::new()
        .with(NarrowAccess(inference.clone()))
        .with(NarrowIntrinsic(inference.clone()))
        .with(NarrowComparison(inference.clone()))
        .with(FoldSpaceTest(inference.clone()))
        .with(FoldCastBack(inference.clone()))
        .one_sweep()
}

/// The patterns of `infer-address-spaces` for one function, for [`apply_once`].
///
/// The set holds an analysis of the function as it is now. Unlike the pass, it leaves behind the
/// flat pointers that are no longer used.
pub fn inference_patterns(
    ctx: &Context,
    function: Function,
    module: &ModuleInfo,
    facts: &Facts,
) -> PatternSet<'static, OneSweep> {
    patterns(&infer(ctx, function, &Pointers::new(function, module, facts), facts))
}

impl Pass for InferAddressSpaces {
    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let has = |opcode| scope.opcodes.contains(opcode);
        if !(has(Opcode::AddrSpaceCast) || has(Opcode::Load) || scope.facts.is_launched()) {
            return Ok(false);
        }
        let inference = infer(scope.ctx, scope.function, &Pointers::of(scope), scope.facts);
        let changed = !inference.flats.list.is_empty()
            && apply_once(scope.ctx, scope.function.0, &patterns(&inference), scope.remarks);
        if changed {
            inference.twins.borrow().retire_flat_pointers(scope.ctx, &inference.flats);
        }
        Ok(changed)
    }
}
