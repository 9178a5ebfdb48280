//! Views of ops by their Rust type.

use std::any::{Any, TypeId};

use pliron::{
    context::{Context, Ptr},
    op::Op,
    operation::Operation,
};

/// The Rust type of an op, which pattern sets index by.
#[inline]
pub fn op_type(ctx: &Context, op: Ptr<Operation>) -> TypeId {
    Any::type_id(Operation::get_op_dyn(op, ctx).op_ref())
}

/// What a pattern is anchored on: one op type, or a view of several.
pub trait Root: Copy + 'static {
    /// The view of `op`, if it is of this kind.
    fn of(ctx: &Context, op: Ptr<Operation>) -> Option<Self>;

    /// The op types that can match. Empty means any.
    fn op_types() -> Vec<TypeId>;
}

impl<T: Op + Copy> Root for T {
    fn of(ctx: &Context, op: Ptr<Operation>) -> Option<Self> {
        Operation::get_op(op, ctx)
    }

    fn op_types() -> Vec<TypeId> {
        vec![TypeId::of::<T>()]
    }
}
