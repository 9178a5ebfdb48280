//! The ops that a driver has yet to look at.

use pliron::{
    context::{Context, Ptr},
    irbuild::listener::{InsertionListener, RewriteListener},
    region::Region,
    r#type::{TypeHandle, Typed},
    value::{Use, Value},
};
use rustc_hash::FxHashSet;
use wavefold_dialects::{BlockPtr, OpPtr};

/// A run may make this many rewrites for each op that it is given, and [`SPARE_REWRITES`] more.
const REWRITES_PER_OP: usize = 200;
const SPARE_REWRITES: usize = 10_000;

/// A stack without repeats.
#[derive(Default)]
pub(crate) struct Worklist {
    stack: Vec<OpPtr>,
    waiting: FxHashSet<OpPtr>,
    given: usize,
}

impl Worklist {
    /// Adds ops of the input. The last is popped first.
    pub fn give(&mut self, ops: impl ExactSizeIterator<Item = OpPtr>) {
        self.given += ops.len();
        self.waiting.reserve(ops.len());
        ops.for_each(|op| self.push(op));
    }

    pub fn push(&mut self, op: OpPtr) {
        if self.waiting.insert(op) {
            self.stack.push(op);
        }
    }

    pub fn pop(&mut self) -> Option<OpPtr> {
        self.stack.pop().inspect(|op| _ = self.waiting.remove(op))
    }

    /// After so many rewrites, patterns are taken to undo each other.
    pub fn most_rewrites(&self) -> usize {
        self.given * REWRITES_PER_OP + SPARE_REWRITES
    }
}

/// Collects what rewrites did.
#[derive(Default)]
pub(crate) struct Touched {
    /// The ops that they made, or whose operands or users they changed.
    pub ops: Vec<OpPtr>,
    /// Those that they made.
    pub made: Vec<OpPtr>,
    /// Those that lost a user.
    pub orphans: Vec<OpPtr>,
    /// Where it is kept: the uses whose value may have another type now, with the one it had.
    pub retyped: Option<Vec<(Use<Value>, TypeHandle)>>,
    erased: FxHashSet<OpPtr>,
    /// pliron reports a move as an unlinking and then an insertion.
    moving: Option<OpPtr>,
}

impl Touched {
    /// Asks pliron last, since its answer for an erased op is an error that may capture a backtrace.
    pub fn is_alive(&self, ctx: &Context, op: OpPtr) -> bool {
        !self.erased.contains(&op)
            && op.try_deref(ctx).is_ok_and(|op| op.get_parent_block().is_some())
    }

    /// An edit in place tells no listener, so a root that is left counts as edited.
    pub fn add_root(&mut self, ctx: &Context, root: OpPtr) {
        if self.is_alive(ctx, root) {
            self.ops.push(root);
            self.ops.extend(root.deref(ctx).uses().map(|r#use| r#use.user_op()));
        }
    }

    fn add_users(&mut self, ctx: &Context, value: Value, types: impl FnOnce() -> [TypeHandle; 2]) {
        let uses = value.uses(ctx);
        self.ops.extend(uses.iter().map(|r#use| r#use.user_op()));
        if let Some(retyped) = &mut self.retyped
            && let [old, new] = types()
            && old != new
        {
            retyped.extend(uses.into_iter().map(|r#use| (r#use, old)));
        }
    }
}

impl InsertionListener for Touched {
    fn notify_operation_inserted(&mut self, _: &Context, op: OpPtr) {
        if self.moving.take() != Some(op) {
            self.ops.push(op);
            self.made.push(op);
        }
    }

    fn notify_block_inserted(&mut self, _: &Context, _: BlockPtr) {}
}

impl RewriteListener for Touched {
    fn notify_operation_erasure(&mut self, ctx: &Context, op: OpPtr) {
        self.erased.insert(op);
        for definition in op.deref(ctx).operands().filter_map(|value| value.defining_op()) {
            self.ops.push(definition);
            self.orphans.push(definition);
        }
    }

    fn notify_value_use_replacement(&mut self, ctx: &Context, old: Value, new: Value) {
        self.add_users(ctx, old, || [old.get_type(ctx), new.get_type(ctx)]);
        self.orphans.extend(old.defining_op());
    }

    fn notify_value_type_change(
        &mut self,
        ctx: &Context,
        value: Value,
        old: TypeHandle,
        new: TypeHandle,
    ) {
        self.add_users(ctx, value, || [old, new]);
    }

    fn notify_operation_unlinking(&mut self, _: &Context, op: OpPtr) {
        self.moving = Some(op);
    }

    fn notify_block_erasure(&mut self, _: &Context, _: BlockPtr) {}
    fn notify_region_erasure(&mut self, _: &Context, _: Ptr<Region>) {}
    fn notify_block_unlinking(&mut self, _: &Context, _: BlockPtr) {}
}
