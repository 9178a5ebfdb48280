//! Facts about AMD GPUs, as tables and pure functions.
