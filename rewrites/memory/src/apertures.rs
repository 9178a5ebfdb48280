//! The apertures, which are the high halves of the flat addresses of LDS and private memory.

use std::cell::Cell;

use wavefold_analysis::{remove_denial, remove_denial_with_callers};
use wavefold_dialects::{Md, prelude::*};
use wavefold_pass::Facts;
use wavefold_rewrite::Builder;
use wavefold_target::{AddressSpace, ApertureSource};

const IMPLICIT_ARGUMENTS: &str = "llvm.amdgcn.implicitarg.ptr";
const QUEUE: &str = "llvm.amdgcn.queue.ptr";

/// Before gfx9 the apertures are in an input of the kernel. This attribute denies using that input.
pub(crate) fn denying_attribute(facts: &Facts) -> Option<&'static str> {
    match facts.target.aperture(AddressSpace::Lds)? {
        ApertureSource::Register => None,
        ApertureSource::ImplicitArgument(_) => Some("amdgpu-no-implicitarg-ptr"),
        ApertureSource::Queue(_) => Some("amdgpu-no-queue-ptr"),
    }
}

/// Who removes that attribute from the callers of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Callers {
    /// Their own function steps, by the plan of the pass.
    Planned,
    /// The pattern that makes it stale, since there is no pass.
    Unplanned,
}

/// That attribute, until the first rewrite that needs an aperture.
pub(crate) struct Denial {
    attribute: Cell<Option<&'static str>>,
    function: Function,
    callers: Callers,
}

impl Denial {
    pub fn of(function: Function, facts: &Facts, callers: Callers) -> Self {
        Self { attribute: Cell::new(denying_attribute(facts)), function, callers }
    }

    /// `op` is about to be rewritten into something that needs an aperture.
    pub fn remove(&self, ctx: &Context, op: OpPtr) {
        let Some(attribute) = self.attribute.take() else { return };
        if self.callers == Callers::Planned {
            remove_denial(ctx, self.function, attribute);
        } else {
            remove_denial_with_callers(ctx, op.block(ctx), attribute);
        }
    }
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
