//! The spaces of pointers, and the casts between them.

use pliron::operation::Operation;
use wavefold_analysis::bases;
use wavefold_dialects::{amdgpu, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::{AddressSpace, CastKind};

/// The space of a pointer or a vector of them. As in LLVM, a number that AMD has not assigned
/// stands for global memory.
pub(crate) fn space_of(ctx: &Context, ty: TypeHandle) -> Option<AddressSpace> {
    let number = ty.address_space(ctx)?;
    Some(AddressSpace::from_number(number).unwrap_or(AddressSpace::Global))
}

/// The space of a value that is known to be a pointer.
pub(crate) fn space(ctx: &Context, pointer: Value) -> AddressSpace {
    space_of(ctx, pointer.get_type(ctx)).expect("a pointer")
}

/// The spaces that a cast goes from and to.
pub(crate) fn cast_spaces(ctx: &Context, cast: OpPtr) -> (AddressSpace, AddressSpace) {
    (space(ctx, cast.operand(ctx, 0)), space(ctx, cast.result(ctx)))
}

/// Whether the pointer is poison, as the result of an impossible cast is.
pub(crate) fn is_poison(ctx: &Context, pointer: Value) -> bool {
    bases(ctx, pointer).any(|base| match base.definition(ctx) {
        Some((Opcode::AddrSpaceCast, cast)) => {
            let (from, to) = cast_spaces(ctx, cast);
            CastKind::of(from, to) == CastKind::Impossible
        }
        definition => matches!(definition, Some((Opcode::Poison, _))),
    })
}

/// `amdgpu.cast`.
pub(crate) fn cast(
    b: &mut Builder,
    pointer: Value,
    to: AddressSpace,
    nullness: amdgpu::Cast,
) -> Value {
    let (info, ty) = (amdgpu::CastOp::get_concrete_op_info(), ty::pointer(b.ctx, to.number()));
    let op = Operation::new(b.ctx, info, vec![ty], vec![pointer], Vec::new(), 0);
    op.set_props(b.ctx, nullness);
    b.append_value(op)
}

/// `llvm.ptrmask`, with the mask cut to the `bits` of the pointer's offsets.
pub(crate) fn mask(b: &mut Builder, pointer: Value, bits: u32, mask: i128) -> Value {
    let (ty, index) = (b.type_of(pointer), b.int_type(bits));
    let name = format!("llvm.ptrmask.{}.{}", ty.mangled(b.ctx), index.mangled(b.ctx));
    let mask = b.int(index, mask);
    b.intrinsic(&name, ty, &[pointer, mask])
}
