//! Seeded random kernels for testing Wavefold.
