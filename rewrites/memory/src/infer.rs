//! `infer-address-spaces`: a flat pointer that can only be in one space gives way to a pointer of
//! that space, its *twin*.

mod origins;
mod twins;
mod uses;

use std::{cell::RefCell, rc::Rc};

use pliron::result::Result;
use wavefold_dialects::{Convention, ModuleInfo, prelude::*};
use wavefold_pass::{Facts, FunctionScope, Pass, PassInfo};
use wavefold_rewrite::{PatternSet, apply_once};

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

impl Inference {
    fn of(
        ctx: &Context,
        function: Function,
        module: &ModuleInfo,
        facts: &Facts,
    ) -> Option<Rc<Self>> {
        let origins = Origins::find(ctx, function, module, facts)?;
        Some(Rc::new(Self { origins, twins: RefCell::default() }))
    }

    fn patterns(self: &Rc<Self>) -> PatternSet<'static> {
        PatternSet::new()
            .with(NarrowAccess(self.clone()))
            .with(NarrowIntrinsic(self.clone()))
            .with(NarrowComparison(self.clone()))
            .with(FoldSpaceTest(self.clone()))
            .with(FoldCastBack(self.clone()))
    }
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
) -> PatternSet<'static> {
    Inference::of(ctx, function, module, facts)
        .map(|inference| inference.patterns())
        .unwrap_or_default()
}

impl Pass for InferAddressSpaces {
    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        if scope.facts.spir_spaces || scope.facts.optnone {
            return Ok(false);
        }
        let has = |opcode| scope.opcodes.contains(opcode);
        if !(has(Opcode::AddrSpaceCast)
            || has(Opcode::Load)
            || scope.facts.convention == Convention::Kernel)
        {
            return Ok(false);
        }
        let Some(inference) = Inference::of(scope.ctx, scope.function, scope.module, scope.facts)
        else {
            return Ok(false);
        };
        let patterns = inference.patterns();
        let changed = apply_once(scope.ctx, scope.function.0, &patterns, scope.remarks);
        if changed {
            inference.twins.borrow().retire_flat_pointers(scope.ctx, &inference.origins);
        }
        Ok(changed)
    }
}
