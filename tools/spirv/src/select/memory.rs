//! Stack slots, loads, stores and copies.

use std::any::TypeId;

use pliron_llvm::ops as llvm;
use pliron_spirv::{
    attrs::LiteralIntegerAttr,
    ops::*,
    spirv::{Decoration, MemoryAccess, StorageClass},
};
use wavefold_dialects::{OpcodeSet, prelude::*};
use wavefold_rewrite::{AnyOp, Builder, Match, Pattern, require};

use super::cast_route;
use crate::{
    build::BuildSpirv,
    intrinsic::{check_signature, stem},
    legalize::PlainAccess,
    platform::{Platform, pointer_to},
};

pub(super) struct StackSlot<'a>(pub &'a Platform<'a>);

impl Pattern for StackSlot<'_> {
    const NAME: &'static str = "select-stack-slot";
    type Root = llvm::AllocaOp;
    type Plan = TypeHandle;

    fn check(&self, ctx: &Context, root: llvm::AllocaOp) -> Match<TypeHandle> {
        let op = root.get_operation();
        cast_route(StorageClass::Function, self.0.class_of(ctx, op.result(ctx)))?;
        Ok(self.0.slot_type(ctx, op).ok_or("SPIR-V has no stack slots of variable size")?)
    }

    fn rewrite(&self, b: &mut Builder, root: llvm::AllocaOp, ty: TypeHandle) {
        let op = root.get_operation();
        let slot = new_slot(b, ty);
        let natural = self.0.module.layout.of(b.ctx, op.allocated_type(b.ctx));
        if let Some(align) = op.alignment(b.ctx).or(natural.map(|it| it.align as u32)) {
            b.decorate(slot, Decoration::Alignment, LiteralIntegerAttr(align));
        }
        let result = self.0.adapt(b, slot, op.result_type(b.ctx));
        b.finish(op, Some(result));
    }
}

/// A typed pointer to new private memory. The writer moves it to the start of the function.
pub(super) fn new_slot(b: &mut Builder, ty: TypeHandle) -> Value {
    let pointer = pointer_to(b.ctx, ty, StorageClass::Function);
    b.make_value(|ctx| VariableOp::new(ctx, pointer, StorageClass::Function, None))
}

fn memory_operands(is_volatile: bool, is_nontemporal: bool) -> MemoryAccess {
    let mut mask = MemoryAccess::ALIGNED;
    mask.set(MemoryAccess::VOLATILE, is_volatile);
    mask.set(MemoryAccess::NONTEMPORAL, is_nontemporal);
    mask
}

pub(super) struct LoadOrStore<'a>(pub &'a Platform<'a>);

impl Pattern for LoadOrStore<'_> {
    const NAME: &'static str = "select-access";
    type Root = AnyOp;
    type Plan = ();

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::of(&[Opcode::Load, Opcode::Store]).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<()> {
        let PlainAccess { ty, pointer, stored, .. } = PlainAccess::of(ctx, self.0, op);
        let class = self.0.class_of(ctx, pointer);
        require!(
            stored.is_none()
                || !matches!(class, StorageClass::UniformConstant | StorageClass::Input),
            "constant memory cannot be written"
        );
        if self.0.is_narrow_pointer(ctx, ty) {
            let cast = pointer.defined_by(ctx, Opcode::AddrSpaceCast);
            let slot = cast.map_or(pointer, |cast| cast.operand(ctx, 0));
            let slot = slot.defined_by(ctx, Opcode::Alloca);
            require!(
                slot.is_some_and(|slot| self.0.slot_type(ctx, slot) == Some(ty)),
                "this pointer takes 4 bytes on AMD and 8 in SPIR-V, so memory cannot hold it",
                "keep an index instead"
            );
        }
        require!(self.0.storage_type(ctx, ty) == ty, "OpenCL lays the type out differently");
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (): ()) {
        let PlainAccess { ty, pointer, stored, align } = PlainAccess::of(b.ctx, self.0, op);
        let pointer = self.0.view(b, pointer, ty);
        let is_nontemporal = op.metadata(b.ctx, "nontemporal").is_some();
        let mask = memory_operands(op.flags(b.ctx).contains(Flags::VOLATILE), is_nontemporal);
        let selected = match stored {
            Some(value) => b.make(|ctx| StoreOp::new(ctx, pointer, value, mask, Some(align))),
            None => b.make(|ctx| LoadOp::new(ctx, ty, pointer, mask, Some(align))),
        };
        b.finish(op, selected.value(b.ctx));
    }
}

pub(super) struct CopyMemory<'a>(pub &'a Platform<'a>);

impl Pattern for CopyMemory<'_> {
    const NAME: &'static str = "select-copy";
    type Root = Call;
    type Plan = ();

    fn check(&self, ctx: &Context, call: Call) -> Match<()> {
        require!(call.is_intrinsic(ctx, "llvm.memcpy"));
        require!(matches!(&*stem(ctx, call)?, "memcpy" | "memcpy.inline"));
        check_signature(ctx, call, "_ppii")
    }

    fn rewrite(&self, b: &mut Builder, call: Call, (): ()) {
        let arguments = call.arguments(b.ctx);
        if arguments[2].as_uint(b.ctx) != Some(0) {
            // Before SPIR-V 1.4, one alignment speaks for both pointers.
            let signature = call.signature(b.ctx);
            let [to, from] =
                [0, 1].map(|index| signature.param(index).number("align").unwrap_or(1));
            let align = Some(to.min(from) as u32);
            let mask = memory_operands(arguments[3].as_uint(b.ctx) != Some(0), false);
            let (to, from) = (arguments[0], arguments[1]);
            let size = match arguments[2].as_uint(b.ctx) {
                Some(size) => b.int(self.0.size_type(b.ctx), size as i128),
                None => b.resize(arguments[2], self.0.size_type(b.ctx)),
            };
            let none = MemoryAccess::NONE;
            b.make(|ctx| CopyMemorySizedOp::new(ctx, to, from, size, mask, align, none, None));
        }
        b.finish(call.op, None);
    }
}
