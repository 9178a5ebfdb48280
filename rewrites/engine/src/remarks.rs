//! What the drivers and passes did, and why they did no more.

use std::borrow::Cow;

use pliron::{context::Context, location::Location};
use wavefold_dialects::OpPtr;

use crate::{
    limit::Limit,
    miss::Miss,
    remark::{Outcome, Remark},
};

/// The remarks of a run, in the order they were made. Every firing passes through here, so it also
/// holds the run's [`Limit`].
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    list: Vec<Remark>,
    tracing: bool,
    limit: Option<Limit>,
}

impl Remarks {
    /// Records misses, notes and the firings that explain themselves.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also records every other firing.
    pub fn tracing() -> Self {
        Self { tracing: true, ..Self::default() }
    }

    /// Stops rewrites at a limit, if one is given.
    #[must_use]
    pub fn with_limit(self, limit: impl Into<Option<Limit>>) -> Self {
        Self { limit: limit.into(), ..self }
    }

    /// Records a remark on `op`.
    pub fn add(
        &mut self,
        ctx: &Context,
        op: OpPtr,
        outcome: Outcome,
        source: &'static str,
        text: Miss,
    ) {
        self.list.push(Remark::on(ctx, op, outcome, source, text));
    }

    /// Says why `source` left `op` alone, unless it is [unrelated](Miss::unrelated).
    pub fn missed(&mut self, ctx: &Context, op: OpPtr, source: &'static str, why: impl Into<Miss>) {
        let why = why.into();
        if !why.is_unrelated() {
            self.add(ctx, op, Outcome::Missed, source, why);
        }
    }

    /// Says what `source` does to `op`, where the limit has no say.
    pub fn applied(
        &mut self,
        ctx: &Context,
        op: OpPtr,
        source: &'static str,
        what: impl Into<Miss>,
    ) {
        self.add(ctx, op, Outcome::Applied, source, what.into());
    }

    /// Whether a pass that plans by itself may rewrite `op` now. A yes counts as a firing, and is traced.
    #[must_use]
    pub fn may_fire(&mut self, ctx: &Context, op: OpPtr, source: &'static str) -> bool {
        self.fire(ctx, op, source, None, false)
    }

    /// As [`Remarks::may_fire`], and a yes also says what is done.
    #[must_use]
    pub fn may_apply(
        &mut self,
        ctx: &Context,
        op: OpPtr,
        source: &'static str,
        what: impl Into<Miss>,
    ) -> bool {
        self.fire(ctx, op, source, Some(what.into()), false)
    }

    /// Records a note that belongs to no op.
    pub fn note(
        &mut self,
        location: Location,
        source: &'static str,
        message: impl Into<Cow<'static, str>>,
    ) {
        self.list.push(Remark {
            outcome: Outcome::Note,
            source,
            location,
            debug_location: None,
            subject: String::new(),
            message: message.into(),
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

    pub(crate) fn fire(
        &mut self,
        ctx: &Context,
        op: OpPtr,
        source: &'static str,
        explanation: Option<Miss>,
        is_required: bool,
    ) -> bool {
        let remark = || match explanation.clone() {
            Some(text) => Remark::on(ctx, op, Outcome::Applied, source, text),
            None => Remark::on(ctx, op, Outcome::Traced, source, Miss::new("fired")),
        };
        let may = is_required || self.limit.as_ref().is_none_or(|limit| limit.admits(remark));
        if may && (self.tracing || explanation.is_some()) {
            self.list.push(remark());
        }
        may
    }
}

/// Takes the notes of a writer, each as the arguments of [`Remarks::note`].
impl Extend<(Location, &'static str, String)> for Remarks {
    fn extend<I: IntoIterator<Item = (Location, &'static str, String)>>(&mut self, notes: I) {
        notes.into_iter().for_each(|(location, source, text)| self.note(location, source, text));
    }
}

impl Extend<Remark> for Remarks {
    fn extend<I: IntoIterator<Item = Remark>>(&mut self, remarks: I) {
        self.list.extend(remarks);
    }
}
