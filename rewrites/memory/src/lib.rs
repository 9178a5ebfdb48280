//! Lowerings that follow from the address-space rules of [`wavefold_target`].

mod apertures;
mod expand;
mod pointers;

pub use expand::{masked_word, retry_loop};
use wavefold_stage::PassInfo;

/// The passes of this crate.
pub const PASSES: &[PassInfo] = &[expand::PASS];
