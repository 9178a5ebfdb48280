//! Seeded random kernels that are free of undefined behaviour, for testing Wavefold.

mod emit;
mod failure;
mod kernel;
mod llvm;
mod onward;
mod trial;

pub use emit::Source;
pub use failure::Failure;
pub use kernel::{Kernel, Profile};
pub use trial::{Passed, Trial};
