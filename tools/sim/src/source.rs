//! Where an op stands in the input, and in the user's own source.

use std::fmt;

use pliron::location::Location;
use wavefold_dialects::prelude::*;
use wavefold_dialects::{ATTR_KEY_DEBUG_LOCATION, Module};

/// A place in the user's source, from debug information. For code that was inlined from another
/// file, it is the call.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct SourceLine {
    /// The file's name, as the compiler was given it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl SourceLine {
    pub(crate) fn of(ctx: &Context, module: &Module, op: OpPtr) -> Option<Self> {
        let op = op.deref(ctx);
        let node = op.attributes.0.get(&ATTR_KEY_DEBUG_LOCATION)?;
        let (file, line, _) = module.metadata.user_position(node)?;
        Some(Self { file: file.to_string(), line })
    }
}

/// The line of the input that a location names.
pub(crate) fn input_line(location: &Location) -> Option<u32> {
    match location {
        Location::SrcPos { pos, .. } => pos.line.try_into().ok(),
        _ => None,
    }
}
