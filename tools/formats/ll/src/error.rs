//! Faults in the text, and where they are.

use pliron::{
    combine::stream::position::SourcePosition,
    location::{Location, Source},
};

/// A fault in LLVM IR text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}:{column}: {message}")]
pub struct ReadError {
    /// Counts from 1.
    pub line: u32,
    /// Counts bytes, from 1.
    pub column: u32,
    /// The cause.
    pub message: String,
}

/// The box keeps results small on the path that does not fail.
pub(crate) type Parsed<T> = Result<T, Box<ReadError>>;

/// A place in the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub line: u32,
    pub column: u32,
}

impl Position {
    /// The place of a byte.
    pub fn of(bytes: &[u8], offset: usize) -> Self {
        let before = &bytes[..offset];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        Self {
            line: 1 + memchr::memchr_iter(b'\n', before).count() as u32,
            column: (offset - line_start + 1) as u32,
        }
    }

    /// The inverse of [`Position::location`].
    pub fn at(location: &Location) -> Self {
        match location {
            Location::SrcPos { pos, .. } => {
                Self { line: pos.line as u32, column: pos.column as u32 }
            }
            _ => Self::default(),
        }
    }

    #[cold]
    pub fn error(self, message: impl Into<String>) -> Box<ReadError> {
        Box::new(ReadError { line: self.line, column: self.column, message: message.into() })
    }

    pub fn location(self, src: Source) -> Location {
        let pos = SourcePosition { line: self.line as i32, column: self.column as i32 };
        Location::SrcPos { src, pos }
    }
}

impl ReadError {
    pub(crate) fn in_file(self, file: Source) -> pliron::result::Error {
        let position = Position { line: self.line, column: self.column };
        pliron::input_error!(position.location(file), "{}", self.message)
    }
}

/// Returns an error at a [`Position`].
macro_rules! fail {
    ($position:expr, $($message:tt)+) => {
        return Err($position.error(format!($($message)+)))
    };
}

/// Returns an error at a [`Position`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $position:expr, $($message:tt)+) => {
        if !$condition {
            fail!($position, $($message)+);
        }
    };
}
