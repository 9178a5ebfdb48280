//! Atomics through a buffer descriptor that the chip has no instruction for.

use std::rc::Rc;

use wavefold_dialects::{
    amdgpu::{BufferAtomic, BufferAtomicOp},
    prelude::*,
};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};
use wavefold_target::Target;

use super::{
    build::attach,
    question::{NAME_THE_CHIP, ONE_BLOCK, Surroundings, UNKNOWN_CHIP},
};
use crate::bits::reinterpret;

/// Why no loop can stand for the buffer atomic, if none can.
pub(super) fn why_impossible(
    ctx: &Context,
    around: &Surroundings,
    op: OpPtr,
) -> Option<&'static str> {
    let bits = around.atomic_type(ctx, op.result_type(ctx)).bits();
    (!matches!(bits, 32 | 64)).then_some("only values of 32 and 64 bits can be atomic in a buffer")
}

/// Whether `target` has an instruction for the buffer atomic.
pub(super) fn is_native(ctx: &Context, around: &Surroundings, target: Target, op: OpPtr) -> bool {
    let (ty, is_used) = (op.result_type(ctx), op.result(ctx).has_users(ctx));
    let kind = op.props::<BufferAtomic>(ctx).kind;
    target.has_buffer_atomic(kind, around.atomic_type(ctx, ty), is_used)
}

/// A buffer atomic  =>  a loop around the buffer's compare-and-swap.
///
/// The first guess is 0, which is also what a lane finds out of bounds. So that lane leaves at once.
pub(super) struct ExpandBufferAtomic<'a>(pub Rc<Surroundings<'a>>);

impl Pattern for ExpandBufferAtomic<'_> {
    const NAME: &'static str = "expand-buffer-atomic";
    type Root = BufferAtomicOp;
    type Plan = ();

    fn check(&self, ctx: &Context, root: BufferAtomicOp) -> Match<()> {
        let (op, around) = (root.get_operation(), &*self.0);
        let is_native = |chip| is_native(ctx, around, chip, op);
        require!(!is_native(around.target));
        require!(
            !(around.target.is_generic() && Target::all().any(is_native)),
            UNKNOWN_CHIP,
            NAME_THE_CHIP
        );
        why_impossible(ctx, around, op).map_or(Ok(()), Err)?;
        require!(op.block(ctx).may_split(ctx), ONE_BLOCK);
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, root: BufferAtomicOp, (): ()) {
        let (op, Surroundings { module, arithmetic, .. }) = (root.get_operation(), &*self.0);
        let (atomic, ty) = (op.props::<BufferAtomic>(b.ctx), op.result_type(b.ctx));
        let (operand, address) = (op.operand(b.ctx, 0), op.operands(b.ctx).split_off(1));
        let bits = b.int_type(self.0.atomic_type(b.ctx, ty).bits());
        let layout = if atomic.structured { "struct" } else { "raw" };
        let resource =
            if matches!(address[0].type_kind(b.ctx), TypeKind::Pointer(_)) { ".ptr" } else { "" };
        let swap = format!("llvm.amdgcn.{layout}{resource}.buffer.atomic.cmpswap");

        let guess = b.int(bits, 0);
        let old = b.repeat_until(vec![guess], |b, seen| {
            let old = reinterpret(b, &module.layout, seen[0], ty);
            let new = arithmetic.apply(b, atomic.kind, old, operand);
            let new = reinterpret(b, &module.layout, new, bits);
            let found = b.overloaded(&swap, bits, &[&[new, seen[0]], &address[..]].concat());
            let found = attach(b, found, op.attachments(b.ctx));
            (b.icmp(ICmp::EQ, found, seen[0]), vec![found])
        });
        let old = reinterpret(b, &module.layout, old[0], ty);
        b.replace(op, old);
    }

    fn explain(&self, _: &Context, _: BufferAtomicOp, (): &()) -> Option<Miss> {
        let chip = self.0.target.name();
        Some(Miss::new(format!(
            "became a retry loop, because {chip} has no such buffer instruction"
        )))
    }
}
