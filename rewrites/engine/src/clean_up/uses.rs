//! Uses that count, and erasing ops that have none. Debug information keeps no op alive.

use pliron::{
    context::Context,
    irbuild::listener::RewriteListener,
    operation::Operation,
    r#type::Typed,
    value::{Use, Value},
};
use wavefold_dialects::{
    BlockExt, BlockPtr, Constant, Flags, MeaningExt, OpExt, OpPtr, Opcode, nested_ops,
};

use crate::worklist::Touched;

/// Whether the op only tells a debugger about its operands.
pub(crate) fn only_describes(opcode: Opcode) -> bool {
    opcode.is_annotation()
}

/// Whether the op is no instruction, so that it costs nothing to keep for a debugger.
pub(crate) fn is_free(ctx: &Context, op: OpPtr) -> bool {
    let opcode = op.opcode(ctx);
    opcode.is_literal() || only_describes(opcode) || op.flags(ctx).contains(Flags::CONSTANT_EXPR)
}

/// Whether the op may go once nothing uses it. One with no result is there for another reason.
pub(crate) fn is_optional(ctx: &Context, op: OpPtr) -> bool {
    let has_results = op.deref(ctx).get_num_results() > 0;
    has_results && op.deref(ctx).get_num_successors() == 0 && op.meaning(ctx).is_removable()
}

fn counts(ctx: &Context, r#use: &Use<Value>) -> bool {
    !only_describes(r#use.user_op().opcode(ctx))
}

pub(crate) fn has_one_user(ctx: &Context, value: Value) -> bool {
    let is_one = |uses: &mut dyn Iterator<Item = Use<Value>>| {
        uses.filter(|r#use| counts(ctx, r#use)).take(2).count() == 1
    };
    match value.defining_op().map(|op| op.deref(ctx)) {
        Some(op) if op.get_num_results() == 1 => is_one(&mut op.uses()),
        _ => is_one(&mut value.uses(ctx).into_iter()),
    }
}

pub(crate) fn is_dead(ctx: &Context, op: OpPtr) -> bool {
    let this = op.deref(ctx);
    let is_used = this.has_use() && (this.uses().any(|it| counts(ctx, &it)) || is_free(ctx, op));
    !is_used && is_optional(ctx, op)
}

/// Tells the debugger that a value is gone.
pub(crate) fn forget(ctx: &mut Context, value: Value) {
    forget_where(ctx, value, |_, _| true);
}

/// Tells the debugger that a block's values are gone beyond it, as when an edge comes to skip it.
pub fn forget_debug_uses_beyond(ctx: &mut Context, block: BlockPtr) {
    for value in values_of(ctx, block) {
        forget_where(ctx, value, |ctx, user| user.block(ctx) != block);
    }
}

/// A block's arguments, and the results of its ops.
pub(crate) fn values_of(ctx: &Context, block: BlockPtr) -> Vec<Value> {
    let mut values = block.arguments(ctx);
    block.ops(ctx).into_iter().for_each(|op| values.extend(op.deref(ctx).results()));
    values
}

fn forget_where(ctx: &mut Context, value: Value, is_lost: impl Fn(&Context, OpPtr) -> bool) {
    for r#use in value.uses(ctx) {
        if !counts(ctx, &r#use) && is_lost(ctx, r#use.user_op()) {
            let poison = Constant::Poison.into_op(ctx, value.get_type(ctx));
            poison.insert_before(ctx, r#use.user_op());
            value.replace_use_with(ctx, r#use, &poison.result(ctx));
        }
    }
}

/// Erases the orphans that are dead, and then those that only they used.
pub(crate) fn erase_orphans(ctx: &mut Context, touched: &mut Touched) {
    while let Some(op) = touched.orphans.pop() {
        if !touched.is_alive(ctx, op) || !is_dead(ctx, op) {
            continue;
        }
        let results: Vec<_> = op.deref(ctx).results().collect();
        results.into_iter().for_each(|result| forget(ctx, result));
        // pliron's rewriter cannot erase a region of several blocks.
        if op.deref(ctx).num_regions() > 0 {
            nested_ops(ctx, op)
                .into_iter()
                .for_each(|it| touched.notify_operation_erasure(ctx, it));
        }
        touched.notify_operation_erasure(ctx, op);
        Operation::erase(op, ctx);
    }
}

/// Erases an op if it is unused and has no effect, and then those that only it used.
pub fn erase_if_dead(ctx: &mut Context, op: OpPtr) {
    let mut touched = Touched::default();
    touched.orphans.push(op);
    erase_orphans(ctx, &mut touched);
}
