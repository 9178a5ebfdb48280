//! Stack slots, loads and stores.

use spirv::{Decoration, StorageClass};
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, require};
use wavefold_spirv_dialect::{BuildSpirv, Core, Instruction, Platform, cast_route, operands};

use crate::access::{PlainAccess, is_writable, memory_operands};

pub(super) fn check_slot(ctx: &Context, platform: &Platform, op: OpPtr) -> Match<()> {
    cast_route(StorageClass::Function, platform.class_of(ctx, op.result(ctx)))?;
    require!(platform.slot_type(ctx, op).is_some(), "SPIR-V has no stack slots of variable size");
    Ok(())
}

pub(super) fn slot(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    let slot = b.variable(platform.slot_type(b.ctx, op).expect("it was checked"));
    let natural = platform.module.layout.of(b.ctx, op.allocated_type(b.ctx));
    if let Some(align) = op.alignment(b.ctx).or(natural.map(|it| it.align as u32)) {
        Instruction::decorate(b.ctx, slot, Decoration::Alignment, Some(align));
    }
    Some(platform.adapt(b, slot, op.result_type(b.ctx)))
}

pub(super) fn check_access(ctx: &Context, platform: &Platform, op: OpPtr) -> Match<()> {
    let PlainAccess { ty, pointer, stored, .. } = PlainAccess::of(ctx, platform, op);
    let class = platform.class_of(ctx, pointer);
    require!(stored.is_none() || is_writable(class), "constant memory cannot be written");
    if platform.is_narrow_pointer(ctx, ty) {
        let cast = pointer.defined_by(ctx, Opcode::AddrSpaceCast);
        let slot = cast.map_or(pointer, |cast| cast.operand(ctx, 0));
        let slot = slot.defined_by(ctx, Opcode::Alloca);
        require!(
            slot.is_some_and(|slot| platform.slot_type(ctx, slot) == Some(ty)),
            "this pointer takes 4 bytes on AMD and 8 in SPIR-V, so memory cannot hold it",
            "keep an index instead"
        );
    }
    require!(platform.storage_type(ctx, ty) == ty, "OpenCL lays the type out differently");
    Ok(())
}

pub(super) fn access(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    let PlainAccess { ty, pointer, stored, align } = PlainAccess::of(b.ctx, platform, op);
    let pointer = platform.view(b, pointer, ty);
    let is_nontemporal = op.metadata(b.ctx, "nontemporal").is_some();
    let mask = memory_operands(op.flags(b.ctx).contains(Flags::VOLATILE), is_nontemporal);
    let Some(value) = stored else {
        return Some(b.emit(Core::Load, ty, operands![pointer, mask, align]));
    };
    b.perform(Core::Store, operands![pointer, value, mask, align]);
    None
}
