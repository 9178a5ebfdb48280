//! Values that are the same in the whole workgroup, which is more than uniformity says.

use rustc_hash::FxHashSet;
use wavefold_analysis::Pointers;
use wavefold_dialects::{Form, Lanes, gpu::Id, phi_inputs, prelude::*};
use wavefold_target::AddressSpace;

/// How many values one question looks at.
const MOST_VALUES: usize = 128;

pub(super) struct Invariants<'a> {
    pub ctx: &'a Context,
    pub entry: BlockPtr,
    pub pointers: &'a Pointers<'a>,
}

impl Invariants<'_> {
    /// Whether `value` is the same for the whole workgroup at all times, and can be had on entry.
    pub fn is_fixed(&self, value: Value) -> bool {
        self.all_sources(value, |value| match value.defining_op() {
            Some(op) => {
                let operands = op.operands(self.ctx);
                // A call's attributes may make it undefined where the program did not run it.
                let may_move = op.meaning(self.ctx).is_speculatable()
                    && (operands.is_empty() || op.opcode(self.ctx) != Opcode::Call);
                let is_early = may_move || op.block(self.ctx) == self.entry;
                (is_early && self.follows_operands(op)).then_some(operands)
            }
            None => (value.defining_block() == Some(self.entry)).then(Vec::new),
        })
    }

    /// Whether nothing that tells waves apart flows into `value`. Waves may enter the `uneven`
    /// blocks by different edges.
    pub fn ignores_wave(&self, value: Value, uneven: &FxHashSet<BlockPtr>) -> bool {
        self.all_sources(value, |value| match value.defining_op() {
            Some(op) => self.follows_operands(op).then(|| op.operands(self.ctx)),
            None if value.defining_block().is_some_and(|it| uneven.contains(&it)) => None,
            None => Some(phi_inputs(self.ctx, value).into_iter().map(|input| input.1).collect()),
        })
    }

    /// Whether `sources` has an answer for `value` and for all that it is made from.
    fn all_sources(&self, value: Value, sources: impl Fn(Value) -> Option<Vec<Value>>) -> bool {
        let (mut work, mut seen) = (vec![value], FxHashSet::default());
        while let Some(value) = work.pop() {
            if seen.insert(value) {
                let Some(more) = sources(value).filter(|_| seen.len() <= MOST_VALUES) else {
                    return false;
                };
                work.extend(more);
            }
        }
        true
    }

    /// Whether all work-items of a workgroup get one result from the same operands.
    fn follows_operands(&self, op: OpPtr) -> bool {
        let (ctx, meaning) = (self.ctx, op.meaning(self.ctx));
        match op.form(ctx) {
            Form::Id(id) => {
                matches!(id, Id::WorkgroupX | Id::WorkgroupY | Id::WorkgroupZ | Id::WaveSize)
            }
            Form::Plain(Opcode::Load) => {
                !meaning.volatile && self.pointers.place_read(ctx, op).is_none()
            }
            // Of the intrinsics without operands, only the pointers to the launch's data are known to.
            Form::Plain(Opcode::Call) if op.operands(ctx).is_empty() => {
                let space = op.result_type(ctx).address_space(ctx);
                meaning.is_pure() && space == Some(AddressSpace::Constant.number())
            }
            _ => meaning.is_pure() && meaning.lanes != Lanes::Divergent,
        }
    }
}

/// Moves what computes a [fixed](Invariants::is_fixed) value to the end of the entry block.
pub(super) fn hoist(ctx: &Context, entry: BlockPtr, value: Value) {
    if let Some(op) = value.defining_op().filter(|op| op.block(ctx) != entry) {
        op.operands(ctx).into_iter().for_each(|operand| hoist(ctx, entry, operand));
        op.unlink(ctx);
        op.insert_before(ctx, entry.terminator(ctx));
    }
}
