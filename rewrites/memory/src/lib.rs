//! Lowerings that follow from the address-space rules.
