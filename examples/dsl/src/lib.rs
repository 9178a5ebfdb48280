//! A small GPU DSL on Wavefold: a dialect, one lowering of its own, and two kernels.

pub mod dialect;
pub mod kernels;
pub mod lowering;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guide.md")]
struct Guide;
