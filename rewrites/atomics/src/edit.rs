//! Copies, moves and erases ops, with what each of those asks for.

use pliron::{
    irbuild::{
        cloning::{IrMapping, clone_operation},
        inserter::OpInsertionPoint::{AtBlockEnd, BeforeOperation},
    },
    operation::Operation,
};
use wavefold_dialects::{Builder, prelude::*};

/// Appends a copy of `op` on other operands.
pub(crate) fn copy(b: &mut Builder, op: OpPtr, operands: &[Value]) -> OpPtr {
    let copy = clone_operation(op, b.ctx, b.rewriter, &mut IrMapping::new());
    for (index, operand) in operands.iter().enumerate() {
        Operation::replace_operand(copy, b.ctx, index, *operand);
    }
    b.append(copy)
}

/// Prepares a pure op to run where the program would not have: what would have been undefined
/// behaviour there becomes at worst poison.
pub(crate) fn forget_promises(ctx: &Context, op: OpPtr) {
    let mut attachments = op.attachments(ctx);
    attachments
        .retain(|kind| matches!(kind, "range" | "nonnull" | "align" | "fpmath" | "annotation"));
    op.set_attachments(ctx, attachments);

    let Some(call) = Call::of(ctx, op) else { return };
    let mut signature = call.signature(ctx);
    let is_fatal = |word: &str| word == "noundef" || word.starts_with("dereferenceable");
    let params = signature.params.iter_mut().map(|param| &mut param.words);
    for words in params.chain([&mut signature.result]) {
        let kept: Vec<_> = words.split(' ').filter(|word| !is_fatal(word)).collect();
        *words = kept.join(" ").into();
    }
    if signature != call.signature(ctx) {
        call.set_signature(ctx, signature);
    }
}

/// Makes those users of `value` that `is_cut_off` accepts show it as lost. They are debug records.
pub(crate) fn lose(ctx: &mut Context, value: Value, is_cut_off: impl Fn(&Context, OpPtr) -> bool) {
    for r#use in value.uses(ctx) {
        if is_cut_off(ctx, r#use.user_op()) {
            let lost = Constant::Poison.into_op(ctx, value.get_type(ctx));
            lost.insert_before(ctx, r#use.user_op());
            value.replace_use_with(ctx, r#use, &lost.result(ctx));
        }
    }
}

/// Erases an op that only debug records may still use.
pub(crate) fn discard(b: &mut Builder, op: OpPtr) {
    let results: Vec<_> = op.deref(b.ctx).results().collect();
    results.into_iter().for_each(|result| lose(b.ctx, result, |_, _| true));
    b.erase(op);
}

/// The arguments of these blocks, and the results of their ops.
pub(crate) fn values_in(ctx: &Context, blocks: &[BlockPtr]) -> Vec<Value> {
    let mut values = Vec::new();
    for block in blocks {
        values.extend(block.arguments(ctx));
        block.ops(ctx).into_iter().for_each(|op| values.extend(op.deref(ctx).results()));
    }
    values
}

/// An edge, as a branch and the place of its successor.
pub(crate) type Slot = (OpPtr, usize);

/// Puts a block on these edges to one target, which passes their values on. The builder then stands in it.
pub(crate) fn interpose(b: &mut Builder, edges: &[Slot], label: &str) -> BlockPtr {
    let &(last, index) = edges.last().expect("an edge to split");
    let target = last.deref(b.ctx).get_successor(index);
    b.move_to(BeforeOperation(last));
    let types = target.arguments(b.ctx).iter().map(|argument| argument.get_type(b.ctx)).collect();
    let block = b.new_block(label, types);
    edges
        .iter()
        .for_each(|&(branch, index)| Operation::replace_successor(branch, b.ctx, index, block));
    b.move_to(AtBlockEnd(block));
    let onward = b.branch(target, block.arguments(b.ctx));
    b.move_to(BeforeOperation(onward));
    block
}
