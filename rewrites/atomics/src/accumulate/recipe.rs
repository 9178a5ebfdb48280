//! Values that are the same in every round of a loop, and how to compute them outside it.

use rustc_hash::FxHashMap;
use wavefold_analysis::CycleId;
use wavefold_dialects::{Builder, prelude::*};

use super::loops::Loops;
use crate::{
    Subject,
    edit::{copy, discard, forget_promises},
};

/// The most ops in a loop that may compute an invariant value.
const MOST_OPS: usize = 64;

pub(super) struct Recipe {
    /// Ops of the loop, each after those that it needs, with the sources of its operands.
    steps: Vec<(OpPtr, Vec<Value>)>,
    results: Vec<Value>,
}

impl Recipe {
    /// `None` unless all of `values` are the same in every round.
    pub fn of(
        ctx: &Context,
        subject: &Subject,
        loops: &Loops,
        cycle: CycleId,
        values: &[Value],
    ) -> Option<Self> {
        // Two freezes of poison need not agree.
        let repeats = |op: OpPtr| {
            (op.meaning(ctx).is_pure()
                && op.opcode(ctx) != Opcode::Freeze
                && op.deref(ctx).num_regions() == 0)
                || (op.opcode(ctx) == Opcode::Load
                    && !op.flags(ctx).contains(Flags::VOLATILE)
                    && subject.pointers.place_read(ctx, op).is_none())
        };
        let sources =
            |values: &[Value]| Vec::from_iter(values.iter().map(|it| loops.source(ctx, *it, &[])));
        let mut recipe = Self { steps: Vec::new(), results: sources(values) };
        let mut pending: Vec<_> = recipe.results.iter().map(|value| (*value, None)).collect();
        let mut budget = MOST_OPS;
        while let Some((value, operands)) = pending.pop() {
            if !value.get_parent_block(ctx).is_some_and(|block| loops.contains(cycle, block)) {
                continue;
            }
            let op = value.defining_op()?;
            match operands {
                _ if recipe.steps.iter().any(|step| step.0 == op) => {}
                Some(operands) => recipe.steps.push((op, operands)),
                None => {
                    budget = budget.checked_sub(1).filter(|_| repeats(op))?;
                    let operands = sources(&op.operands(ctx));
                    pending.push((value, Some(operands.clone())));
                    pending.extend(operands.into_iter().map(|operand| (operand, None)));
                }
            }
        }
        Some(recipe)
    }

    /// Whether it may run even if the loop would not have computed the values.
    pub fn is_speculatable(&self, ctx: &Context) -> bool {
        self.steps.iter().all(|(op, _)| op.meaning(ctx).is_speculatable())
    }

    pub fn build(&self, b: &mut Builder) -> Vec<Value> {
        let mut copies = FxHashMap::default();
        let outside = |copies: &FxHashMap<_, _>, values: &[Value]| {
            Vec::from_iter(values.iter().map(|value| *copies.get(value).unwrap_or(value)))
        };
        for (op, operands) in &self.steps {
            let copy = copy(b, *op, &outside(&copies, operands));
            forget_promises(b.ctx, copy);
            copies.extend(op.deref(b.ctx).results().zip(copy.deref(b.ctx).results()));
        }
        outside(&copies, &self.results)
    }

    /// Erases the originals that nothing needs any more.
    pub fn discard_unused(&self, b: &mut Builder) {
        for &(op, _) in self.steps.iter().rev() {
            if !op.deref(b.ctx).has_use() {
                discard(b, op);
            }
        }
    }
}
