//! The comparisons that branches have decided on the way to a block.

use wavefold_dialects::prelude::*;

use super::predicates::{opposite, swapped};

/// How many branches are followed back.
const MOST_BRANCHES: usize = 8;
/// How many ops deep one condition is taken apart.
const DEPTH: u32 = 3;

/// Comparisons that are true, each as `left predicate right` and the other way round.
#[derive(Default)]
pub(super) struct Conditions(Vec<(Value, ICmp, Value)>);

impl Conditions {
    /// Those that hold in `block`, and on its edge to `successor` if that is given.
    pub fn in_block(ctx: &Context, mut block: BlockPtr, successor: Option<BlockPtr>) -> Self {
        let mut this = Self::default();
        if let Some(successor) = successor {
            this.add_edge(ctx, block, successor);
        }
        for _ in 0..MOST_BRANCHES {
            if block.num_preds(ctx) != 1 {
                break;
            }
            let from = block.preds(ctx)[0];
            this.add_edge(ctx, from, block);
            block = from;
        }
        this
    }

    /// Each predicate and right side that hold with `value` on the left.
    pub fn on(&self, value: Value) -> impl Iterator<Item = (ICmp, Value)> {
        let own = self.0.iter().filter(move |(left, ..)| *left == value);
        own.map(|(_, predicate, right)| (predicate.clone(), *right))
    }

    fn add_edge(&mut self, ctx: &Context, from: BlockPtr, to: BlockPtr) {
        let branch = from.terminator(ctx);
        if branch.opcode(ctx) == Opcode::CondBr {
            let [if_true, if_false] = [0, 1].map(|edge| branch.deref(ctx).get_successor(edge));
            if if_true != if_false {
                self.add(ctx, branch.operand(ctx, 0), if_true == to, DEPTH);
            }
        }
    }

    fn add(&mut self, ctx: &Context, condition: Value, holds: bool, depth: u32) {
        let Some((opcode, op)) = condition.definition(ctx).filter(|_| depth > 0) else { return };
        let operand = |index| op.operand(ctx, index);
        let is = |index, truth: bool| operand(index).as_uint(ctx) == Some(truth.into());
        let parts = match (opcode, holds) {
            (Opcode::ICmp, _) => {
                let stated = op.icmp_predicate(ctx);
                let predicate = if holds { stated } else { opposite(stated) };
                self.0.push((operand(1), swapped(predicate.clone()), operand(0)));
                return self.0.push((operand(0), predicate, operand(1)));
            }
            (Opcode::Xor, _) if is(1, true) => return self.add(ctx, operand(0), !holds, depth - 1),
            (Opcode::And, true) | (Opcode::Or, false) => [0, 1],
            (Opcode::Select, true) if is(2, false) => [0, 1],
            (Opcode::Select, false) if is(1, true) => [0, 2],
            _ => return,
        };
        for part in parts {
            self.add(ctx, operand(part), holds, depth - 1);
        }
    }
}
