//! Patterns that rewrite an op into LLVM ops which SPIR-V has counterparts for.

mod amdgpu;
mod atomics;
mod floats;
mod hints;
mod integers;
mod intrinsics;
mod memory;
mod ranges;
mod shapes;

pub(crate) use memory::{MOST_MEMBERS, PlainAccess};
pub(crate) use shapes::check_native;
use wavefold_rewrite::PatternSet;

use crate::platform::Platform;

/// Benefits. An intrinsic expands whole, a vector splits before its elements widen, and
/// selection comes last.
pub(crate) const EXPAND: u32 = 4;
const SPLIT: u32 = 3;
const WIDEN: u32 = 2;

pub(crate) fn patterns<'a>(platform: &'a Platform) -> PatternSet<'a> {
    PatternSet::new()
        .with(hints::DropHint)
        .with(hints::DropUnusedMetadata)
        .with(intrinsics::ExpandIntrinsic(platform))
        .with(floats::RelaxComparison)
        .with(ranges::MemoryIntrinsic(platform))
        .with(memory::SplitAccess(platform))
        .with(atomics::ExpandAtomic(platform))
        .with(shapes::Scalarize)
        .with(shapes::Repack)
        .with(shapes::Widen)
}
