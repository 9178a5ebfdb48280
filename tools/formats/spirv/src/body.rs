//! Writes the selected ops of a function, or of an initializer.

use pliron::result::Result as IrResult;
use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Op, Word};
use wavefold_dialects::prelude::{
    BlockExt, BlockPtr, Constant, OpExt, OpPtr, TypeExt, TypeKind, Typed, Value,
};
use wavefold_spirv_dialect::{AtOp, Instruction, Slot, typed_pointer};

use crate::{
    registry::{Registry, Written},
    words::Section,
};

pub(crate) struct Body<'r, 'a> {
    pub registry: &'r mut Registry<'a>,
    /// Where instructions go. In an initializer they become constants instead.
    out: Option<&'r mut Section>,
    values: FxHashMap<Value, Written>,
    /// For the result of a cast of pointees, the pointer that the chain of casts started from.
    origins: FxHashMap<Value, Written>,
    pub labels: FxHashMap<BlockPtr, Word>,
    /// The places in `out` that await the id of a phi's operand.
    pub pending: Vec<(usize, Value)>,
}

impl<'r, 'a> Body<'r, 'a> {
    pub fn new(registry: &'r mut Registry<'a>, out: Option<&'r mut Section>) -> Self {
        let (values, origins, labels) = Default::default();
        Self { registry, out, values, origins, labels, pending: Vec::new() }
    }

    pub fn out(&mut self) -> &mut Section {
        self.out.as_mut().expect("only a function has blocks")
    }

    /// The value that an initializer's block returns.
    pub fn write_initializer(mut self, block: BlockPtr) -> IrResult<Word> {
        let ctx = self.registry.ctx;
        let ops = block.ops(ctx);
        let (last, ops) = ops.split_last().expect("an initializer returns");
        ops.iter().try_for_each(|op| self.write_op(*op).at(ctx, *op))?;
        self.value(last.operand(ctx, 0)).map(|value| value.id).at(ctx, *last)
    }

    pub fn value(&mut self, value: Value) -> Result<Written, String> {
        if let Some(written) = self.values.get(&value) {
            return Ok(*written);
        }
        let ctx = self.registry.ctx;
        let constant = Constant::of(ctx, value).expect("definitions are written before their uses");
        let ty = value.get_type(ctx);
        let (ty, id) = (self.registry.value_type(ty)?, self.registry.constant(&constant, ty)?);
        Ok(self.define(value, Written { id, ty }))
    }

    pub fn define(&mut self, value: Value, written: Written) -> Written {
        self.values.insert(value, written);
        written
    }

    pub fn write_op(&mut self, op: OpPtr) -> Result<(), String> {
        let ctx = self.registry.ctx;
        // What is no instruction is a constant, which its first use declares.
        let Some(instruction) = Instruction::of(ctx, op) else { return Ok(()) };
        let opcode = instruction.opcode();
        if opcode == Op::Bitcast {
            return self.write_bitcast(op);
        }
        let result = op.deref(ctx).results().next();
        let ty = result.map(|it| self.registry.value_type(it.get_type(ctx))).transpose()?;
        let subject = result.or(op.deref(ctx).operands().last());
        let is_wide = subject.is_some_and(|it| it.get_type(ctx).bits(ctx) == Some(64));
        self.registry.requirements.instruction(&instruction, is_wide)?;

        let words = self.encode(op, &instruction)?;
        let id = self.instruction(opcode, ty, &words)?;
        if self.out.is_some() {
            for (decoration, words) in instruction.decorations() {
                self.registry.decorate(id, decoration, words)?;
            }
        }
        if let Some((result, ty)) = result.zip(ty) {
            self.define(result, Written { id, ty });
        }
        Ok(())
    }

    fn encode(&mut self, op: OpPtr, instruction: &Instruction) -> Result<Vec<Word>, String> {
        let ctx = self.registry.ctx;
        let mut values = op.operands(ctx).into_iter();
        let word = |slot: &Slot| match slot {
            Slot::Value => Ok(self.value(values.next().expect("one for each slot"))?.id),
            Slot::Literal(word) => Ok(*word),
            Slot::Constant(word) => self.registry.integer(32, (*word).into()),
            Slot::Symbol(callee) if instruction.opcode() == Op::FunctionCall => {
                Ok(self.registry.function(callee))
            }
            Slot::Symbol(variable) => Ok(self.registry.variable(variable)?.0),
            Slot::Input(built_in) => {
                let built_in = BuiltIn::from_u32(*built_in).expect("it was made from one");
                self.registry.built_in(built_in, op.result_type(ctx))
            }
            Slot::OpenCl => Ok(self.registry.opencl_std()),
        };
        instruction.slots().iter().map(word).collect()
    }

    /// Returns the result's id, or 0 if there is no result type.
    fn instruction(
        &mut self,
        opcode: Op,
        ty: Option<Word>,
        operands: &[Word],
    ) -> Result<Word, String> {
        match (&mut self.out, ty) {
            _ if opcode == Op::CopyObject => Ok(operands[0]),
            _ if opcode == Op::ConstantSampler => self.registry.intern(opcode, ty, operands),
            (Some(out), None) => out.push(opcode, &[operands]).map(|()| 0),
            (Some(out), Some(ty)) => {
                let id = self.registry.new_id();
                out.push(opcode, &[&[ty, id], operands]).map(|()| id)
            }
            (None, Some(ty)) if opcode == Op::CompositeConstruct => {
                self.registry.composite(ty, operands)
            }
            (None, Some(ty)) => self.registry.constant_operation(opcode, ty, operands),
            (None, None) => Err("an initializer can only compute values".into()),
        }
    }

    /// Writes a cast only where the types differ in the output, and a chain of casts as one.
    fn write_bitcast(&mut self, op: OpPtr) -> Result<(), String> {
        let ctx = self.registry.ctx;
        let (operand, result) = (op.operand(ctx, 0), op.result(ctx));
        let origin = self.origins.get(&operand).copied().map_or_else(|| self.value(operand), Ok)?;
        let ty = result.get_type(ctx);
        if matches!(ty.kind(ctx), TypeKind::Pointer(_)) || typed_pointer(ctx, ty).is_some() {
            self.origins.insert(result, origin);
            if result.uses(ctx).iter().all(|it| Instruction::is(ctx, it.user_op(), Op::Bitcast)) {
                return Ok(());
            }
        }
        let ty = self.registry.value_type(ty)?;
        // In an initializer, the cast is what makes a constant of a variable.
        let id = match ty == origin.ty && self.out.is_some() {
            true => origin.id,
            false => self.instruction(Op::Bitcast, Some(ty), &[origin.id])?,
        };
        self.define(result, Written { id, ty });
        Ok(())
    }
}
