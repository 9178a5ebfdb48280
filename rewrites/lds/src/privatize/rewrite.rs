//! Builds the private copies' three parts: their start, their updates and their flush.
//!
//! Each wave fills and drains all of a copy, so that none needs the size of its workgroup, and the
//! last workgroup may be ragged. An exchange hands each entry to just one of them.

use pliron::irbuild::{inserter::OpInsertionPoint, listener::DummyListener, rewriter::IRRewriter};
use pliron_llvm::ops::GepIndex;
use wavefold_dialects::{gpu::Barrier, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::{RmwKind, Scope};

use super::cells::Start;
use super::invariants::hoist;
use super::tables::{Shape, Table};
use crate::symbols::LDS;

const WORKGROUP: &str = Scope::Workgroup.name();

/// Each table comes with the variable that holds its copy.
pub(super) fn privatize(ctx: &mut Context, kernel: Function, tables: &[(Table, Identifier)]) {
    let entry = kernel.entry(ctx).expect("a function step sees a body");
    for (Table { shape: Shape { start, .. }, .. }, _) in tables {
        let values = start.scaled.iter().map(|term| term.0).chain([start.base]);
        values.for_each(|value| hoist(ctx, entry, value));
    }
    for promise in ["memory", "nosync"] {
        kernel.remove_attribute(ctx, promise);
    }
    let mut rewriter = IRRewriter::<DummyListener>::default();
    let b = &mut Builder::new(ctx, &mut rewriter);

    join_returns(b, kernel);
    b.barrier(Barrier::WorkgroupFenced);
    for (table, copy) in tables {
        b.locate_as(table.members[0].0.op);
        for_each_entry(b, table.entries, |b, index| flush(b, &table.shape, copy, index));
    }

    b.locate_at(kernel.0.location(b.ctx));
    b.move_to(OpInsertionPoint::AtBlockStart(entry));
    for (Table { shape, entries, .. }, copy) in tables {
        for_each_entry(b, *entries, |b, index| {
            let (identity, pointer) = (identity(b, shape), entry_of(b, shape, copy, index));
            let (mut access, ty) =
                (Access::new(Ordering::Monotonic, WORKGROUP), b.type_of(identity));
            access.align = Some(shape.bytes);
            b.atomic(Opcode::AtomicStore, access, ty, vec![identity, pointer]);
        });
    }
    b.barrier(Barrier::WorkgroupFenced);

    for (table, copy) in tables {
        table
            .members
            .iter()
            .for_each(|(atomic, indices)| redirect(b, &table.shape, copy, *atomic, indices));
    }
}

/// Leaves one `ret`, with the builder before it.
fn join_returns(b: &mut Builder, kernel: Function) {
    let mut returns: Vec<OpPtr> =
        kernel.blocks(b.ctx).into_iter().map(|it| it.terminator(b.ctx)).collect();
    returns.retain(|op| op.opcode(b.ctx) == Opcode::Return);
    let last = returns.pop().expect("a kernel that is rewritten returns");
    b.move_to(OpInsertionPoint::BeforeOperation(last));
    b.locate_as(last);
    let exit = b.split("flush", Vec::new());
    b.branch(exit, Vec::new());
    for other in returns {
        b.move_to(OpInsertionPoint::BeforeOperation(other));
        b.branch(exit, Vec::new());
        b.erase(other);
    }
    b.move_to(OpInsertionPoint::BeforeOperation(last));
}

/// Runs `body` on each index below `entries`, spread over the active lanes.
fn for_each_entry(b: &mut Builder, entries: u64, body: impl FnOnce(&mut Builder, Value)) {
    let guarded = |b: &mut Builder, condition, index| {
        b.if_then(condition, Vec::new(), |b| {
            body(b, index);
            Vec::new()
        })
    };
    if entries == 1 {
        let (is_first, index) = (b.elect(), b.i32(0));
        guarded(b, is_first, index);
        return;
    }
    // The loop is uniform, so the lanes leave it together.
    let (zero, rank, lanes) = (b.i32(0), b.lane_rank(), b.lane_count());
    b.repeat_until(vec![zero], |b, first| {
        let index = b.add(first[0], rank);
        let is_inside = b.icmp_const(ICmp::ULT, index, entries.into());
        guarded(b, is_inside, index);
        let next = b.add(first[0], lanes);
        (b.icmp_const(ICmp::UGE, next, entries.into()), vec![next])
    });
}

/// The bits of an entry that nothing has updated.
fn identity(b: &mut Builder, shape: &Shape) -> Value {
    let (value, bits) = (b.identity(shape.update.0, shape.update.1), b.int_type(shape.bits()));
    b.bitcast(value, bits)
}

fn entry_of(b: &mut Builder, shape: &Shape, copy: &Identifier, index: Value) -> Value {
    let (base, bits) = (b.address_of(copy.clone(), LDS), b.int_type(shape.bits()));
    match index.as_uint(b.ctx) {
        Some(0) => base,
        _ => b.gep(bits, base, &[GepIndex::Value(index)], Flags::INBOUNDS),
    }
}

fn redirect(
    b: &mut Builder,
    shape: &Shape,
    copy: &Identifier,
    atomic: Atomic,
    indices: &[(Value, u64)],
) {
    b.move_to(OpInsertionPoint::BeforeOperation(atomic.op));
    b.locate_as(atomic.op);
    let (word, mut sum) = (b.int_type(32), None);
    for &(index, step) in indices {
        let index = b.resize(index, word);
        let term = if step == 1 { index } else { b.binary_const(Opcode::Mul, index, step.into()) };
        sum = Some(sum.map_or(term, |sum| b.add(sum, term)));
    }
    let index = sum.unwrap_or_else(|| b.i32(0));
    let (pointer, value) = (entry_of(b, shape, copy, index), atomic.value(b.ctx));
    let kind = atomic.access(b.ctx).kind.expect("a read-modify-write");
    b.atomic_rmw(Access::rmw(kind, Ordering::Monotonic, WORKGROUP), pointer, value);
    b.erase(atomic.op);
}

/// An entry that still holds the identity may lie beyond the table's end, and is left alone.
fn flush(b: &mut Builder, shape: &Shape, copy: &Identifier, index: Value) {
    let (identity, pointer) = (identity(b, shape), entry_of(b, shape, copy, index));
    let bits =
        b.atomic_rmw(Access::rmw(RmwKind::Xchg, Ordering::Monotonic, WORKGROUP), pointer, identity);
    let is_changed = b.icmp(ICmp::NE, bits, identity);
    b.if_then(is_changed, Vec::new(), |b| {
        let Start { base, scaled, bytes } = &shape.start;
        let terms = scaled.iter().copied().chain([(b.i64(*bytes), 1), (index, shape.pitch)]);
        let mut pointer = *base;
        for (index, stride) in terms {
            if index.as_uint(b.ctx) != Some(0) {
                let step = ty::array(b.ctx, ty::int(b.ctx, 8), stride);
                pointer = b.gep(step, pointer, &[GepIndex::Value(index)], Flags::empty());
            }
        }
        let value = b.bitcast(bits, shape.update.1);
        b.atomic_rmw(shape.access.clone(), pointer, value);
        Vec::new()
    });
}
