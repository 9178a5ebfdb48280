//! Lowerings that follow from the address-space rules.

/// The passes of this crate.
pub const PASSES: &[wavefold_stage::PassInfo] = &[];
