//! What a pattern is.

use std::any::TypeId;

use pliron::{
    context::{Context, Ptr},
    operation::Operation,
};
use wavefold_dialects::{Builder, Root};

use crate::{
    miss::{Match, Miss},
    remarks::Remarks,
};

/// The root of a pattern that looks at every op, or at those that [`Pattern::op_types`] lists.
#[derive(Clone, Copy, Debug)]
pub struct AnyOp(pub Ptr<Operation>);

impl Root for AnyOp {
    fn of(_: &Context, op: Ptr<Operation>) -> Option<Self> {
        Some(Self(op))
    }

    fn op_types() -> Vec<TypeId> {
        Vec::new()
    }
}

/// One named rewrite.
pub trait Pattern {
    /// The name in remarks and traces.
    const NAME: &'static str;

    /// The op that the pattern starts from.
    type Root: Root;

    /// What `check` decided. It should hold no `Value`: earlier rewrites may replace operands.
    type Plan;

    /// Among the patterns for one op, the highest benefit is tried first.
    fn benefit(&self) -> u32 {
        1
    }

    /// The op types that the pattern is tried on. Empty means any.
    fn op_types(&self) -> Vec<TypeId> {
        Self::Root::op_types()
    }

    /// Decides whether and how to rewrite `root`.
    fn check(&self, ctx: &Context, root: Self::Root) -> Match<Self::Plan>;

    /// Carries out the plan. The builder stands just before `root` and has its location.
    fn rewrite(&self, b: &mut Builder, root: Self::Root, plan: Self::Plan);

    /// What the plan does, for the user's report. Without it, the firing is only traced.
    fn explain(&self, _ctx: &Context, _root: Self::Root, _plan: &Self::Plan) -> Option<Miss> {
        None
    }

    /// Says what [`Pattern::explain`] cannot, such as remarks on other ops. It runs just before `rewrite`.
    fn remark(
        &self,
        _ctx: &Context,
        _root: Self::Root,
        _plan: &Self::Plan,
        _remarks: &mut Remarks,
    ) {
    }
}
