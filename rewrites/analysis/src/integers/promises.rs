//! What attributes, metadata and the launch promise of a value.

use wavefold_dialects::{ModuleInfo, Param, gpu::Id, prelude::*};
use wavefold_pass::Facts;
use wavefold_target::ARGUMENT_SEGMENT_ALIGNMENT;

use super::known::Known;

/// The intrinsics that point at what the host wrote for a launch, each with its alignment.
const LAUNCH_INPUTS: [(&str, u64); 4] = [
    ("llvm.amdgcn.kernarg.segment.ptr", ARGUMENT_SEGMENT_ALIGNMENT),
    ("llvm.amdgcn.implicitarg.ptr", 4),
    ("llvm.amdgcn.dispatch.ptr", 4),
    ("llvm.amdgcn.queue.ptr", 4),
];

/// The alignment of the input of a launch that this call points at, if it is such a call.
pub(crate) fn launch_input_alignment(ctx: &Context, call: Call) -> Option<u64> {
    let name = call.intrinsic(ctx)?;
    LAUNCH_INPUTS.into_iter().find(|(input, _)| name.starts_with(input)).map(|(_, align)| align)
}

/// Adds that the value is in `start..end`, which may wrap around.
fn in_range(known: Known, width: u32, start: i128, end: i128) -> Known {
    let [first, last] =
        [start, end.wrapping_sub(1)].map(|n| Known::constant(width, n as u128).min());
    if first <= last { known.within(first, last) } else { known }
}

pub(super) fn aligned(known: Known, alignment: Option<u64>) -> Known {
    known.with_trailing_zeros(alignment.map_or(0, |alignment| alignment.max(1).trailing_zeros()))
}

/// Adds `align 4` and `range(i32 0, 8)`.
pub(super) fn with_attributes(known: Known, width: u32, attributes: &Param) -> Known {
    let known = aligned(known, attributes.number("align"));
    let range = || {
        let inside = attributes.words.split_once("range(")?.1.split_once(')')?.0;
        let (start, end) = inside.split_once(' ')?.1.split_once(',')?;
        Some(in_range(known, width, start.trim().parse().ok()?, end.trim().parse().ok()?))
    };
    range().unwrap_or(known)
}

/// Adds `!align` and `!range`.
pub(super) fn with_metadata(
    known: Known,
    width: u32,
    ctx: &Context,
    op: OpPtr,
    module: &ModuleInfo,
) -> Known {
    let numbers = |kind| module.metadata.integers(&op.metadata(ctx, kind)?);
    let known = aligned(known, numbers("align").and_then(|align| Some(*align.first()? as u64)));
    // Metadata holds 64 bits of each number.
    let ends = numbers("range").filter(|_| width <= 64).unwrap_or_default();
    let ranges = ends.as_chunks().0.iter();
    let each = ranges.map(|&[start, end]| in_range(known, width, start.into(), end.into()));
    each.reduce(Known::or_else).unwrap_or(known)
}

/// The least and the greatest number of lanes in a full wave.
pub(super) fn wave_sizes(facts: &Facts) -> (u128, u128) {
    match facts.target.wave_size().into() {
        _ if facts.spirv => (1, u32::MAX.into()),
        _ if facts.target.is_generic() => (32, 64),
        lanes => (lanes, lanes),
    }
}

/// The least and the greatest value of an id.
pub(super) fn id_bounds(facts: &Facts, id: Id) -> (u128, u128) {
    let axis = match id {
        Id::WorkItemX => 0,
        Id::WorkItemY => 1,
        Id::WorkItemZ => 2,
        Id::Lane => return (0, wave_sizes(facts).1 - 1),
        Id::WaveSize => return wave_sizes(facts),
        _ => return (0, u128::MAX),
    };
    // Other devices than AMD's have larger workgroups.
    let limit = (!facts.spirv).then_some(facts.max_group_size);
    let size = facts.group_size.map(|size| size[axis]).or(limit);
    (0, size.map_or(u128::MAX, |size| u128::from(size).wrapping_sub(1)))
}
