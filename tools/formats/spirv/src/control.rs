//! Writes a function's blocks, with their phis and terminators.

use pliron::result::Result as IrResult;
use spirv::Op;
use wavefold_dialects::{
    Cfg, incoming,
    prelude::{BlockExt, BlockPtr, Function, OpExt, OpPtr, Opcode, Typed},
    switch_cases,
};
use wavefold_spirv_dialect::{AtOp, Instruction, container_bits};

use crate::{body::Body, registry::Written, words::number};

impl Body<'_, '_> {
    /// Writes the blocks in reverse postorder, which puts each after its dominators.
    pub fn write_function(mut self, function: Function, parameters: Vec<Written>) -> IrResult<()> {
        let ctx = self.registry.ctx;
        for (parameter, written) in function.parameters(ctx).into_iter().zip(parameters) {
            self.define(parameter, written);
        }
        let cfg = Cfg::new(ctx, function);
        let order = cfg.dominators.reverse_postorder().iter().map(|block| cfg.blocks[*block]);
        let order: Vec<_> = order.collect();
        self.labels = order.iter().map(|block| (*block, self.registry.new_id())).collect();
        let is_variable = |op: &OpPtr| Instruction::is(ctx, *op, Op::Variable);
        for (place, block) in order.iter().enumerate() {
            let label = self.labels[block];
            self.out().push(Op::Label, &[&[label]]).at(ctx, function.0)?;
            if place == 0 {
                let mut variables = function.ops(ctx).into_iter().filter(is_variable);
                variables.try_for_each(|op| self.write_op(op).at(ctx, op))?;
            } else {
                self.write_phis(*block).at(ctx, block.terminator(ctx))?;
            }
            let ops = block.ops(ctx);
            let (last, ops) = ops.split_last().expect("a block has a terminator");
            for op in ops.iter().filter(|op| !is_variable(op)) {
                self.write_op(*op).at(ctx, *op)?;
            }
            self.write_terminator(*last).at(ctx, *last)?;
        }
        for (place, value) in std::mem::take(&mut self.pending) {
            self.out().0[place] = self.value(value).at(ctx, function.0)?.id;
        }
        Ok(())
    }

    fn write_phis(&mut self, block: BlockPtr) -> Result<(), String> {
        let ctx = self.registry.ctx;
        let arguments = block.arguments(ctx);
        if arguments.is_empty() {
            return Ok(());
        }
        // A phi names each predecessor once. Selection made its edges pass the same values.
        let label = |terminator: &OpPtr| self.labels[&terminator.block(ctx)];
        let mut sources = incoming(ctx, block);
        sources.sort_by_key(|(terminator, _)| label(terminator));
        sources.dedup_by_key(|(terminator, _)| *terminator);
        let pairs: Vec<_> = sources.iter().flat_map(|(op, _)| [0, label(op)]).collect();

        for (index, argument) in arguments.into_iter().enumerate() {
            let (ty, id) =
                (self.registry.value_type(argument.get_type(ctx))?, self.registry.new_id());
            self.define(argument, Written { id, ty });
            self.out().push(Op::Phi, &[&[ty, id], &pairs])?;
            let places = (self.out().0.len() - pairs.len()..).step_by(2);
            let values = sources.iter().map(|(op, passed)| op.operand(ctx, passed.start + index));
            self.pending.extend(places.zip(values));
        }
        Ok(())
    }

    fn write_terminator(&mut self, op: OpPtr) -> Result<(), String> {
        let ctx = self.registry.ctx;
        let labels: Vec<_> = op.deref(ctx).successors().map(|block| self.labels[&block]).collect();
        let first = op.deref(ctx).operands().next();
        let first = match (op.opcode(ctx), first) {
            (Opcode::Br, _) => return self.out().push(Op::Branch, &[&labels]),
            (Opcode::Return, None) => return self.out().push(Op::Return, &[]),
            (_, None) => return self.out().push(Op::Unreachable, &[]),
            (_, Some(first)) => self.value(first)?.id,
        };
        if op.opcode(ctx) != Opcode::Switch {
            let opcode = if labels.is_empty() { Op::ReturnValue } else { Op::BranchConditional };
            return self.out().push(opcode, &[&[first], &labels]);
        }
        let mut words = vec![first, labels[0]];
        for (case, label) in switch_cases(ctx, op).iter().zip(&labels[1..]) {
            words.extend(number(case.to_u64(), container_bits(case.bw() as u32)));
            words.push(*label);
        }
        self.out().push(Op::Switch, &[&words])
    }
}
