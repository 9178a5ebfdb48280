//! A simulator of AMD GPU waves, which runs a kernel at any stage of its lowering.
//!
//! A [`Launch`] names a kernel and gives its grid and arguments. Running it gives an [`Outcome`],
//! or the [`Fault`] of the first lane that did something undefined: the simulator never guesses a
//! value. It shares no arithmetic with the passes that it checks.
//!
//! ```
//! use wavefold_dialects::{Module, prelude::Context};
//! use wavefold_sim::{Error, Launch};
//!
//! fn count(ctx: &Context, module: &Module, samples: &[u8]) -> Result<Vec<u32>, Error> {
//!     let outcome = Launch::new("histogram")
//!         .groups([samples.len().div_ceil(256) as u32, 1, 1])
//!         .group_size([256, 1, 1])
//!         .arg(samples)
//!         .arg(samples.len() as u32)
//!         .arg(vec![0u32; 256])
//!         .run(ctx, module)?;
//!     println!("{} atomics", outcome.counters().atomic_lane_ops);
//!     Ok(outcome.buffer(2).expect("the third argument is a buffer").to_vec())
//! }
//! ```
//!
//! The ops of other dialects run through [`SimulatedOp`].

mod abi;
mod argument;
mod arithmetic;
mod banks;
mod bytes;
mod comparison;
mod costs;
mod fault;
mod fingerprint;
mod foreign;
mod image;
mod incident;
mod lanes;
mod launch;
mod machine;
mod made_up;
mod memory;
mod origins;
mod outcome;
mod paged;
mod parameters;
mod pointers;
mod prepare;
mod profile;
mod program;
mod races;
mod results;
mod shape;
mod source;
mod spec;
mod translate;
mod writes;

pub use argument::{Argument, Buffer, Element, Number, Scalar};
pub use banks::BankConflict;
pub use comparison::{Difference, Floats};
pub use costs::Counters;
pub use fault::{Error, Fault, FaultKind, Related};
pub use foreign::{Semantics, SimulatedOp, Wave};
pub use launch::Launch;
pub use machine::Races;
pub use made_up::MadeUp;
pub use outcome::{Outcome, Output};
pub use profile::Line;
pub use source::SourceLine;
pub use spec::SpecError;
