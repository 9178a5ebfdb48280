//! Writes the selected ops of a function, or of an initializer.

use pliron::{attribute::Attribute, builtin::attributes::IdentifierAttr, result::Result};
use pliron_spirv::{
    attrs::BuiltInAttr,
    ops::{AddressOfOp, BitcastOp, VariableOp},
    spirv::{Capability, Op, Word},
};
use rustc_hash::FxHashMap;
use wavefold_dialects::{
    Cfg,
    prelude::{
        BlockExt, BlockPtr, Constant, FloatKind, Function, OpExt, OpPtr, TypeExt, TypeHandle,
        TypeKind, Typed, Value,
    },
};
use wavefold_rewrite::Match;

use super::{
    instruction::Grammar,
    registry::{Registry, Written},
    words::Section,
};
use crate::{AtOp, ops::BuiltInOp, platform::typed_pointer};

pub(super) struct Body<'r, 'a> {
    pub registry: &'r mut Registry<'a>,
    grammar: &'r mut Grammar,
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
    pub fn new(
        registry: &'r mut Registry<'a>,
        grammar: &'r mut Grammar,
        out: Option<&'r mut Section>,
    ) -> Self {
        let (values, origins, labels) = Default::default();
        Self { registry, grammar, out, values, origins, labels, pending: Vec::new() }
    }

    pub fn out(&mut self) -> &mut Section {
        self.out.as_mut().expect("only a function has blocks")
    }

    /// The value that an initializer's block returns.
    pub fn write_initializer(mut self, block: BlockPtr) -> Result<Word> {
        let ctx = self.registry.ctx;
        let ops = block.ops(ctx);
        let (last, ops) = ops.split_last().expect("an initializer returns");
        ops.iter().try_for_each(|op| self.write_op(*op).at(ctx, *op))?;
        self.value(last.operand(ctx, 0)).map(|value| value.id).at(ctx, *last)
    }

    /// Writes the blocks in reverse postorder, which puts each after its dominators.
    pub fn write_function(mut self, function: Function, parameters: Vec<Written>) -> Result<()> {
        let ctx = self.registry.ctx;
        self.values.extend(function.parameters(ctx).into_iter().zip(parameters));
        let cfg = Cfg::new(ctx, function);
        let order = cfg.dominators.reverse_postorder().iter().map(|block| cfg.blocks[*block]);
        let order: Vec<_> = order.collect();
        self.labels = order.iter().map(|block| (*block, self.registry.new_id())).collect();
        let is_variable = |op: &OpPtr| op.is::<VariableOp>(ctx);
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

    pub fn value(&mut self, value: Value) -> Match<Written> {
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

    fn write_op(&mut self, op: OpPtr) -> Match<()> {
        let ctx = self.registry.ctx;
        if op.opcode(ctx).is_literal() {
            return Ok(());
        }
        if op.is::<BitcastOp>(ctx) {
            return self.write_bitcast(op);
        }
        let result = op.deref(ctx).results().next();
        let ty = result.map(|it| self.registry.value_type(it.get_type(ctx))).transpose()?;
        let id = match ty {
            Some(_) if op.is::<AddressOfOp>(ctx) => {
                let symbol: IdentifierAttr = only_attribute(self.registry, op);
                self.registry.variable(&symbol.into())?.0
            }
            Some(ty) if op.is::<BuiltInOp>(ctx) => {
                let BuiltInAttr(built_in) = only_attribute(self.registry, op);
                self.registry.built_in(built_in, ty)?
            }
            _ => self.write_instruction(op, ty)?,
        };
        if let Some((result, ty)) = result.zip(ty) {
            self.define(result, Written { id, ty });
        }
        Ok(())
    }

    fn write_instruction(&mut self, op: OpPtr, ty: Option<Word>) -> Match<Word> {
        let ctx = self.registry.ctx;
        let values = op.operands(ctx).into_iter().map(|value| Ok(self.value(value)?.id));
        let values = values.collect::<Match<Vec<_>>>()?;
        let form = self.grammar.form(ctx, op);
        let encoded = self.registry.encode(op, form, &values)?;
        let id = self.instruction(form.opcode, ty, &encoded.operands)?;
        if self.out.is_some() {
            for (decoration, words) in encoded.decorations {
                self.registry.decorate(id, decoration, &words)?;
            }
        }
        Ok(id)
    }

    /// Returns the result's id, or 0 if there is no result type.
    fn instruction(&mut self, opcode: Op, ty: Option<Word>, operands: &[Word]) -> Match<Word> {
        match (&mut self.out, ty) {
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
    fn write_bitcast(&mut self, op: OpPtr) -> Match<()> {
        let ctx = self.registry.ctx;
        let (operand, result) = (op.operand(ctx, 0), op.result(ctx));
        let origin = self.origins.get(&operand).copied().map_or_else(|| self.value(operand), Ok)?;
        let ty = result.get_type(ctx);
        if matches!(ty.kind(ctx), TypeKind::Pointer(_)) || typed_pointer(ctx, ty).is_some() {
            self.origins.insert(result, origin);
            if result.uses(ctx).iter().all(|it| it.user_op().is::<BitcastOp>(ctx)) {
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

fn only_attribute<T: Attribute + Clone>(registry: &Registry, op: OpPtr) -> T {
    let op = op.deref(registry.ctx);
    let found = op.attributes.0.values().find_map(|attribute| attribute.downcast_ref::<T>());
    found.expect("selection sets it").clone()
}

impl Registry<'_> {
    /// The type of a value. Halves as values need more than halves behind a pointer do.
    pub fn value_type(&mut self, ty: TypeHandle) -> Match<Word> {
        if ty.shape(self.ctx).0 == TypeKind::Float(FloatKind::Half) {
            self.requirements.capability(Capability::Float16)?;
        }
        self.type_id(ty)
    }
}
