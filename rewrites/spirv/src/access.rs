//! Plain accesses, copies and stack slots.

use spirv::{Decoration, MemoryAccess, StorageClass};
use wavefold_dialects::prelude::*;
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{BuildSpirv, Core, Instruction, Platform, operands};
use wavefold_target::alignment_after;

/// An aggregate with more members than this is not split.
pub(crate) const MOST_MEMBERS: u64 = 1024;

/// A load or a store that is not atomic.
pub(crate) struct PlainAccess {
    pub ty: TypeHandle,
    pub pointer: Value,
    pub stored: Option<Value>,
    pub align: u32,
}

impl PlainAccess {
    pub fn of(ctx: &Context, platform: &Platform, op: OpPtr) -> Self {
        let mut operands = op.operands(ctx);
        let (pointer, stored) = (operands.pop().expect("an address"), operands.pop());
        let ty = stored.unwrap_or_else(|| op.result(ctx)).get_type(ctx);
        let natural = || platform.module.layout.of(ctx, ty).map_or(1, |layout| layout.align as u32);
        Self { ty, pointer, stored, align: op.alignment(ctx).unwrap_or_else(natural) }
    }

    /// Loads or stores the part at an offset, with the flags and metadata of `whole`.
    pub fn part(
        &self,
        b: &mut Builder,
        whole: OpPtr,
        offset: u64,
        ty: TypeHandle,
        stored: Option<Value>,
    ) -> Option<Value> {
        let pointer = b.byte_offset(self.pointer, offset as u32, Flags::INBOUNDS);
        let align = alignment_after(self.align.into(), offset) as u32;
        let op = match stored {
            Some(value) => b.store(value, pointer, align),
            None => b.load(ty, pointer, align).defining_op().expect("a result"),
        };
        op.set_flags(b.ctx, whole.flags(b.ctx));
        op.set_attachments(b.ctx, whole.attachments(b.ctx));
        op.value(b.ctx)
    }
}

pub(crate) fn is_writable(class: StorageClass) -> bool {
    !matches!(class, StorageClass::UniformConstant | StorageClass::Input)
}

/// The mask that precedes an access's alignment.
pub(crate) fn memory_operands(is_volatile: bool, is_nontemporal: bool) -> u32 {
    let mut mask = MemoryAccess::ALIGNED;
    mask.set(MemoryAccess::VOLATILE, is_volatile);
    mask.set(MemoryAccess::NONTEMPORAL, is_nontemporal);
    mask.bits()
}

/// Before SPIR-V 1.4, one alignment speaks for both pointers.
pub(crate) fn copy_bytes(
    b: &mut Builder,
    [to, from, size]: [Value; 3],
    align: u32,
    is_volatile: bool,
) {
    let mask = memory_operands(is_volatile, false);
    b.perform(Core::CopyMemorySized, operands![to, from, size, mask, align]);
}

/// An opaque pointer to new private memory for a value of this type.
pub(crate) fn stack_slot(
    b: &mut Builder,
    platform: &Platform,
    ty: TypeHandle,
    align: u32,
) -> Value {
    let slot = b.variable(platform.storage_type(b.ctx, ty));
    Instruction::decorate(b.ctx, slot, Decoration::Alignment, Some(align));
    b.retype(slot, ty::pointer(b.ctx, platform.private_space()))
}
