//! Packs LDS and combines atomics for AMD GPUs, as pliron rewrites.

#[cfg(feature = "driver")]
mod check;
#[cfg(feature = "driver")]
mod driver;
#[cfg(feature = "driver")]
mod run;

#[cfg(feature = "driver")]
pub use {driver::Driver, run::simulator_main};
