//! How the ops of another dialect take part. Implement these with `#[op_interface_impl]`.
//!
//! An op that implements none of them gives divergent results, may touch any memory, and neither
//! names an LDS variable nor calls a function.

use crate::Builder;
use pliron::{
    context::Context,
    derive::op_interface,
    identifier::Identifier,
    op::{Op, op_cast},
    operation::Operation,
    result::Result,
    value::Value,
};

use crate::{Access, OpPtr};

/// Defines an op interface, with the `verify` that pliron asks for.
macro_rules! interface {
    ($(#[$meta:meta])* pub trait $name:ident { $($method:tt)* }) => {
        $(#[$meta])*
        #[op_interface]
        pub trait $name {
            $($method)*

            /// pliron's hook for checking the interface; there is nothing to check.
            fn verify(_op: &dyn Op, _ctx: &Context) -> Result<()>
            where
                Self: Sized,
            {
                Ok(())
            }
        }
    };
}

/// How an op's results relate across the active lanes of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lanes {
    /// The same in every lane, whatever the operands.
    Uniform,
    /// The same in every lane if the operands are.
    FollowOperands,
    /// They may differ.
    Divergent,
}

interface! {
    /// Tells the uniformity analysis about an op's results.
    pub trait UniformityInterface {
        /// How the results relate across lanes.
        fn lanes(&self, ctx: &Context) -> Lanes;
    }
}

interface! {
    /// An op that is an atomic read-modify-write. `raise` replaces it with a `gpu.atomic_rmw`, whose
    /// result stands for its own if it has one.
    pub trait AtomicInterface {
        /// The kind, ordering and scope.
        fn access(&self, ctx: &Context) -> Access;

        /// The pointer and the value. The builder stands before the op, to compute them if need be.
        fn pointer_and_value(&self, b: &mut Builder) -> (Value, Value);
    }
}

interface! {
    /// An op that names an LDS variable by its symbol. `raise` hands it the address, since the
    /// variable is about to be packed away.
    pub trait LdsInterface {
        /// The variable that the op still names.
        fn lds_variable(&self, ctx: &Context) -> Option<Identifier>;

        /// Changes or replaces the op so that it uses `address` and names that variable no more.
        fn use_address(&self, b: &mut Builder, address: Value);
    }
}

interface! {
    /// An op that calls functions, whose LDS its kernel must then hold.
    pub trait CallInterface {
        /// The functions that it may call.
        fn callees(&self, ctx: &Context) -> Vec<Identifier>;
    }
}

/// What an op says through [`UniformityInterface`].
pub fn lanes_of(ctx: &Context, op: OpPtr) -> Option<Lanes> {
    op_cast::<dyn UniformityInterface>(&*Operation::get_op_dyn(op, ctx)).map(|op| op.lanes(ctx))
}

/// What an op says through [`LdsInterface`].
pub fn lds_variable_of(ctx: &Context, op: OpPtr) -> Option<Identifier> {
    op_cast::<dyn LdsInterface>(&*Operation::get_op_dyn(op, ctx))?.lds_variable(ctx)
}

/// What an op says through [`CallInterface`].
pub fn callees_of(ctx: &Context, op: OpPtr) -> Vec<Identifier> {
    op_cast::<dyn CallInterface>(&*Operation::get_op_dyn(op, ctx))
        .map_or_else(Vec::new, |op| op.callees(ctx))
}
