//! Runs each wave operation in the simulator, before and after lowering, against a scalar reference.

mod choices;
mod direct;
mod folds;
mod kernel;
mod masks;
mod moves;
mod reference;
mod round_trip;
