//! Turns a kernel, and whatever it can reach, from IR into a program.
//!
//! What the simulator does not know becomes an instruction that faults, so it matters only if a
//! lane gets there.

mod access;
mod calls;
mod elementwise;
mod emitter;
mod environment;
mod forms;
mod free_ops;
mod function;
mod gpu;
mod harmless_loads;
mod intrinsics;
mod lds;
mod math;
mod ops;
mod regions;
mod symbols;
mod translator;
mod types;
mod wave;
mod wave_size;
mod whole_wave;

pub(crate) use lds::LdsLayout;
pub(crate) use translator::{Request, UniformUses, translate};
pub(crate) use types::{parameters, shape_of};
