//! Analyses of one function: its [`Cycles`], and the [`Uniformity`] of its values across a wave.

mod cycles;
mod uniformity;

pub use cycles::{CycleId, Cycles};
pub use uniformity::Uniformity;
