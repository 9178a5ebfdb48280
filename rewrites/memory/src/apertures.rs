//! The apertures, which are the high halves of the flat addresses of LDS and private memory.

use wavefold_dialects::{Md, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::{AddressSpace, ApertureSource, Target};

const IMPLICIT_ARGUMENTS: &str = "llvm.amdgcn.implicitarg.ptr";
const QUEUE: &str = "llvm.amdgcn.queue.ptr";

/// The intrinsics that point at the kernel's inputs which hold the apertures.
pub(crate) const INPUTS: [&str; 2] = [IMPLICIT_ARGUMENTS, QUEUE];

/// The attribute with which a function denies using the input that holds the apertures.
pub(crate) fn denying_attribute(target: &Target) -> Option<&'static str> {
    match target.aperture(AddressSpace::Lds)? {
        ApertureSource::Register => None,
        ApertureSource::ImplicitArgument(_) => Some("amdgpu-no-implicitarg-ptr"),
        ApertureSource::Queue(_) => Some("amdgpu-no-queue-ptr"),
    }
}

/// Removes that attribute from a function and its calls, and says whether it was on any.
pub(crate) fn admit_input(ctx: &Context, function: Function, target: &Target) -> bool {
    let Some(key) = denying_attribute(target) else { return false };
    let calls = function.ops(ctx).into_iter().filter_map(|op| Call::of(ctx, op));
    calls.fold(function.remove_attribute(ctx, key), |removed, call| {
        call.remove_attribute(ctx, key) | removed
    })
}

/// Reads the aperture of `space`, as an `i32`.
pub(crate) fn read(b: &mut Builder, space: AddressSpace, source: ApertureSource) -> Value {
    let word = b.int_type(32);
    let (input, offset) = match source {
        ApertureSource::Register => return read_register(b, space),
        ApertureSource::ImplicitArgument(offset) => (IMPLICIT_ARGUMENTS, offset),
        ApertureSource::Queue(offset) => (QUEUE, offset),
    };
    let base = b.intrinsic(input, ty::pointer(b.ctx, AddressSpace::Constant.number()), &[]);
    let address = b.byte_offset(base, offset, Flags::INBOUNDS);
    let aperture = b.load(word, address, 4);
    aperture.defining_op().expect("a load").set_metadata(
        b.ctx,
        "invariant.load",
        Md::Tuple(Vec::new()),
    );
    aperture
}

/// LLVM names these registers only through the flat address of a segment's first byte. That form
/// also tells it that the kernel needs flat access to private memory.
fn read_register(b: &mut Builder, space: AddressSpace) -> Value {
    let start = b.constant(ty::pointer(b.ctx, space.number()), Constant::Zero);
    let name = format!("llvm.amdgcn.addrspacecast.nonnull.p0.p{}", space.number());
    let flat = b.intrinsic(&name, ty::pointer(b.ctx, 0), &[start]);
    high_half(b, flat)
}

/// The upper 32 bits of a flat pointer.
pub(crate) fn high_half(b: &mut Builder, flat: Value) -> Value {
    let (word, wide) = (b.int_type(32), b.int_type(64));
    let address = b.cast(Opcode::PtrToInt, flat, wide);
    let high = b.binary_const(Opcode::LShr, address, 32);
    b.resize(high, word)
}
