//! How an op offers its own canonical patterns.

use pliron::{
    context::Context,
    derive::op_interface,
    op::{Op, op_cast},
    operation::Operation,
    result::Result,
};
use rustc_hash::FxHashSet;
use wavefold_dialects::{OpPtr, Opcode, nested_ops_by_type, op_type};

use crate::set::PatternSet;

/// Rules that bring an op into its canonical form. Implement it with `#[op_interface_impl]`.
#[op_interface]
pub trait CanonicalInterface {
    /// The rules. One op of each type is asked, for all of that type.
    fn canonical_patterns(&self) -> PatternSet<'static>;

    /// pliron's hook for checking the interface; there is nothing to check.
    fn verify(_op: &dyn Op, _ctx: &Context) -> Result<()>
    where
        Self: Sized,
    {
        Ok(())
    }
}

/// The patterns that the ops inside `root` offer through [`CanonicalInterface`].
pub fn offered_patterns(ctx: &Context, root: OpPtr) -> PatternSet<'static> {
    let mut asked = FxHashSet::default();
    let foreign = nested_ops_by_type(ctx, root, &mut |ty| Opcode::of_type(ty) == Opcode::Other);
    let offers =
        foreign.into_iter().filter(|op| asked.insert(op_type(ctx, *op))).filter_map(|op| {
            let op = Operation::get_op_dyn(op, ctx);
            op_cast::<dyn CanonicalInterface>(&*op).map(|op| op.canonical_patterns())
        });
    offers.fold(PatternSet::new(), PatternSet::and)
}
