//! `canonicalize`, `cse` and `dce`, and the [`matchers`] in which the canonical rules are written.

mod canonicalize;
mod control;
pub mod matchers;
mod passes;
mod rules;

pub use canonicalize::canonicalize;
pub use passes::PASSES;
pub use rules::{canonical_patterns, patterns_from_facts};
