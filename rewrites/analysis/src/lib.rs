//! Analyses of one function: its [`Cycles`], and the [`Uniformity`] of its values across a wave.

mod cycles;
mod print;
mod uniformity;

pub use cycles::{CycleId, Cycles};
pub use print::PASSES;
pub use uniformity::{Uniformity, are_plainly_divergent};
