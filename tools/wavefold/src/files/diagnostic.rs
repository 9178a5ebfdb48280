//! Errors and remarks, as `file:line:column: error: cause` above the source line.

use std::{fmt::Display, io::Write};

use pliron::location::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Error,
    Warning,
    Remark,
    Note,
}

impl Severity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
            Self::Note => "note",
        }
    }
}

/// A message that no longer needs its `Context`.
#[derive(Clone, Debug)]
pub(crate) struct Diagnostic {
    pub severity: Severity,
    /// The line and the column, from 1.
    pub position: Option<(u32, u32)>,
    pub message: String,
}

/// The first place in the input that a location names.
pub(crate) fn position_of(location: &Location) -> Option<(u32, u32)> {
    match location {
        Location::SrcPos { pos, .. } => {
            Some((pos.line.try_into().ok()?, pos.column.try_into().ok()?))
        }
        Location::Fused { locations, .. } => locations.iter().find_map(position_of),
        Location::Named { child_loc: inner, .. } | Location::CallSite { callee: inner, .. } => {
            position_of(inner)
        }
        Location::Unknown => None,
    }
}

impl From<pliron::result::Error> for Diagnostic {
    fn from(error: pliron::result::Error) -> Self {
        Self { position: position_of(&error.loc), ..Self::error(error.err) }
    }
}

impl From<wavefold_ll::ReadError> for Diagnostic {
    fn from(error: wavefold_ll::ReadError) -> Self {
        Self { position: Some((error.line, error.column)), ..Self::error(error.message) }
    }
}

impl Diagnostic {
    /// An error with no place.
    pub fn error(message: impl Display) -> Self {
        Self { severity: Severity::Error, position: None, message: message.to_string() }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message after the name of a tool or a file.
    pub fn render_bare(&self, origin: &str) -> String {
        format!("{origin}: {}: {}\n", self.severity.word(), self.message.trim_end())
    }
}

/// Writes to standard error, which may be closed.
pub(crate) fn tell(text: &str) {
    let _ = std::io::stderr().write_all(text.as_bytes());
}
