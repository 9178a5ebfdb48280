//! Lowerings that follow from the address-space rules of [`wavefold_target`].

mod apertures;
mod arguments;
mod casts;
mod expand;
mod infer;
mod legalize;
mod pointers;

pub use expand::{masked_word, retry_loop};
use wavefold_stage::PassInfo;

/// The passes of this crate.
pub const PASSES: &[PassInfo] =
    &[infer::PASS, expand::PASS, legalize::PASS, casts::PASS, arguments::PASS];
