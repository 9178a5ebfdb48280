//! Small pieces that several expansions build.

use wavefold_dialects::{Attachments, prelude::*};
use wavefold_rewrite::Builder;

/// The same atomic at another address, with this metadata.
pub(super) fn copy_at(
    b: &mut Builder,
    atomic: Atomic,
    pointer: Value,
    attachments: Attachments,
) -> Option<Value> {
    let mut operands = atomic.op.operands(b.ctx);
    operands[atomic.pointer_index()] = pointer;
    let copy = b.atomic(atomic.opcode, atomic.access(b.ctx), atomic.value_type(b.ctx), operands);
    copy.op.set_attachments(b.ctx, attachments);
    copy.op.value(b.ctx)
}

pub(super) fn attach(b: &Builder, result: Value, attachments: Attachments) -> Value {
    result.defining_op().expect("the result of an access").set_attachments(b.ctx, attachments);
    result
}

/// The result of a compare-and-swap.
pub(super) fn pair(b: &mut Builder, old: Value, replaced: Value) -> Value {
    let fields = vec![b.type_of(old), b.type_of(replaced)];
    let empty = b.poison(ty::structure(b.ctx, fields, false));
    let half = b.insert_value(empty, old, 0);
    b.insert_value(half, replaced, 1)
}

pub(super) fn finish(b: &mut Builder, atomic: Atomic, result: Option<Value>) {
    match result {
        Some(result) => b.replace(atomic.op, result),
        None => b.erase(atomic.op),
    }
}
