//! Writes phis and terminators.

use std::ops::Range;

use pliron::{builtin::op_interfaces::OperandSegmentInterface, operation::Operation};
use pliron_spirv::{
    ops::{BranchConditionalOp, BranchOp, ReturnOp, SwitchOp},
    spirv::Op,
};
use wavefold_dialects::prelude::{BlockExt, BlockPtr, Context, OpExt, OpPtr, Typed};
use wavefold_rewrite::Match;

use super::{body::Body, registry::Written, words::number};
use crate::platform::container_bits;

/// The operands that a terminator passes to its successor in this place.
fn passed(ctx: &Context, terminator: OpPtr, place: usize) -> Range<usize> {
    if let Some(switch) = Operation::get_op::<SwitchOp>(terminator, ctx) {
        switch.segment_range(ctx, place + 1)
    } else if let Some(branch) = Operation::get_op::<BranchConditionalOp>(terminator, ctx) {
        branch.segment_range(ctx, place + 1)
    } else {
        0..terminator.deref(ctx).get_num_operands()
    }
}

impl Body<'_, '_> {
    pub fn write_phis(&mut self, block: BlockPtr) -> Match<()> {
        let ctx = self.registry.ctx;
        let arguments = block.arguments(ctx);
        if arguments.is_empty() {
            return Ok(());
        }
        // A phi names each predecessor once. Selection made its edges pass the same values.
        let label = |terminator: OpPtr| self.labels[&terminator.block(ctx)];
        let mut edges: Vec<_> =
            block.uses(ctx).iter().map(|it| (label(it.user_op()), *it)).collect();
        edges.sort_by_key(|(label, _)| *label);
        edges.dedup_by_key(|(label, _)| *label);
        let pairs: Vec<_> = edges.iter().flat_map(|(label, _)| [0, *label]).collect();
        let sources = edges.iter().map(|(_, edge)| {
            (edge.user_op(), passed(ctx, edge.user_op(), edge.find_index(ctx)).start)
        });
        let sources: Vec<_> = sources.collect();

        for (index, argument) in arguments.into_iter().enumerate() {
            let (ty, id) =
                (self.registry.value_type(argument.get_type(ctx))?, self.registry.new_id());
            self.define(argument, Written { id, ty });
            self.out().push(Op::Phi, &[&[ty, id], &pairs])?;
            let places = (self.out().0.len() - pairs.len()..).step_by(2);
            let values = sources.iter().map(|(op, first)| op.operand(ctx, first + index));
            self.pending.extend(places.zip(values));
        }
        Ok(())
    }

    pub fn write_terminator(&mut self, op: OpPtr) -> Match<()> {
        let ctx = self.registry.ctx;
        let labels: Vec<_> = op.deref(ctx).successors().map(|block| self.labels[&block]).collect();
        if op.is::<BranchOp>(ctx) {
            return self.out().push(Op::Branch, &[&labels]);
        }
        let Some(first) = op.deref(ctx).operands().next() else {
            let opcode = if op.is::<ReturnOp>(ctx) { Op::Return } else { Op::Unreachable };
            return self.out().push(opcode, &[]);
        };
        let first = self.value(first)?.id;
        let Some(switch) = Operation::get_op::<SwitchOp>(op, ctx) else {
            let opcode = if labels.is_empty() { Op::ReturnValue } else { Op::BranchConditional };
            return self.out().push(opcode, &[&[first], &labels]);
        };
        let mut words = vec![first, labels[0]];
        for (case, label) in switch.cases(ctx).iter().zip(&labels[1..]) {
            let case = case.value();
            words.extend(number(case.to_u64(), container_bits(case.bw() as u32)));
            words.push(*label);
        }
        self.out().push(Op::Switch, &[&words])
    }
}
