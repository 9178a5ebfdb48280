//! A view of `getelementptr`.

use pliron::{
    builtin::attributes::TypeAttr,
    context::Context,
    op::Op,
    operation::Operation,
    r#type::{TypeHandle, Typed},
    value::Value,
};
use pliron_llvm::{
    attributes::{GepIndexAttr, GepIndicesAttr},
    ops::{
        GepIndex,
        get_element_ptr_op_attr_names::{
            ATTR_KEY_LLVM_GEP_INDICES, ATTR_KEY_LLVM_GEP_SRC_ELEM_TYPE,
        },
    },
};

use crate::{
    DataLayout, OpExt, OpPtr, Opcode, TypeExt, TypeKind, ValueExt, dictionary::Dictionary, llx,
    value_ext::type_of,
};

/// What a `getelementptr` adds to its base, in bytes. Sums wrap, and indices are sign-extended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Offset {
    /// The constant part.
    pub constant: i64,
    /// Each index that is not a scalar constant, with its stride.
    pub scaled: Vec<(Value, u64)>,
}

/// A `getelementptr`. Its base is the first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gep(pub OpPtr);

impl Gep {
    /// Makes one in no block. An index into a struct must be a [`GepIndex::Constant`], which is an `i32`.
    pub fn create(
        ctx: &mut Context,
        source_type: TypeHandle,
        base: Value,
        indices: &[GepIndex],
    ) -> Self {
        let (mut result, mut slots) = (type_of(ctx, base), Vec::with_capacity(indices.len()));
        let mut operands = Vec::with_capacity(1 + indices.len());
        operands.push(base);
        let mut is_stock = matches!(result.kind(ctx), TypeKind::Pointer(_));
        let mut reached = Some(source_type);
        for (position, index) in indices.iter().enumerate() {
            let field = match *index {
                GepIndex::Constant(constant) => {
                    slots.push(GepIndexAttr::Constant(constant));
                    constant
                }
                GepIndex::Value(value) => {
                    slots.push(GepIndexAttr::OperandIdx(operands.len()));
                    operands.push(value);
                    if let TypeKind::Vector(_, length) = value.type_kind(ctx) {
                        result = crate::ty::vector(ctx, result.scalar(ctx), length);
                        is_stock = false;
                    }
                    0
                }
            };
            if let Some(outer) = reached.filter(|_| position > 0) {
                is_stock &= !matches!(outer.kind(ctx), TypeKind::Vector(..));
                reached = Self::step(ctx, outer, Some(field));
            }
        }
        let info =
            if is_stock { Opcode::Gep.op_info() } else { llx::GepOp::get_concrete_op_info() };
        let op = Operation::new(ctx, info, vec![result], operands, Vec::new(), 0);
        op.set_attr(ctx, &ATTR_KEY_LLVM_GEP_SRC_ELEM_TYPE, TypeAttr::new(source_type));
        op.set_attr(ctx, &ATTR_KEY_LLVM_GEP_INDICES, GepIndicesAttr(slots));
        Self(op)
    }

    /// The type that an index reaches inside `outer`. A struct needs the index to be constant.
    pub fn step(ctx: &Context, outer: TypeHandle, constant: Option<u32>) -> Option<TypeHandle> {
        match outer.kind(ctx) {
            TypeKind::Array(element, _) | TypeKind::Vector(element, _) => Some(element),
            _ => outer.member(ctx, constant?.into()),
        }
    }

    /// The type that the first index counts.
    pub fn source_type(self, ctx: &Context) -> TypeHandle {
        self.parts(ctx).expect("a verified getelementptr").0
    }

    /// The indices. A [`GepIndex::Constant`] is an `i32`; other constants are values.
    pub fn indices(self, ctx: &Context) -> Vec<GepIndex> {
        self.parts(ctx).expect("a verified getelementptr").1
    }

    /// The source type and the indices, if the op is well formed.
    pub fn parts(self, ctx: &Context) -> Option<(TypeHandle, Vec<GepIndex>)> {
        let op = self.0.deref(ctx);
        let index = |slot: &GepIndexAttr| match *slot {
            GepIndexAttr::Constant(constant) => Some(GepIndex::Constant(constant)),
            GepIndexAttr::OperandIdx(at) => {
                (at < op.get_num_operands()).then(|| GepIndex::Value(op.get_operand(at)))
            }
        };
        let slots = op.attributes.find::<GepIndicesAttr>(&ATTR_KEY_LLVM_GEP_INDICES)?;
        let source_type =
            op.attributes.find::<TypeAttr>(&ATTR_KEY_LLVM_GEP_SRC_ELEM_TYPE)?.get_type(ctx);
        Some((source_type, slots.0.iter().map(index).collect::<Option<_>>()?))
    }

    /// What it adds to its base, or `None` if a type on the way has no size.
    pub fn offset(self, ctx: &Context, layout: &DataLayout) -> Option<Offset> {
        let (mut reached, indices) = self.parts(ctx)?;
        let mut offset = Offset::default();
        for (position, index) in indices.into_iter().enumerate() {
            let constant = match index {
                GepIndex::Constant(constant) => Some(i64::from(constant as i32)),
                GepIndex::Value(value) => value.as_int(ctx).map(|value| value as i64),
            };
            if position > 0 {
                let outer = reached;
                reached = Self::step(ctx, outer, constant.map(|field| field as u32))?;
                if outer.kind(ctx) == TypeKind::Struct {
                    let field_offset = layout.field_offset(ctx, outer, constant? as usize)?;
                    offset.constant = offset.constant.wrapping_add(field_offset as i64);
                    continue;
                }
            }
            let stride = layout.of(ctx, reached)?.size;
            match (constant, index) {
                (None, GepIndex::Value(value)) => offset.scaled.push((value, stride)),
                _ => {
                    offset.constant =
                        offset.constant.wrapping_add(constant?.wrapping_mul(stride as i64))
                }
            }
        }
        Some(offset)
    }
}
