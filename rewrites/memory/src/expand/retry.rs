//! Retry loops:
//!
//! ```text
//! seen = load p
//! do { (seen, swapped) = cmpxchg p, seen, update(seen) } until swapped
//! ```

use wavefold_dialects::{Attachments, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::{AddressSpace, MemoryHints};

use super::{arithmetic::Arithmetic, build::attach};
use crate::spaces;

/// The memory that a loop works on, with the properties of the atomic that it replaces.
pub(super) struct Cell {
    pub pointer: Value,
    pub ty: TypeHandle,
    pub access: Access,
    pub attachments: Attachments,
}

impl Cell {
    /// A first guess at the contents. It is atomic, so that it races with nothing, but orders nothing.
    pub fn guess(&self, b: &mut Builder) -> Value {
        // LLVM has no atomic load of region memory.
        if spaces::space(b.ctx, self.pointer) == AddressSpace::Region {
            return b.constant(self.ty, Constant::Zero);
        }
        let mut access = Access::new(Ordering::Monotonic, &self.access.scope);
        (access.align, access.volatile) = (self.access.align, self.access.volatile);
        let seen =
            b.atomic(Opcode::AtomicLoad, access, self.ty, vec![self.pointer]).op.result(b.ctx);
        attach(b, seen, self.attachments.clone())
    }

    /// One compare-and-swap. Returns what it found, and whether it replaced that.
    pub fn swap(&self, b: &mut Builder, expected: Value, new: Value) -> (Value, Value) {
        let mut access = self.access.as_cmpxchg();
        access.hints = MemoryHints { ignore_denormal_mode: false, ..access.hints };
        let pair = b.atomic_cmpxchg(access, self.pointer, expected, new);
        let pair = attach(b, pair, self.attachments.clone());
        (b.extract_value(pair, 0), b.extract_value(pair, 1))
    }

    /// Replaces the contents with `update` of them, and returns what they were.
    pub fn update(
        &self,
        b: &mut Builder,
        update: impl FnOnce(&mut Builder, Value) -> Value,
    ) -> Value {
        let guess = self.guess(b);
        b.repeat_until(vec![guess], |b, seen| {
            let new = update(b, seen[0]);
            let (found, swapped) = self.swap(b, seen[0], new);
            (swapped, vec![found])
        })[0]
    }
}

/// Replaces a read-modify-write with a loop around a compare-and-swap of the same width.
///
/// The builder must stand just before `rmw`. Floats are compared as integers.
pub fn retry_loop(b: &mut Builder, rmw: Atomic) {
    expand(b, rmw, Arithmetic::Ordinary);
}

pub(super) fn expand(b: &mut Builder, rmw: Atomic, arithmetic: Arithmetic) {
    let (access, operand, ty) = (rmw.access(b.ctx), rmw.value(b.ctx), rmw.value_type(b.ctx));
    let kind = access.kind.expect("a read-modify-write");
    let bits_type = ty.bits(b.ctx).map_or(ty, |bits| ty::int(b.ctx, bits as u32));
    let cell = Cell {
        pointer: rmw.pointer(b.ctx),
        ty: bits_type,
        access,
        attachments: rmw.other_attachments(b.ctx),
    };
    let old = cell.update(b, |b, bits| {
        let old = b.bitcast(bits, ty);
        let new = arithmetic.apply(b, kind, old, operand);
        b.bitcast(new, bits_type)
    });
    let old = b.bitcast(old, ty);
    b.replace(rmw.op, old);
}
