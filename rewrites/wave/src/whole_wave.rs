//! Code that runs with every lane switched on.

use wavefold_analysis::{remove_denial, remove_denial_with_callers};
use wavefold_dialects::prelude::*;
use wavefold_rewrite::Builder;

use crate::words::{by_words, split};

/// A value of the active lanes, and the constant that the others hold in its place.
#[derive(Clone, Copy)]
pub(crate) struct Filled {
    pub value: Value,
    pub fill: Value,
}

/// With this, a function promises LLVM 23 that neither it nor any callee has whole-wave code.
pub(crate) const DENIAL: &str = "amdgpu-no-wwm";

/// What whole-wave code must mind where it stands.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct WholeWave {
    /// LLVM 22's back end crashes where it would switch modes at two debug values in a row, and those
    /// follow their instruction wherever it is inlined, sunk or scheduled. So among debug records the
    /// code is sealed between two scheduling barriers, which emit nothing and keep every record out.
    pub among_debug_records: bool,
    /// Whether [`DENIAL`] leaves the callers too.
    pub tells_callers: bool,
}

impl WholeWave {
    /// Builds `body` in whole-wave mode, and gives the active lanes its results.
    pub fn build<const N: usize>(
        self,
        b: &mut Builder,
        mut inputs: [Filled; N],
        body: impl FnOnce(&mut Builder, [Filled; N]) -> Vec<Value>,
    ) -> Vec<Value> {
        let block = b.current_block();
        self.admit(b.ctx, block);
        if self.among_debug_records {
            seal(b, &mut inputs);
        }
        let whole = inputs
            .map(|Filled { value, fill }| Filled { value: b.set_inactive(value, fill), fill });
        let results = body(b, whole).into_iter().map(|result| b.strict_wwm(result)).collect();
        if self.among_debug_records {
            scheduling_barrier(b);
        }
        results
    }

    fn admit(self, ctx: &Context, block: BlockPtr) {
        let outer = |op: &OpPtr| op.deref(ctx).get_parent_op(ctx);
        let mut around = std::iter::successors(block.deref(ctx).get_parent_op(ctx), outer);
        let function = around.find_map(|op| Function::of(ctx, op));
        match function.filter(|function| function.attribute(ctx, DENIAL).is_some()) {
            Some(_) if self.tells_callers => remove_denial_with_callers(ctx, block, DENIAL),
            Some(function) => _ = remove_denial(ctx, function, DENIAL),
            None => {}
        }
    }
}

fn seal(b: &mut Builder, inputs: &mut [Filled]) {
    let (word, void) = (b.int_type(32), ty::void(b.ctx));
    // An input is computed, and so described, before the barrier only if it is used there.
    for input in inputs.iter() {
        for part in split(b, input.value) {
            b.call(empty_assembly("v"), void, &[part]);
        }
    }
    scheduling_barrier(b);
    // The mode is switched right after this statement. And a plain constant would be shared or
    // hoisted, which takes whole-wave mode with it to where the records are.
    for input in inputs {
        input.fill =
            by_words(b, input.fill, |b, part| b.call(empty_assembly("=s,0"), word, &[part]));
    }
}

fn empty_assembly(constraints: &str) -> Callee {
    Callee::Asm { template: String::new(), constraints: constraints.into(), side_effects: true }
}

fn scheduling_barrier(b: &mut Builder) {
    let (void, nothing_may_cross) = (ty::void(b.ctx), b.i32(0));
    b.intrinsic("llvm.amdgcn.sched.barrier", void, &[nothing_may_cross]);
}
