//! Runs a program: workgroups of waves, and the order in which they take turns.

mod access;
mod compute;
mod control;
mod frame;
mod guest;
mod matrix;
mod place;
mod registers;
mod schedule;
mod stack;
mod state;
mod synchronize;
mod wave_ops;

pub(crate) use schedule::run;
pub use state::Races;
pub(crate) use state::{Device, Setup};
