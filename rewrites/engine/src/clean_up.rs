//! Folding, sharing and erasing, for any op that says what it does.

pub(crate) mod constants;
pub(crate) mod cse;
pub(crate) mod dce;
mod equal;
pub(crate) mod fold;
pub(crate) mod uses;
