//! Analyses of one function: its [`Cycles`], and the [`Uniformity`] of its values across a wave.
//! The [`CallGraph`] is that of a module.

mod active_lanes;
mod call_graph;
mod cycles;
mod denials;
mod integers;
mod lane_values;
mod parameters;
mod pointers;
mod print;
mod uniformity;
mod used_lanes;

pub use active_lanes::ActiveLanes;
pub use call_graph::{CallGraph, is_used_list};
pub use cycles::{CycleId, Cycles};
pub use denials::{StaleDenials, remove_denial, remove_denial_with_callers};
pub use integers::{Integers, Known};
pub use lane_values::{LaneValues, Numbering};
pub use pointers::{
    Derivation, MOST_HOST_PARAMETERS, Memory, Object, Origin, Place, Pointers, Term, bases,
};
pub use print::PASSES;
pub use uniformity::{Shortcut, Uniformity};
pub use used_lanes::{Reads, UsedLanes};
