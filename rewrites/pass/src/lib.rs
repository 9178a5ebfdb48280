//! What a Wavefold pass is, and what it sees.
//!
//! A [`Pass`] has two steps. Its plan sees the module: symbols, who names whom, and module-level
//! ops. Its function step sees one function and may run on any thread. So the driver can plan
//! first, and then stream functions through the whole pipeline.

mod analyses;
mod facts;
mod options;
mod pass;
mod settings;

pub use analyses::Analyses;
pub use facts::{Denormals, Facts};
pub use options::{OptionInfo, Options};
pub use pass::{Analysis, Findings, FunctionScope, ModuleScope, Pass, PassInfo};
pub use settings::{Backend, FloatAtomics, Settings};
