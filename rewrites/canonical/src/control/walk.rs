//! A walk that folds branches as it goes, and passes by the blocks that this cuts off.

use pliron::linked_list::ContainsLinkedList;
use wavefold_dialects::{Cfg, prelude::*};
use wavefold_rewrite::Remarks;

use super::{arguments, branches, loops::Loops};

pub(crate) struct Walk<'a> {
    /// The graph as it was. Edges only go, so what dominated a block still does.
    cfg: &'a Cfg,
    loops: Loops<'a>,
    order: std::slice::Iter<'a, usize>,
    entered: Vec<bool>,
    pub changed: bool,
}

impl<'a> Walk<'a> {
    pub fn new(cfg: &'a Cfg) -> Self {
        let order = cfg.dominators.reverse_postorder().iter();
        Self {
            cfg,
            loops: Loops::new(cfg),
            order,
            entered: vec![false; cfg.blocks.len()],
            changed: false,
        }
    }

    /// The next block that is still known to run, with its arguments simplified.
    pub fn enter_next(&mut self, ctx: &mut Context, remarks: &mut Remarks) -> Option<BlockPtr> {
        loop {
            let number = *self.order.next()?;
            let block = self.cfg.blocks[number];
            if self.changed {
                let sources: Vec<_> =
                    block.preds(ctx).iter().flat_map(|it| self.cfg.number(*it)).collect();
                if !sources.iter().any(|source| self.entered[*source]) {
                    if sources.iter().all(|source| self.cfg.dominators.dominates(number, *source)) {
                        cut_edges(ctx, block);
                    }
                    continue;
                }
            }
            self.entered[number] = true;
            self.changed |= number != 0 && arguments::simplify(ctx, self.cfg, number, remarks);
            return Some(block);
        }
    }

    /// Folds the block's terminator.
    pub fn leave(&mut self, ctx: &mut Context, block: BlockPtr, remarks: &mut Remarks) {
        let Some(last) = block.deref(ctx).get_tail() else { return };
        let may_take = |ctx: &Context, edge| {
            let ends = [block, last.deref(ctx).get_successor(edge)].map(|it| self.cfg.number(it));
            matches!(ends, [Some(from), Some(to)] if self.loops.may_always_take(ctx, from, to))
        };
        self.changed |= branches::fold_constant(ctx, last, may_take, remarks)
            || branches::fold_negation(ctx, last, remarks);
    }
}

/// Takes a dead block's values off the edges to those that still run.
fn cut_edges(ctx: &mut Context, block: BlockPtr) {
    branches::replace(ctx, block.terminator(ctx), |b| {
        let unreachable = Opcode::Unreachable.create(b.ctx, Vec::new(), Vec::new());
        b.append(unreachable)
    });
}
