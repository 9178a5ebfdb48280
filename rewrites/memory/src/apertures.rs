//! The apertures, which are the high halves of the flat addresses of LDS and private memory.

use wavefold_dialects::prelude::*;
use wavefold_target::{AddressSpace, ApertureSource, Target};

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
