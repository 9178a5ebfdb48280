//! Rewrites that make a wave issue fewer atomics.
//!
//! | Pass | Patterns | What it does |
//! |---|---|---|
//! | `raise-retry-loops` | [`retry_loop_patterns`] | a compare-and-swap loop becomes one atomic |
//! | `accumulate-atomics` | [`accumulation_patterns`] | a loop's atomics become one, after it |
//! | `aggregate-atomics` | [`aggregation_patterns`] | a wave's atomics on one address become one |
//!
//! Each set is made for one [`Subject`], whose body it analyses at once, so only
//! [`apply_once`](wavefold_rewrite::apply_once) takes it. The sets expect the `raise` pass to have
//! run, and leave `gpu` ops for `lower-wave` or SPIR-V.

mod accumulate;
mod aggregate;
mod edit;
mod flow;
mod hide;
mod lanes;
mod one_lane;
mod passes;
mod retry;
mod subject;
mod update;

pub use accumulate::accumulation_patterns;
pub use aggregate::aggregation_patterns;
pub use passes::PASSES;
pub use retry::retry_loop_patterns;
pub use subject::{Options, Subject};
