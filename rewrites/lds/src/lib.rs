//! Planning and lowering of LDS variables.
#![allow(dead_code, unused_imports)]

mod layout;
mod options;
mod plan;
mod reach;
pub mod report;

pub use layout::{Buffer, Layout, LayoutError, layout};
pub use options::{Budget, PackOptions, Strategy};
pub use report::LdsReport;

/// The passes of this crate.
pub const PASSES: &[wavefold_stage::PassInfo] = &[];
