//! The public API of the target table.

mod chips;
mod queries;
