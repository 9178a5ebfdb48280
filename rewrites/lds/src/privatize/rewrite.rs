//! Builds the private copies' three parts: their start, their updates and their flush.
//!
//! The waves that hold a work-item with x = 0 fill and drain the copies. That needs neither the size
//! of the workgroup, which may be ragged, nor its other dimensions. If there are several such waves,
//! an exchange hands each entry to just one.

use pliron::irbuild::{inserter::OpInsertionPoint, listener::DummyListener, rewriter::IRRewriter};
use pliron_llvm::ops::GepIndex;
use wavefold_dialects::{
    gpu::{Barrier, Id, Vote},
    prelude::*,
};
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
    for promise in ["memory", "nosync", "amdgpu-no-workitem-id-x"] {
        kernel.remove_attribute(ctx, promise);
    }
    let mut rewriter = IRRewriter::<DummyListener>::default();
    let b = &mut Builder::new(ctx, &mut rewriter);

    b.locate_at(kernel.0.location(b.ctx));
    b.move_to(OpInsertionPoint::AtBlockStart(entry));
    let x = b.id(Id::WorkItemX);
    // After `x == 0`, LLVM's `callsite-splitting` may copy the barrier into both arms.
    let is_first = b.icmp_const(ICmp::ULT, x, 1);
    let is_in_charge = b.vote(Vote::Any, is_first);
    for_each_entry(b, is_in_charge, tables, clear);
    b.barrier(Barrier::WorkgroupFenced);

    for (table, copy) in tables {
        for (atomic, indices) in &table.members {
            redirect(b, table, copy, *atomic, indices);
        }
    }

    join_returns(b, kernel);
    b.barrier(Barrier::WorkgroupFenced);
    for_each_entry(b, is_in_charge, tables, flush);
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

fn when(b: &mut Builder, condition: Value, then: impl FnOnce(&mut Builder)) {
    b.if_then(condition, Vec::new(), |b| {
        then(b);
        Vec::new()
    });
}

/// Spreads `body` for each entry of each table over the lanes of the waves that are in charge.
fn for_each_entry(
    b: &mut Builder,
    is_in_charge: Value,
    tables: &[(Table, Identifier)],
    body: fn(&mut Builder, &Shape, &Identifier, Value),
) {
    when(b, is_in_charge, |b| {
        let zero = b.i32(0);
        for (Table { shape, entries, .. }, copy) in tables {
            if *entries == 1 {
                let is_elected = b.elect();
                when(b, is_elected, |b| body(b, shape, copy, zero));
                continue;
            }
            // The loop is uniform, so the lanes leave it together.
            let (rank, lanes) = (b.lane_rank(), b.lane_count());
            b.repeat_until(vec![zero], |b, first| {
                let index = b.add(first[0], rank);
                let is_inside = b.icmp_const(ICmp::ULT, index, (*entries).into());
                when(b, is_inside, |b| body(b, shape, copy, index));
                let next = b.add(first[0], lanes);
                (b.icmp_const(ICmp::UGE, next, (*entries).into()), vec![next])
            });
        }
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

fn clear(b: &mut Builder, shape: &Shape, copy: &Identifier, index: Value) {
    let (identity, pointer) = (identity(b, shape), entry_of(b, shape, copy, index));
    let (mut access, ty) = (Access::new(Ordering::Monotonic, WORKGROUP), b.type_of(identity));
    access.align = Some(shape.bytes);
    b.atomic(Opcode::AtomicStore, access, ty, vec![identity, pointer]);
}

fn redirect(
    b: &mut Builder,
    Table { shape, needs_company, .. }: &Table,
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
    let gather = |b: &mut Builder| {
        b.atomic_rmw(Access::rmw(kind, Ordering::Monotonic, WORKGROUP), pointer, value);
        Vec::new()
    };
    if *needs_company {
        let (lanes, global) = (b.lane_count(), atomic.pointer(b.ctx));
        let has_company = b.icmp_const(ICmp::UGT, lanes, 1);
        b.if_else(has_company, Vec::new(), gather, |b| {
            b.atomic_like(atomic, global, value);
            Vec::new()
        });
    } else {
        gather(b);
    }
    b.erase(atomic.op);
}

/// An entry that still holds the identity may lie beyond the table's end, and is left alone.
fn flush(b: &mut Builder, shape: &Shape, copy: &Identifier, index: Value) {
    let (identity, pointer) = (identity(b, shape), entry_of(b, shape, copy, index));
    let bits =
        b.atomic_rmw(Access::rmw(RmwKind::Xchg, Ordering::Monotonic, WORKGROUP), pointer, identity);
    let is_changed = b.icmp(ICmp::NE, bits, identity);
    when(b, is_changed, |b| {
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
    });
}
