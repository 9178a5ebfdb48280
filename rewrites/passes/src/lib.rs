//! The pass table and pipelines.
