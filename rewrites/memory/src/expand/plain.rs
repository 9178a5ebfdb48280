//! Atomics on memory that only one lane can reach.

use wavefold_dialects::{DataLayout, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::alignment_after;

use super::{arithmetic::Arithmetic, build::pair};

/// Does at `pointer`, with plain accesses, what `atomic` does. Returns its result, if it has one.
pub(super) fn access(
    b: &mut Builder,
    layout: &DataLayout,
    atomic: Atomic,
    pointer: Value,
    arithmetic: Arithmetic,
) -> Option<Value> {
    let (access, ty) = (atomic.access(b.ctx), atomic.value_type(b.ctx));
    let natural =
        layout.of(b.ctx, ty).map_or(1, |layout| alignment_after(1 << 31, layout.store_size) as u32);
    let align = access.align.unwrap_or(natural);
    let mut attachments = atomic.other_attachments(b.ctx);
    attachments.retain(|kind| kind != "noalias.addrspace");
    let inherit = |b: &Builder, op: OpPtr| {
        op.set_flags(b.ctx, if access.volatile { Flags::VOLATILE } else { Flags::empty() });
        op.set_attachments(b.ctx, attachments.clone());
    };
    let store = |b: &mut Builder, value| {
        let op = b.store(value, pointer, align);
        inherit(b, op);
    };
    if atomic.opcode == Opcode::AtomicStore {
        store(b, atomic.value(b.ctx));
        return None;
    }

    let old = b.load(ty, pointer, align);
    inherit(b, old.defining_op().expect("a load"));
    if let Some(kind) = access.kind {
        let new = arithmetic.apply(b, kind, old, atomic.value(b.ctx));
        store(b, new);
    } else if atomic.opcode == Opcode::AtomicCmpxchg {
        let matches = b.icmp(ICmp::EQ, old, atomic.expected(b.ctx));
        let new = b.select(matches, atomic.value(b.ctx), old);
        store(b, new);
        return Some(pair(b, old, matches));
    }
    Some(old)
}
