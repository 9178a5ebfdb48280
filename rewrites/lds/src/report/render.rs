//! The report of a whole run: LDS, and the remarks of every pass.

use super::document::{RemarkRow, Report};
use super::frames::LdsReport;
use super::html::Html;
use super::text::Text;

/// The `format_version` of JSON reports. It rises when a field is removed or changes its meaning.
pub const JSON_FORMAT_VERSION: u32 = 1;

/// A form that a report can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Tables for a terminal.
    Text,
    /// One object, which carries [`JSON_FORMAT_VERSION`].
    Json,
    /// One page that needs no other file, with a map of each kernel's LDS.
    Html,
}

/// Writes a report on `lds`, if the run laid any out, and on `remarks`.
pub fn render(format: Format, lds: Option<&LdsReport>, remarks: &[RemarkRow]) -> String {
    let report = Report {
        format_version: JSON_FORMAT_VERSION,
        kernels: lds.map(|lds| &lds.kernels[..]),
        remarks,
    };
    match format {
        Format::Text => Text(&report).to_string(),
        Format::Html => Html(&report).to_string(),
        Format::Json => {
            serde_json::to_string_pretty(&report).expect("plain data serializes") + "\n"
        }
    }
}
