//! Analyses of one function: its [`Cycles`], and the [`Uniformity`] of its values across a wave.
//! The [`CallGraph`] is that of a module.

mod call_graph;
mod cycles;
mod denials;
mod integers;
mod parameters;
mod pointers;
mod print;
mod uniformity;

pub use call_graph::{CallGraph, is_used_list};
pub use cycles::{CycleId, Cycles};
pub use denials::{StaleDenials, remove_denial, remove_denial_with_callers};
pub use integers::{Integers, Known};
pub use pointers::{Derivation, Memory, Object, Origin, Place, Pointers, Term, bases};
pub use print::PASSES;
pub use uniformity::{Uniformity, are_plainly_divergent};
