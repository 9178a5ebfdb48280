//! Lowers the portable wave operations of the `gpu` dialect to what AMD's chips do.
//!
//! [`lower_wave`] leaves only ops that are one intrinsic each, and [`to_intrinsics`] turns those
//! into stock calls. [`raise_intrinsics`] goes the other way. [`Wave`] builds the same code
//! directly, with no pass.

mod fold;
mod intrinsics;
mod lowering;
mod masks;
mod moves;
mod pass;
mod route;
mod shuffle;
mod simplify;
mod sources;
mod wave;
mod whole_wave;
mod words;

pub use intrinsics::{raise_intrinsics, to_intrinsics};
pub use lowering::Strategy;
pub use pass::{lower_wave, wave_patterns};
pub use wave::Wave;

/// The passes of this crate.
pub const PASSES: &[wavefold_pass::PassInfo] = &[simplify::PASS, pass::PASS];
