//! Sets of patterns.

use std::marker::PhantomData;

use crate::rule::Rule;

/// The kind of a set whose checks read only the IR, so that any driver takes it.
pub enum AnyDriver {}

/// The kind of a set whose checks read an analysis, which its own rewrites outdate. Only
/// [`apply_once`](crate::apply_once) takes it.
///
/// ```compile_fail
/// # use wavefold_rewrite::*;
/// fn outdate(ctx: &mut pliron::context::Context, root: wavefold_dialects::OpPtr) {
///     apply_greedily(ctx, root, &PatternSet::new().one_sweep(), &mut Remarks::new());
/// }
/// ```
pub enum OneSweep {}

/// Which drivers take a set: [`AnyDriver`] or [`OneSweep`].
pub trait SetKind {
    /// The kind of this set joined with one of kind `Other`.
    type And<Other: SetKind>: SetKind;
}

impl SetKind for AnyDriver {
    type And<Other: SetKind> = Other;
}

impl SetKind for OneSweep {
    type And<Other: SetKind> = Self;
}

/// Where [`apply_greedily`](crate::apply_greedily) folds ops, shares constants and erases what died.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CleanUp {
    /// Nowhere.
    Never,
    /// Among the ops that a rewrite made, or whose operands or users it changed. The default.
    AroundRewrites,
    /// At every op, as MLIR's driver does.
    Everywhere,
}

/// Patterns and short rules, ready for a driver. Sets combine with [`PatternSet::and`].
pub struct PatternSet<'a, Kind = AnyDriver> {
    pub(crate) rules: Vec<Rule<'a>>,
    pub(crate) clean_up: Option<CleanUp>,
    kind: PhantomData<Kind>,
}

impl<Kind> Clone for PatternSet<'_, Kind> {
    fn clone(&self) -> Self {
        Self { rules: self.rules.clone(), ..*self }
    }
}

impl Default for PatternSet<'_> {
    fn default() -> Self {
        Self { rules: Vec::new(), clean_up: None, kind: PhantomData }
    }
}

impl<'a> FromIterator<Rule<'a>> for PatternSet<'a> {
    fn from_iter<I: IntoIterator<Item = Rule<'a>>>(rules: I) -> Self {
        Self { rules: rules.into_iter().collect(), ..Self::default() }
    }
}

impl<'a, const N: usize> From<[Rule<'a>; N]> for PatternSet<'a> {
    fn from(rules: [Rule<'a>; N]) -> Self {
        rules.into_iter().collect()
    }
}

impl<'a> PatternSet<'a> {
    /// The empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says that the checks read an analysis, so that no driver can outdate it.
    pub fn one_sweep(self) -> PatternSet<'a, OneSweep> {
        PatternSet { rules: self.rules, clean_up: None, kind: PhantomData }
    }

    /// Chooses where the greedy driver cleans up. Of two joined sets, the first that chose wins.
    #[must_use]
    pub fn clean_up(self, clean_up: CleanUp) -> Self {
        Self { clean_up: Some(clean_up), ..self }
    }
}

impl<'a, Kind: SetKind> PatternSet<'a, Kind> {
    /// Adds one [`Pattern`](crate::Pattern) or short [`rule`](crate::rule).
    #[must_use]
    pub fn with(mut self, pattern: impl Into<Rule<'a>>) -> Self {
        self.rules.push(pattern.into());
        self
    }

    /// Adds all of another set.
    #[must_use]
    pub fn and<Other: SetKind>(
        mut self,
        other: PatternSet<'a, Other>,
    ) -> PatternSet<'a, Kind::And<Other>> {
        self.rules.extend(other.rules);
        let clean_up = self.clean_up.or(other.clean_up);
        PatternSet { rules: self.rules, clean_up, kind: PhantomData }
    }

    /// Says that the output is wrong or cannot be written unless the patterns so far fire wherever
    /// they match. A [`Limit`](crate::Limit) neither counts nor stops them.
    #[must_use]
    pub fn required(mut self) -> Self {
        self.rules.iter_mut().for_each(|rule| rule.is_required = true);
        self
    }

    /// Says that the patterns so far miss too often for each miss to be worth a remark.
    #[must_use]
    pub fn quiet(mut self) -> Self {
        self.rules.iter_mut().for_each(|rule| rule.is_quiet = true);
        self
    }

    /// The members, in the order they were added.
    pub fn rules(&self) -> &[Rule<'a>] {
        &self.rules
    }

    /// Their names.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.rules.iter().map(Rule::name)
    }
}
