//! Planning and lowering of LDS variables.
//!
//! `pack-lds` finds what each kernel reaches, plans a frame for it, and says so in ops of the
//! `amdgpu` dialect. `lower-lds` turns those into LLVM's. `privatize-atomics` gathers global atomics
//! in LDS. [`layout()`] is the packer on its own, for
//! front ends that have no IR yet.

mod colors;
mod constants;
mod layout;
mod lower;
mod options;
mod pack;
mod plan;
mod privatize;
mod reach;
pub mod report;
mod survey;
mod symbols;
mod used_lists;

pub use layout::{Buffer, Layout, LayoutError, layout};
pub use report::LdsReport;

/// The passes of this crate.
pub const PASSES: &[wavefold_pass::PassInfo] = &[pack::INFO, lower::INFO, privatize::INFO];
