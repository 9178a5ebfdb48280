//! Builder helpers for ops of the SPIR-V dialect.

use std::any::TypeId;

use pliron::{attribute::Attribute, op::OpObj, operation::Operation};
use pliron_spirv::{
    attrs::{BuiltInAttr, LiteralIntegerAttr},
    decorations::DecorationExt,
    ops,
    spirv::{BuiltIn, Decoration, MemoryAccess, StorageClass},
};
use wavefold_dialects::prelude::*;
use wavefold_rewrite::Builder;

use crate::{ops::BuiltInOp, platform::pointer_to};

/// An op type as a value, for tables.
pub(crate) type Kind = fn() -> (fn(OpPtr) -> OpObj, TypeId);

pub(crate) const fn kind<T: Op>() -> Kind {
    T::get_concrete_op_info
}

pub(crate) fn literals(numbers: &[u32]) -> Vec<LiteralIntegerAttr> {
    numbers.iter().copied().map(LiteralIntegerAttr).collect()
}

pub(crate) trait BuildSpirv<'a>: BuildValues<'a> {
    /// An op of this kind that has one result and no attributes.
    fn emit_kind(&mut self, kind: Kind, ty: TypeHandle, operands: &[Value]) -> Value {
        let b = self.builder();
        let op = Operation::new(b.ctx, kind(), vec![ty], operands.to_vec(), Vec::new(), 0);
        b.append_value(op)
    }

    fn emit<T: Op>(&mut self, ty: TypeHandle, operands: &[Value]) -> Value {
        self.emit_kind(kind::<T>(), ty, operands)
    }

    /// Appends the op that a constructor makes.
    fn make<T: Op>(&mut self, construct: impl FnOnce(&mut Context) -> T) -> OpPtr {
        let b = self.builder();
        let op = construct(b.ctx).get_operation();
        b.append(op)
    }

    fn make_value<T: Op>(&mut self, construct: impl FnOnce(&mut Context) -> T) -> Value {
        self.make(construct).result(self.builder().ctx)
    }

    /// Decorates the op that makes a value.
    fn decorate(&mut self, value: Value, decoration: Decoration, operand: impl Attribute) {
        let op = value.defining_op().expect("only results are decorated");
        op.set_attr(self.builder().ctx, decoration.decoration_key(), operand);
    }

    /// The same bits as another type. It costs nothing if the two are one type in the output.
    fn retype(&mut self, value: Value, ty: TypeHandle) -> Value {
        if self.type_of(value) == ty { value } else { self.emit::<ops::BitcastOp>(ty, &[value]) }
    }

    /// A vector, an array or a struct of these members.
    fn construct(&mut self, ty: TypeHandle, members: &[Value]) -> Value {
        self.emit::<ops::CompositeConstructOp>(ty, members)
    }

    /// A scalar in each element of a vector as long as `like`. Anything else is returned as it is.
    fn broadcast(&mut self, value: Value, like: TypeHandle) -> Value {
        let (ty, ctx) = (self.type_of(value), &*self.builder().ctx);
        match (ty.shape(ctx).1, like.shape(ctx).1) {
            (None, Some(length)) => {
                let vector = like.with_scalar(ctx, ty);
                self.construct(vector, &vec![value; length as usize])
            }
            _ => value,
        }
    }

    /// The elements of a vector, or a scalar alone.
    fn elements(&mut self, value: Value) -> Vec<Value> {
        match value.type_kind(self.builder().ctx) {
            TypeKind::Vector(_, length) => {
                (0..length).map(|index| self.extract_element(value, index)).collect()
            }
            _ => vec![value],
        }
    }

    /// The inverse of [`BuildSpirv::elements`].
    fn gather(&mut self, ty: TypeHandle, elements: &[Value]) -> Value {
        match ty.kind(self.builder().ctx) {
            TypeKind::Vector(..) => self.construct(ty, elements),
            _ => elements[0],
        }
    }

    /// Integers of this width, as a vector if `like` is one.
    fn ints_like(&mut self, like: TypeHandle, bits: u32) -> TypeHandle {
        let scalar = self.int_type(bits);
        like.with_scalar(self.builder().ctx, scalar)
    }

    /// Truncates or sign-extends integers.
    fn resize_signed(&mut self, value: Value, to: TypeHandle) -> Value {
        let (from, ctx) = (self.type_of(value), &*self.builder().ctx);
        let opcode = if from.bits(ctx) < to.bits(ctx) { Opcode::SExt } else { Opcode::Trunc };
        self.cast(opcode, value, to)
    }

    /// Reads an input variable.
    fn built_in(&mut self, built_in: BuiltIn, ty: TypeHandle) -> Value {
        let pointer = pointer_to(self.builder().ctx, ty, StorageClass::Input);
        let pointer = self.emit::<BuiltInOp>(pointer, &[]);
        let op = pointer.defining_op().expect("a result");
        op.set_props(self.builder().ctx, BuiltInAttr(built_in));
        self.make_value(|ctx| ops::LoadOp::new(ctx, ty, pointer, MemoryAccess::NONE, None))
    }

    /// Replaces an op by a value, or erases it if there is none.
    fn finish(&mut self, op: OpPtr, value: Option<Value>) {
        match value {
            Some(value) => self.builder().replace_results(op, vec![value]),
            None => self.builder().erase(op),
        }
    }
}

impl<'a> BuildSpirv<'a> for Builder<'a> {}

/// The width of an integer or a float, or of a vector's elements.
pub(crate) fn scalar_bits(ctx: &Context, ty: TypeHandle) -> u32 {
    ty.scalar(ctx).bits(ctx).expect("a number") as u32
}
