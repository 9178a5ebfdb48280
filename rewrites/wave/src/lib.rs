//! Lowers the portable wave operations of the `gpu` dialect to what AMD's chips do.
//!
//! [`lower_wave`] leaves only ops that are one intrinsic each, and [`to_intrinsics`] turns those
//! into stock calls. [`raise_intrinsics`] goes the other way. [`Wave`] builds the same code
//! directly, with no pass.

mod exchange;
mod fold;
mod intrinsics;
mod masks;
mod pass;
mod shuffle;
mod wave;
mod words;

use wavefold_analysis::Uniformity;
use wavefold_dialects::prelude::*;

pub use intrinsics::{raise_intrinsics, to_intrinsics};
pub use pass::{PASSES, Strategy, lower_wave, wave_patterns};
pub use wave::Wave;

/// Without an analysis, only constants are known to be uniform.
fn is_uniform(ctx: &Context, uniformity: Option<&Uniformity>, value: Value, user: OpPtr) -> bool {
    match uniformity {
        Some(uniformity) => uniformity.is_uniform_at(ctx, value, user),
        None => Constant::of(ctx, value).is_some(),
    }
}
