//! Packs LDS and combines atomics for AMD GPUs, as pliron rewrites.
