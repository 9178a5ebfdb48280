//! Lowerings that follow from the address-space rules of [`wavefold_target`].
//!
//! Each is a pass in [`PASSES`]. Most are also a set of patterns for those who run a driver themselves.

mod apertures;
mod arguments;
mod bits;
mod casts;
mod expand;
mod infer;
mod legalize;
mod spaces;

pub use casts::cast_patterns;
pub use expand::{expansion_patterns, masked_word, retry_loop};
pub use infer::inference_patterns;
pub use legalize::{legalization_patterns, unpacking_patterns};
use wavefold_pass::PassInfo;

/// The passes of this crate.
pub const PASSES: &[PassInfo] =
    &[infer::PASS, expand::PASS, legalize::PASS, casts::PASS, arguments::PASS];
