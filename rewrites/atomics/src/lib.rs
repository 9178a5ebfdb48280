//! Rewrites that combine the atomics of a wave.
