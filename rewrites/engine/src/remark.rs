//! One line of a report.

use std::{borrow::Cow, fmt};

use pliron::{attribute::AttrObj, context::Context, location::Location, operation::Operation};
use wavefold_dialects::{ATTR_KEY_DEBUG_LOCATION, OpPtr};

use crate::miss::Miss;

/// The kind of a [`Remark`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// A pattern fired and explained itself.
    Applied,
    /// A pattern fired. Only recorded by [`Remarks::tracing`](crate::Remarks::tracing).
    Traced,
    /// A pattern declined.
    Missed,
    /// Something the user should know, such as a fact that the output cannot hold.
    Note,
}

/// One line of a report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Remark {
    /// What happened.
    pub outcome: Outcome,
    /// The pattern or pass that speaks.
    pub source: &'static str,
    /// Where the op came from.
    pub location: Location,
    /// The op's [`ATTR_KEY_DEBUG_LOCATION`].
    pub debug_location: Option<AttrObj>,
    /// The op's name, or empty.
    pub subject: String,
    /// What was done, or why nothing was.
    pub message: Cow<'static, str>,
    /// What the author could change.
    pub help: Option<Cow<'static, str>>,
}

impl Remark {
    pub(crate) fn on(
        ctx: &Context,
        op: OpPtr,
        outcome: Outcome,
        source: &'static str,
        text: Miss,
    ) -> Self {
        Self {
            outcome,
            source,
            location: op.deref(ctx).loc().clone(),
            debug_location: op.deref(ctx).attributes.0.get(&ATTR_KEY_DEBUG_LOCATION).cloned(),
            subject: Operation::get_opid(op, ctx).to_string(),
            message: text.reason,
            help: text.help,
        }
    }
}

/// ``7:3: fold left `toy.sum`: the sum overflows; use smaller numbers``. Only a `Context` knows the file.
impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Location::SrcPos { pos, .. } = &self.location {
            write!(f, "{}:{}: ", pos.line, pos.column)?;
        }
        f.write_str(self.source)?;
        if !self.subject.is_empty() {
            let verb = match self.outcome {
                Outcome::Applied | Outcome::Traced => "rewrote",
                Outcome::Missed => "left",
                Outcome::Note => "on",
            };
            write!(f, " {verb} `{}`", self.subject)?;
        }
        if self.outcome != Outcome::Traced {
            write!(f, ": {}", self.message)?;
        }
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}
