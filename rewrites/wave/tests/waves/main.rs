//! Runs each wave operation in the simulator, before and after lowering, against a scalar reference.

mod choices;
mod direct;
mod folds;
mod full;
mod hip;
mod kernel;
mod masks;
mod moves;
mod permutes;
mod reference;
mod regions;
mod round_trip;
