//! Why a pattern declines.

use std::{borrow::Cow, fmt};

use pliron::{location::Location, result::Error};

/// Why a pattern left an op alone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Miss {
    /// The fact that stood in the way.
    pub reason: Cow<'static, str>,
    /// What the author could change.
    pub help: Option<Cow<'static, str>>,
    /// Where a conversion fails because of it. An unknown place stands for the op's.
    pub(crate) failure: Option<Box<Location>>,
}

impl Miss {
    /// A miss with no advice.
    pub fn new(reason: impl Into<Cow<'static, str>>) -> Self {
        Self { reason: reason.into(), help: None, failure: None }
    }

    /// The op is not of the pattern's kind at all, which is worth no remark.
    pub fn unrelated() -> Self {
        Self::new("")
    }

    /// An error at the op: [`convert`](crate::convert) tries no other pattern, and fails with it.
    /// To the other drivers it is a miss. `?` makes one of a pliron error, and keeps its location.
    pub fn error(reason: impl Into<Cow<'static, str>>) -> Self {
        Self { failure: Some(Box::new(Location::Unknown)), ..Self::new(reason) }
    }

    /// Adds what the author could change.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<Cow<'static, str>>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn is_unrelated(&self) -> bool {
        self.reason.is_empty()
    }
}

impl From<&'static str> for Miss {
    fn from(reason: &'static str) -> Self {
        Self::new(reason)
    }
}

impl From<String> for Miss {
    fn from(reason: String) -> Self {
        Self::new(reason)
    }
}

impl From<Error> for Miss {
    fn from(error: Error) -> Self {
        Self { failure: Some(Box::new(error.loc)), ..Self::new(error.err.to_string()) }
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

/// A pattern's decision: a plan, or the reason for having none.
pub type Match<T> = Result<T, Miss>;

/// Declines unless the condition holds: `require!(condition, "reason", "help")`.
///
/// The help is optional. Without a reason, the op counts as [unrelated](Miss::unrelated).
#[macro_export]
macro_rules! require {
    ($condition:expr $(,)?) => {
        $crate::require!($condition, "")
    };
    ($condition:expr, $reason:expr $(, $help:expr)? $(,)?) => {
        match $condition {
            true => {}
            false => return Err($crate::Miss::new($reason)$(.with_help($help))?),
        }
    };
}
