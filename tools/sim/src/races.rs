//! Finds the accesses of different waves that nothing orders, whatever the schedule of this run.
//!
//! [`order`] follows happens-before with vector clocks. [`shadow`] remembers a few accesses for
//! each word of memory, and asks whether they happened before the next one.

mod clock;
mod order;
mod shadow;

pub(crate) use order::{Cell, GroupOrder, Published, Reach, Synchronization, WaveOrder};
pub(crate) use shadow::{Accesses, Kind, Race, Shadow, Touch};
