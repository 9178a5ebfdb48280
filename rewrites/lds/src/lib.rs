//! Planning and lowering of LDS variables.
