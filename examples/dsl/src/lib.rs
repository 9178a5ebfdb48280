//! A small GPU DSL on Wavefold: a dialect with a type and a loop of its own, its lowering, and three kernels.

pub mod dialect;
pub mod fixed;
pub mod kernels;
pub mod loops;
pub mod lowering;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guide.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rewriting.md")]
struct Rewriting;
