//! How the ops of another dialect take part. Implement these with `#[op_interface_impl]`.
//!
//! An op that implements none of them gives divergent results, may touch any memory, and neither
//! names an LDS variable nor calls a function. pliron's own interfaces count too. An op that
//! has no `SideEffects` writes no memory, and reads none unless it has a symbol, a region, or an
//! operand that is no plain number. Uniformity follows the edges of a `RegionBranchOpInterface`.

use crate::Builder;
use pliron::{
    context::Context,
    derive::op_interface,
    identifier::Identifier,
    op::{Op, OpObj, op_cast, op_impls},
    operation::Operation,
    result::Result,
    r#type::TypeHandle,
    value::Value,
};

pub use crate::meaning::{Conduct, Lanes, Meaning, MemoryEffect};
use crate::{Access, BlockPtr, OpPtr};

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

interface! {
    /// Says what an op does, in the words that our own ops use. It outranks every other interface.
    pub trait MeaningInterface {
        /// Such as [`Meaning::PURE`].
        fn meaning(&self, ctx: &Context) -> Meaning;
    }
}

/// How an op runs its regions. Each has one block, whose last op takes the values that it yields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Control {
    /// Runs region 0 in the lanes where the condition holds, and region 1, if there is one, in the
    /// others. The results are what they yield.
    If {
        /// An `i1`.
        condition: Value,
    },
    /// Runs region 0 for each counter from `start` while it is below `end`. The region's arguments
    /// are the counter and the carried values, which it yields anew. The results are the last of those.
    For {
        /// The first counter, an integer.
        start: Value,
        /// The bound, which the counter does not reach.
        end: Value,
        /// What each round adds to the counter.
        step: Value,
        /// Whether the counter and the bound compare as signed numbers.
        signed: bool,
        /// The carried values before the first round.
        initial: Vec<Value>,
    },
}

interface! {
    /// An `if` or a `for` that holds regions. Uniformity follows it, and the simulator runs it.
    pub trait ControlInterface {
        /// How it runs its regions.
        fn control(&self, ctx: &Context) -> Control;
    }
}

interface! {
    /// An op whose regions hold one block each, and whose dialect has an `if`. A rewrite that needs a
    /// branch inside it builds that `if`; without this interface, it declines.
    pub trait BuildIfInterface {
        /// Appends an `if` with results of these types. Its two regions hold an empty block each.
        fn build_if(&self, b: &mut Builder, condition: Value, results: Vec<TypeHandle>) -> OpPtr;

        /// Appends the op that ends such a block.
        fn build_yield(&self, b: &mut Builder, values: Vec<Value>);
    }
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

/// What an op says through [`ControlInterface`].
pub fn control_of(ctx: &Context, op: OpPtr) -> Option<Control> {
    op_cast::<dyn ControlInterface>(&*Operation::get_op_dyn(op, ctx)).map(|op| op.control(ctx))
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

/// The innermost op around a block that has the [`BuildIfInterface`].
pub(crate) fn if_builder(ctx: &Context, block: BlockPtr) -> Option<OpObj> {
    let parent = |op: &OpPtr| op.deref(ctx).get_parent_op(ctx);
    std::iter::successors(block.deref(ctx).get_parent_op(ctx), parent)
        .map(|op| Operation::get_op_dyn(op, ctx))
        .find(|op| op_impls::<dyn BuildIfInterface>(&**op))
}
