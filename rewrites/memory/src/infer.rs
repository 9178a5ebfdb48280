//! `infer-address-spaces`: a flat pointer that can only be in one space gives way to a pointer of
//! that space, its *twin*.

mod origins;
mod twins;
mod uses;

use std::cell::RefCell;

use pliron::result::Result;
use wavefold_rewrite::{PatternSet, apply_once};
use wavefold_stage::{FunctionScope, Pass, PassInfo};

use self::{
    origins::Origins,
    twins::Twins,
    uses::{FoldCastBack, FoldSpaceTest, NarrowAccess, NarrowComparison, NarrowIntrinsic},
};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "infer-address-spaces",
    "Follows flat pointers back to their space, accesses memory in that space, and folds tests of the space.",
    &[],
    |_| Box::new(InferAddressSpaces),
);

struct InferAddressSpaces;

/// What the patterns share: the analysis, and the twins that earlier rewrites built.
struct Inference {
    origins: Origins,
    twins: RefCell<Twins>,
}

impl Pass for InferAddressSpaces {
    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        if scope.facts.spir_spaces || scope.facts.optnone {
            return Ok(false);
        }
        let Some(origins) = Origins::find(scope) else { return Ok(false) };
        let inference = Inference { origins, twins: RefCell::default() };
        let patterns = PatternSet::new()
            .with(NarrowAccess(&inference))
            .with(NarrowIntrinsic(&inference))
            .with(NarrowComparison(&inference))
            .with(FoldSpaceTest(&inference))
            .with(FoldCastBack(&inference));
        let changed = apply_once(scope.ctx, scope.function.0, &patterns, scope.remarks);
        if changed {
            inference.twins.borrow().retire_flat_pointers(scope.ctx, &inference.origins);
        }
        Ok(changed)
    }
}
