//! The ops that a driver has yet to look at.

use pliron::{
    basic_block::BasicBlock,
    context::{Context, Ptr},
    irbuild::listener::{InsertionListener, RewriteListener},
    operation::Operation,
    region::Region,
    r#type::TypeHandle,
    value::Value,
};
use rustc_hash::FxHashSet;

/// A stack without repeats. Popping visits a block from its end, so splitting it stays linear.
#[derive(Default)]
pub(crate) struct Worklist {
    stack: Vec<Ptr<Operation>>,
    waiting: FxHashSet<Ptr<Operation>>,
}

impl Worklist {
    pub fn push(&mut self, op: Ptr<Operation>) {
        if self.waiting.insert(op) {
            self.stack.push(op);
        }
    }

    pub fn pop(&mut self) -> Option<Ptr<Operation>> {
        self.stack.pop().inspect(|op| _ = self.waiting.remove(op))
    }

    pub fn len(&self) -> usize {
        self.stack.len()
    }
}

/// Collects the ops that a rewrite made, or whose operands or users it changed.
#[derive(Default)]
pub(crate) struct Touched {
    pub ops: Vec<Ptr<Operation>>,
    erased: FxHashSet<Ptr<Operation>>,
    /// pliron reports a move as an unlinking and then an insertion.
    moving: Option<Ptr<Operation>>,
}

impl Touched {
    /// Asks pliron last, since its answer for an erased op is an error that may capture a backtrace.
    pub fn is_alive(&self, ctx: &Context, op: Ptr<Operation>) -> bool {
        !self.erased.contains(&op)
            && op.try_deref(ctx).is_ok_and(|op| op.get_parent_block().is_some())
    }

    fn add_users(&mut self, ctx: &Context, value: Value) {
        self.ops.extend(value.uses(ctx).iter().map(|r#use| r#use.user_op()));
    }
}

impl InsertionListener for Touched {
    fn notify_operation_inserted(&mut self, _: &Context, op: Ptr<Operation>) {
        if self.moving.take() != Some(op) {
            self.ops.push(op);
        }
    }

    fn notify_block_inserted(&mut self, _: &Context, _: Ptr<BasicBlock>) {}
}

impl RewriteListener for Touched {
    fn notify_operation_erasure(&mut self, ctx: &Context, op: Ptr<Operation>) {
        self.erased.insert(op);
        self.ops.extend(op.deref(ctx).operands().filter_map(|value| value.defining_op()));
    }

    fn notify_value_use_replacement(&mut self, ctx: &Context, old: Value, _: Value) {
        self.add_users(ctx, old);
    }

    fn notify_value_type_change(
        &mut self,
        ctx: &Context,
        value: Value,
        _: TypeHandle,
        _: TypeHandle,
    ) {
        self.add_users(ctx, value);
    }

    fn notify_operation_unlinking(&mut self, _: &Context, op: Ptr<Operation>) {
        self.moving = Some(op);
    }

    fn notify_block_erasure(&mut self, _: &Context, _: Ptr<BasicBlock>) {}
    fn notify_region_erasure(&mut self, _: &Context, _: Ptr<Region>) {}
    fn notify_block_unlinking(&mut self, _: &Context, _: Ptr<BasicBlock>) {}
}
