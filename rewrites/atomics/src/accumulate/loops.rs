//! The loops of a function, and the values that do not change in them.

use wavefold_analysis::{CycleId, Cycles};
use wavefold_dialects::{Cfg, prelude::*};

use crate::purity::is_speculatable;

/// The most ops in a loop that may compute an invariant value.
const MOST_INVARIANT_OPS: usize = 64;

pub(super) struct Loops {
    pub cfg: Cfg,
    pub cycles: Cycles,
}

impl Loops {
    pub fn new(ctx: &Context, function: Function) -> Self {
        let cfg = Cfg::new(ctx, function);
        Self { cycles: Cycles::new(&cfg), cfg }
    }

    /// Each block that is in a cycle, with the innermost one.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, CycleId)> {
        (0..self.cfg.blocks.len()).filter_map(|block| Some((block, self.cycles.innermost(block)?)))
    }

    /// Each op that is in a cycle, with the innermost one, in program order.
    pub fn ops(&self, ctx: &Context) -> impl Iterator<Item = (OpPtr, CycleId)> {
        self.blocks().flat_map(|(block, cycle)| {
            self.cfg.blocks[block].ops(ctx).into_iter().map(move |op| (op, cycle))
        })
    }

    pub fn contains(&self, cycle: CycleId, block: BlockPtr) -> bool {
        self.cfg.number(block).is_some_and(|block| self.cycles.contains(cycle, block))
    }

    /// Whether a value is made before the loop, or could be.
    pub fn is_invariant(&self, ctx: &Context, value: Value, cycle: CycleId) -> bool {
        let mut pending = vec![value];
        for _ in 0..MOST_INVARIANT_OPS {
            let Some(value) = pending.pop() else { return true };
            if value.get_parent_block(ctx).is_some_and(|block| self.contains(cycle, block)) {
                match value.defining_op() {
                    Some(op) if is_speculatable(ctx, op) => pending.extend(op.operands(ctx)),
                    _ => return false,
                }
            }
        }
        false
    }
}
