//! The order of patterns. An intrinsic expands whole, a vector splits before its elements widen,
//! and selection comes last.

pub(crate) const EXPAND: u32 = 4;
pub(crate) const SPLIT: u32 = 3;
pub(crate) const WIDEN: u32 = 2;
