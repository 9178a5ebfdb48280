//! Builder helpers for SPIR-V instructions.

use spirv::{BuiltIn, Op as Core, StorageClass};
use wavefold_dialects::{Builder, prelude::*};

use crate::{
    instruction::{Code, Instruction, Operand},
    types::pointer_to,
};

/// Builds instructions, and the vectors that they take.
pub trait BuildSpirv<'a>: BuildValues<'a> {
    /// An instruction with a result of this type.
    fn emit(
        &mut self,
        code: impl Into<Code>,
        ty: TypeHandle,
        operands: impl IntoIterator<Item: Into<Operand>>,
    ) -> Value {
        let (b, operands) = (self.builder(), operands.into_iter().map(Into::into));
        let op = Instruction::create(b.ctx, code.into(), Some(ty), operands);
        b.append_value(op)
    }

    /// An instruction with no result.
    fn perform(&mut self, opcode: Core, operands: Vec<Operand>) {
        let b = self.builder();
        let op = Instruction::create(b.ctx, opcode.into(), None, operands.into_iter());
        b.append(op);
    }

    /// A typed pointer to new private memory. The writer moves it to the start of the function.
    fn variable(&mut self, ty: TypeHandle) -> Value {
        let pointer = pointer_to(self.builder().ctx, ty, StorageClass::Function);
        self.emit(Core::Variable, pointer, [StorageClass::Function])
    }

    /// The same bits as another type. It costs nothing if the two are one type in the output.
    fn retype(&mut self, value: Value, ty: TypeHandle) -> Value {
        if self.type_of(value) == ty { value } else { self.emit(Core::Bitcast, ty, [value]) }
    }

    /// A vector, an array or a struct of these members.
    fn construct(&mut self, ty: TypeHandle, members: &[Value]) -> Value {
        self.emit(Core::CompositeConstruct, ty, members)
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
        self.emit(Core::Load, ty, [built_in])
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
