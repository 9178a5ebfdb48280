//! Short questions about values.

use pliron::{
    context::Context,
    r#type::{TypeHandle, Typed},
    value::Value,
};

use crate::builder::replace_repeated_uses;
use crate::{BlockExt, Constant, OpExt, OpPtr, Opcode, Text, TypeExt, TypeKind};

/// pliron's `get_type`, without its search where an op has one result.
#[inline]
pub(crate) fn type_of(ctx: &Context, value: Value) -> TypeHandle {
    match value.defining_op().map(|op| op.deref(ctx)) {
        Some(op) if op.get_num_results() == 1 => op.get_type(0),
        _ => value.get_type(ctx),
    }
}

/// Questions about a value.
pub trait ValueExt: Copy + Into<Value> {
    /// The op that makes the value, with its opcode. `None` for a block argument.
    fn definition(self, ctx: &Context) -> Option<(Opcode, OpPtr)> {
        self.into().defining_op().map(|op| (op.opcode(ctx), op))
    }

    /// The op that makes the value, if it has this opcode.
    fn defined_by(self, ctx: &Context, opcode: Opcode) -> Option<OpPtr> {
        self.into().defining_op().filter(|op| op.opcode(ctx) == opcode)
    }

    /// What the value's type is.
    fn type_kind(self, ctx: &Context) -> TypeKind {
        type_of(ctx, self.into()).kind(ctx)
    }

    /// The value of a scalar integer constant of up to 128 bits, zero-extended.
    fn as_uint(self, ctx: &Context) -> Option<u128> {
        match (self.type_kind(ctx), Constant::of(ctx, self.into())?) {
            (TypeKind::Int(..=128), Constant::Int(value)) => Some(value.to_u128()),
            (TypeKind::Int(_), Constant::Zero) => Some(0),
            _ => None,
        }
    }

    /// The same, sign-extended.
    fn as_int(self, ctx: &Context) -> Option<i128> {
        let TypeKind::Int(bits) = self.type_kind(ctx) else { return None };
        let spare = 128u32.saturating_sub(bits);
        Some((self.as_uint(ctx)? << spare) as i128 >> spare)
    }

    /// The ops that use the value, once for each use. Debug information does not count.
    fn users(self, ctx: &Context) -> Vec<OpPtr> {
        let users = self.into().uses(ctx).into_iter().map(|r#use| r#use.user_op());
        users.filter(|op| !op.opcode(ctx).is_annotation()).collect()
    }

    /// Whether it has one of those [users](ValueExt::users).
    fn has_users(self, ctx: &Context) -> bool {
        let mut uses = self.into().uses(ctx).into_iter();
        uses.any(|r#use| !r#use.user_op().opcode(ctx).is_annotation())
    }

    /// Gives its uses to another value, and tells no driver.
    fn replace_uses(self, ctx: &Context, new: Value) {
        replace_repeated_uses(ctx, self.into(), new);
        self.into().replace_all_uses_with(ctx, &new);
    }

    /// The value's name in the input.
    fn value_name(self, ctx: &Context) -> Option<Text> {
        let value: Value = self.into();
        match value.defining_block() {
            Some(block) => {
                Some(block.phi(ctx, value.find_index(ctx)).name).filter(|name| !name.is_empty())
            }
            None => value.defining_op()?.name(ctx),
        }
    }
}

impl ValueExt for Value {}
