//! One view of the atomic read-modify-writes on pointers and on buffers.

use std::any::TypeId;

use pliron_llvm::ops::GepIndex;
use wavefold_dialects::{OpcodeSet, amdgpu::BufferAtomic, prelude::*};
use wavefold_rewrite::{Builder, Match, Root, require};
use wavefold_target::{AddressSpace, RmwKind};

/// A `gpu.atomic_rmw` or an `amdgpu.buffer_atomic`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Update {
    pub op: OpPtr,
    pub kind: RmwKind,
    /// `None` for a buffer atomic.
    pub atomic: Option<Atomic>,
}

impl Root for Update {
    fn of(ctx: &Context, op: OpPtr) -> Option<Self> {
        let atomic = Atomic::of(ctx, op);
        let kind = match atomic {
            Some(atomic) => atomic.access(ctx).kind?,
            None => op.try_props::<BufferAtomic>(ctx)?.kind,
        };
        Some(Self { op, kind, atomic })
    }

    fn op_types() -> Vec<TypeId> {
        Self::OPCODES.op_types()
    }
}

impl Update {
    pub const OPCODES: OpcodeSet = OpcodeSet::of(&[Opcode::AtomicRmw, Opcode::BufferAtomic]);

    pub fn operand(self, ctx: &Context) -> Value {
        self.atomic.map_or_else(|| self.op.operand(ctx, 0), |atomic| atomic.value(ctx))
    }

    /// The pointer; or the descriptor, the index if there is one, both offsets and the policy.
    pub fn address(self, ctx: &Context) -> Vec<Value> {
        match self.atomic {
            Some(atomic) => vec![atomic.pointer(ctx)],
            None => self.op.operands(ctx).split_off(1),
        }
    }

    /// The parts of [`Update::address`] that the hardware takes from each lane.
    pub fn lane_parts(self, ctx: &Context) -> std::ops::Range<usize> {
        if self.atomic.is_some() { 0..1 } else { 1..self.address(ctx).len() - 2 }
    }

    /// Whether a descriptor's bounds apply, as they do to a fat pointer too.
    pub fn is_on_buffer(self, ctx: &Context) -> bool {
        self.atomic.is_none_or(|atomic| {
            let space = atomic.pointer(ctx).get_type(ctx).address_space(ctx);
            space.and_then(AddressSpace::from_number).is_some_and(AddressSpace::is_buffer)
        })
    }

    pub fn is_relaxed(self, ctx: &Context) -> bool {
        self.atomic.is_none_or(|atomic| atomic.access(ctx).ordering <= Ordering::Monotonic)
    }

    pub fn result_is_used(self, ctx: &Context) -> bool {
        self.op.result(ctx).has_users(ctx)
    }

    /// The address, `bytes` further on.
    pub fn offset_address(self, b: &mut Builder, bytes: Value) -> Vec<Value> {
        let mut address = self.address(b.ctx);
        let offset = &mut address[self.lane_parts(b.ctx).end - 1];
        *offset = if self.atomic.is_some() {
            let byte = b.int_type(8);
            b.gep(byte, *offset, &[GepIndex::Value(bytes)], Flags::empty())
        } else {
            b.add(*offset, bytes)
        };
        address
    }

    /// Builds the same atomic, with its ordering, scope and metadata, on other operands.
    pub fn reissue(self, b: &mut Builder, address: &[Value], operand: Value) -> Value {
        if let Some(atomic) = self.atomic {
            return b.atomic_like(atomic, address[0], operand);
        }
        let (ty, operands) = (b.type_of(operand), [&[operand], address].concat());
        let copy = Opcode::BufferAtomic.create(b.ctx, vec![ty], operands);
        let attributes = self.op.deref(b.ctx).attributes.clone();
        copy.deref_mut(b.ctx).attributes = attributes;
        b.append_value(copy)
    }
}

/// A load, or an atomic such as `or 0` that programs write for one.
pub(crate) fn only_reads(ctx: &Context, op: OpPtr) -> bool {
    use RmwKind::{Add, And, Or, Sub, UMax, UMin, Xor};
    match Update::of(ctx, op) {
        Some(update) => matches!(
            (update.kind, update.operand(ctx).as_int(ctx)),
            (Add | Sub | Or | Xor | UMax, Some(0)) | (And | UMin, Some(-1))
        ),
        None => matches!(op.opcode(ctx), Opcode::Load | Opcode::AtomicLoad),
    }
}

pub(crate) fn check_not_volatile(is_volatile: bool) -> Match<()> {
    require!(
        !is_volatile,
        "each volatile access must happen",
        "drop `volatile`: an atomic needs none"
    );
    Ok(())
}
