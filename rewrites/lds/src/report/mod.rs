//! What each kernel's LDS holds and why, as plain data and as text, JSON or HTML.

#[cfg(feature = "report")]
mod document;
mod frames;
#[cfg(feature = "report")]
mod html;
#[cfg(feature = "report")]
mod render;
#[cfg(all(test, feature = "report"))]
mod tests;
#[cfg(feature = "report")]
mod text;

#[cfg(feature = "report")]
pub use document::{Outcome, RemarkRow};
pub(crate) use frames::reason;
pub use frames::{Addressing, BarrierReport, CallPath, KernelReport, LdsReport, VariableReport};
#[cfg(feature = "report")]
pub use render::{Format, JSON_FORMAT_VERSION, render};
