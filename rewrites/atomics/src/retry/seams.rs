//! Joins the blocks that a raised loop leaves in a straight line.
//!
//! Then raising a loop of `expand-atomics` and expanding it again gives the code that it started from.

use pliron::{basic_block::BasicBlock, operation::Operation};
use rustc_hash::FxHashSet;
use wavefold_dialects::prelude::*;

/// The blocks that only continue the block before them.
pub(super) struct Seams(FxHashSet<BlockPtr>);

/// Whether an unconditional branch is the only way into a block.
fn is_seam(ctx: &Context, block: BlockPtr) -> bool {
    block.num_preds(ctx) == 1 && block.get_pred(ctx, 0).terminator(ctx).opcode(ctx) == Opcode::Br
}

impl Seams {
    pub fn of(ctx: &Context, function: Function) -> Self {
        Self(function.blocks(ctx).into_iter().filter(|block| is_seam(ctx, *block)).collect())
    }

    /// Closes the seams that are new since [`Seams::of`]. Each op moves once.
    pub fn close_new(&self, ctx: &mut Context, function: Function) {
        let is_new = |ctx: &Context, block| !self.0.contains(&block) && is_seam(ctx, block);
        let heads: Vec<_> =
            function.blocks(ctx).into_iter().filter(|block| !is_new(ctx, *block)).collect();
        for head in heads {
            loop {
                let branch = head.terminator(ctx);
                let next = branch.deref(ctx).successors().next();
                let Some(next) = next.filter(|next| is_new(ctx, *next)) else { break };
                for (argument, passed) in next.arguments(ctx).into_iter().zip(branch.operands(ctx))
                {
                    argument.replace_uses(ctx, passed);
                }
                Operation::erase(branch, ctx);
                for op in next.ops(ctx) {
                    op.unlink(ctx);
                    op.insert_at_back(head, ctx);
                }
                BasicBlock::erase(next, ctx);
            }
        }
    }
}
