//! Seeded random kernels that are free of undefined behaviour, for testing Wavefold.

mod emit;
mod kernel;
mod shrink;
mod trial;

pub use emit::Source;
pub use kernel::{Kernel, Profile};
pub use trial::{Failure, Trial};
