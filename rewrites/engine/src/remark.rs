//! What the drivers did, and why they did no more.

use std::borrow::Cow;

use pliron::{
    attribute::AttrObj,
    context::{Context, Ptr},
    location::Location,
    operation::Operation,
};

use crate::{
    ATTR_KEY_DEBUG_LOCATION, Miss,
    pattern::{Misses, Planned},
};

/// The kind of a [`Remark`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// A pattern fired and explained itself.
    Applied,
    /// A pattern fired. Only recorded by [`Remarks::tracing`].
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

/// The remarks of a run, in the order they were made.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    list: Vec<Remark>,
    tracing: bool,
}

impl Remarks {
    /// Records misses, notes and the firings that explain themselves.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also records every other firing.
    pub fn tracing() -> Self {
        Self { list: Vec::new(), tracing: true }
    }

    /// Records a remark on `op`.
    pub fn add(
        &mut self,
        ctx: &Context,
        op: Ptr<Operation>,
        outcome: Outcome,
        source: &'static str,
        text: Miss,
    ) {
        let subject = Operation::get_opid(op, ctx).to_string();
        let location = op.deref(ctx).loc().clone();
        let debug_location = op.deref(ctx).attributes.0.get(&ATTR_KEY_DEBUG_LOCATION).cloned();
        let (message, help) = (text.reason, text.help);
        self.list.push(Remark {
            outcome,
            source,
            location,
            debug_location,
            subject,
            message,
            help,
        });
    }

    /// Records a note that belongs to no op.
    pub fn note(
        &mut self,
        location: Location,
        source: &'static str,
        message: impl Into<Cow<'static, str>>,
    ) {
        let (outcome, subject, message) = (Outcome::Note, String::new(), message.into());
        self.list.push(Remark {
            outcome,
            source,
            location,
            debug_location: None,
            subject,
            message,
            help: None,
        });
    }

    /// The remarks so far.
    pub fn iter(&self) -> std::slice::Iter<'_, Remark> {
        self.list.iter()
    }

    /// Removes and returns the remarks so far.
    pub fn take(&mut self) -> Vec<Remark> {
        std::mem::take(&mut self.list)
    }

    pub(crate) fn fired(&mut self, ctx: &Context, op: Ptr<Operation>, planned: &mut Planned) {
        match planned.explanation.take() {
            Some(text) => self.add(ctx, op, Outcome::Applied, planned.pattern, text),
            None if self.tracing => {
                self.add(ctx, op, Outcome::Traced, planned.pattern, Miss::new("fired"));
            }
            None => {}
        }
    }

    pub(crate) fn missed(&mut self, ctx: &Context, op: Ptr<Operation>, misses: Misses) {
        for (pattern, miss) in misses {
            self.add(ctx, op, Outcome::Missed, pattern, miss);
        }
    }
}
