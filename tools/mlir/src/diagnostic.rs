//! Errors and remarks, at MLIR's locations.

use std::fmt;

use melior::ir::Location;
use wavefold_rewrite::Outcome;

/// Why a module could not be lowered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Error<'c> {
    /// The op at fault.
    pub location: Location<'c>,
    /// The cause.
    pub message: String,
}

impl<'c> Error<'c> {
    pub(crate) fn new(location: Location<'c>, message: impl Into<String>) -> Self {
        Self { location, message: message.into() }
    }
}

impl fmt::Display for Error<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: error: {}", position(self.location), self.message)
    }
}

impl std::error::Error for Error<'_> {}

/// What a pass did or declined to do, or a fact that did not survive the trip.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remark<'c> {
    /// Which of those it is.
    pub outcome: Outcome,
    /// The op that it is about.
    pub location: Location<'c>,
    /// The text.
    pub message: String,
}

impl fmt::Display for Remark<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = match self.outcome {
            Outcome::Note => "note",
            Outcome::Missed => "missed",
            _ => "applied",
        };
        write!(f, "{}: {label}: {}", position(self.location), self.message)
    }
}

/// `file:line:column` of the innermost place that a location names, or else MLIR's own spelling.
pub fn position(location: Location) -> String {
    let mut inner = location;
    loop {
        inner = if inner.is_name() {
            inner.name_child_location()
        } else if inner.is_call_site() {
            inner.call_site_callee()
        } else if inner.is_fused() && inner.fused_num_locations() > 0 {
            inner.fused_location(0)
        } else if inner.is_file_line_col_range() {
            let file = inner.file_line_col_range_filename();
            let (line, column) =
                (inner.file_line_col_range_start_line(), inner.file_line_col_range_start_column());
            return format!("{}:{line}:{column}", file.as_string_ref().as_str().unwrap_or("?"));
        } else {
            return location.to_string();
        };
    }
}
