//! Patterns that rewrite an op into LLVM ops which SPIR-V has counterparts for.

mod atomics;
mod floats;
mod hints;
mod integers;
mod intrinsics;
mod masked;
mod memory;
mod ranges;
mod shapes;

use wavefold_rewrite::PatternSet;
use wavefold_spirv_dialect::Platform;

pub(crate) fn patterns<'a>(platform: &'a Platform) -> PatternSet<'a> {
    PatternSet::new()
        .with(hints::DropHint)
        .with(intrinsics::ExpandIntrinsic(platform))
        .with(floats::RelaxComparison)
        .with(ranges::MemoryIntrinsic(platform))
        .with(masked::MaskedAccess(platform))
        .with(memory::SplitAccess(platform))
        .with(atomics::ExpandAtomic(platform))
        .with(shapes::Scalarize)
        .with(shapes::Repack)
        .with(shapes::Widen)
}
