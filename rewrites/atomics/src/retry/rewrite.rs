//! Turns a retry loop into its first round, made to succeed by an atomic.

use pliron::irbuild::inserter::OpInsertionPoint::BeforeOperation;
use wavefold_dialects::{edges, prelude::*};
use wavefold_rewrite::Builder;

use super::{body::Body, exits::Success, plan::Plan};
use crate::{edit::discard, update::only_reads};

pub(super) fn raise(b: &mut Builder, cas: Atomic, plan: &Plan) {
    b.locate_as(cas.op);
    let body = Body::new(b.ctx, cas, &plan.blocks);
    let (header, entries) = (body.header(), body.entries(b.ctx));
    let read = body.seen(b.ctx).defining_op();
    let was_seen = read.map_or_else(|| header.arguments(b.ctx), |read| vec![read.result(b.ctx)]);

    // The read goes before the atomic too, since a volatile one stays.
    let anchor =
        header.ops(b.ctx).into_iter().find(|op| !body.fixed.contains(op) && Some(*op) != read);
    b.move_to(BeforeOperation(anchor.expect("a block has a terminator")));
    body.hoist_fixed(b);
    if let Some(read) = read {
        read.unlink(b.ctx);
        b.rewriter.append_operation(b.ctx, read);
    }
    let (pointer, operand) = (cas.pointer(b.ctx), plan.operation.operand(b.ctx));
    let old = b.atomic_rmw(plan.access.clone(), pointer, operand);
    let atomic = old.defining_op().expect("the atomic makes it");
    atomic.set_attachments(b.ctx, cas.other_attachments(b.ctx));

    let (succeeded, seen) = match (&plan.success, &entries[..]) {
        (Success::When(predicate), &[(_, Some(first))]) => {
            let (succeeded, ty) = (b.icmp(predicate.clone(), old, operand), b.type_of(old));
            let first = b.bitcast(first, ty);
            (succeeded, b.select(succeeded, old, first))
        }
        _ => (b.bool(true), old),
    };
    for value in was_seen {
        let seen = b.bitcast(seen, value.get_type(b.ctx));
        b.rewriter.replace_value_uses_with(b.ctx, value, seen);
    }
    let found = b.bitcast(old, cas.value_type(b.ctx));
    replace_pair(b, cas.op, [found, succeeded]);
    skip_casts_back(b, old);

    let kept = open_ring(b, &plan.blocks);
    for index in (0..header.arguments(b.ctx).len()).rev() {
        header.remove_argument(b.ctx, index);
    }
    let ops: Vec<_> = kept.iter().flat_map(|block| block.ops(b.ctx)).collect();
    for op in ops.into_iter().rev().filter(|op| *op != atomic) {
        // The atomic has taken over the ordering of the loop's own reads.
        discard_if_dead(b, op, Ordering::SeqCst);
    }
    if let [(_, Some(first))] = entries[..] {
        discard_first_read(b, first);
    }
}

fn replace_pair(b: &mut Builder, cas: OpPtr, members: [Value; 2]) {
    let empty = b.poison(cas.result_type(b.ctx));
    let pair =
        (0..).zip(members).fold(empty, |pair, (index, member)| b.insert_value(pair, member, index));
    for user in cas.result(b.ctx).users(b.ctx) {
        if user.opcode(b.ctx) == Opcode::ExtractValue {
            b.replace_results(user, vec![members[user.value_indices(b.ctx)[0] as usize]]);
        }
    }
    b.replace_results(cas, vec![pair]);
}

/// `bitcast(bitcast(old))`  =>  `old`, where a float came out of the loop as an integer.
fn skip_casts_back(b: &mut Builder, old: Value) {
    let casts_of = |value: Value| {
        value.users(b.ctx).into_iter().filter(|user| user.opcode(b.ctx) == Opcode::Bitcast)
    };
    let twice = casts_of(old).flat_map(|cast| casts_of(cast.result(b.ctx)));
    let back: Vec<_> =
        twice.filter(|cast| cast.result_type(b.ctx) == old.get_type(b.ctx)).collect();
    back.into_iter().for_each(|cast| b.replace_results(cast, vec![old]));
}

/// Makes the last exit that matters unconditional, and returns the blocks up to it.
fn open_ring<'a>(b: &mut Builder, blocks: &'a [BlockPtr]) -> &'a [BlockPtr] {
    let exit_of = |(index, block): (usize, &BlockPtr)| {
        let branch = block.terminator(b.ctx);
        let exit = edges(b.ctx, branch).into_iter().find(|edge| !blocks.contains(&edge.target))?;
        Some((index, (exit.target, branch.operands(b.ctx)[exit.operands].to_vec())))
    };
    let mut exits: Vec<_> = blocks.iter().enumerate().filter_map(exit_of).collect();
    // Like exits merge into the first, unless a volatile read would go with the blocks after it.
    if !blocks[1..].iter().flat_map(|block| block.ops(b.ctx)).any(|op| op.meaning(b.ctx).volatile) {
        exits.dedup_by(|later, earlier| later.1 == earlier.1);
    }
    let (last, (target, passed)) = exits.pop().expect("a try that succeeds leaves the loop");

    let branch = blocks[last].terminator(b.ctx);
    b.move_to(BeforeOperation(branch));
    b.locate_as(branch);
    b.branch(target, passed);
    b.erase(branch);
    let (kept, unreachable) = blocks.split_at(last + 1);
    let ops: Vec<_> = unreachable.iter().flat_map(|block| block.ops(b.ctx)).collect();
    ops.into_iter().rev().for_each(|op| discard(b, op));
    unreachable.iter().for_each(|block| b.rewriter.erase_block(b.ctx, *block));
    kept
}

fn discard_first_read(b: &mut Builder, first: Value) {
    let mut read = first;
    if let Some((Opcode::Bitcast | Opcode::Freeze, cast)) = first.definition(b.ctx) {
        read = cast.operand(b.ctx, 0);
        discard_if_dead(b, cast, Ordering::Monotonic);
    }
    if let Some(read) = read.defining_op().filter(|op| only_reads(b.ctx, *op)) {
        discard_if_dead(b, read, Ordering::Monotonic);
    }
}

/// Discards an unused op that only computes, or reads with at most this ordering.
fn discard_if_dead(b: &mut Builder, op: OpPtr, most: Ordering) {
    let ctx = &*b.ctx;
    let has_no_effect = match Atomic::of(ctx, op).map(|atomic| atomic.access(ctx)) {
        Some(access) => only_reads(ctx, op) && !access.volatile && access.ordering <= most,
        None => op.meaning(ctx).is_removable() && !op.is_debug(ctx),
    };
    let is_shown_constant = op.opcode(ctx).is_literal() && op.deref(ctx).has_use();
    let is_dead =
        has_no_effect && !is_shown_constant && op.deref(ctx).results().all(|it| !it.has_users(ctx));
    if is_dead {
        discard(b, op);
    }
}
