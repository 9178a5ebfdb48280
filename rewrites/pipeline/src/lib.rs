//! The pass table and pipelines, with the passes that open and close every pipeline.

mod convert;
mod declare;
mod execution;
mod opt;
mod pipeline;
mod raise;
mod stamp;
mod table;

pub use convert::convert_patterns;
pub use execution::{Execution, Log, Logged};
pub use opt::OptFlags;
pub use pipeline::{Exit, Pipeline, PipelineError};
pub use raise::raise_patterns;
pub use table::PassTable;
