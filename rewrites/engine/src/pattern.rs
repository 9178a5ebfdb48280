//! What a pattern is, and sets of them.

use std::{any::TypeId, borrow::Cow, cmp::Reverse, fmt};

use pliron::{
    context::{Context, Ptr},
    operation::Operation,
};
use rustc_hash::FxHashMap;
use wavefold_dialects::{Builder, Root, nested_ops_by_type, op_type};

/// Why a pattern left an op alone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Miss {
    /// The fact that stood in the way.
    pub reason: Cow<'static, str>,
    /// What the author could change.
    pub help: Option<Cow<'static, str>>,
}

impl Miss {
    /// A miss with no advice.
    pub fn new(reason: impl Into<Cow<'static, str>>) -> Self {
        Self { reason: reason.into(), help: None }
    }

    /// The op is not of the pattern's kind at all, which is worth no remark.
    pub fn unrelated() -> Self {
        Self::new("")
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

/// The root of a pattern that looks at every op, or at those that [`Pattern::op_types`] lists.
#[derive(Clone, Copy, Debug)]
pub struct AnyOp(pub Ptr<Operation>);

impl Root for AnyOp {
    fn of(_: &Context, op: Ptr<Operation>) -> Option<Self> {
        Some(Self(op))
    }

    fn op_types() -> Vec<TypeId> {
        Vec::new()
    }
}

/// One named rewrite.
pub trait Pattern {
    /// The name in remarks and traces.
    const NAME: &'static str;

    /// The op that the pattern starts from.
    type Root: Root;

    /// What `check` decided. It should hold no `Value`: earlier rewrites may replace operands.
    type Plan;

    /// Among the patterns for one op, the highest benefit is tried first.
    fn benefit(&self) -> u32 {
        1
    }

    /// The op types that the pattern is tried on. Empty means any.
    fn op_types(&self) -> Vec<TypeId> {
        Self::Root::op_types()
    }

    /// Decides whether and how to rewrite `root`.
    fn check(&self, ctx: &Context, root: Self::Root) -> Match<Self::Plan>;

    /// Carries out the plan. The builder stands just before `root` and has its location.
    fn rewrite(&self, b: &mut Builder, root: Self::Root, plan: Self::Plan);

    /// What the plan does, for the user's report. Without it, the firing is only traced.
    fn explain(&self, _ctx: &Context, _root: Self::Root, _plan: &Self::Plan) -> Option<Miss> {
        None
    }
}

/// A match that waits to be carried out.
pub(crate) struct Planned<'a> {
    pub pattern: &'static str,
    pub explanation: Option<Miss>,
    pub rewrite: Box<dyn FnOnce(&mut Builder) + 'a>,
}

pub(crate) trait ErasedPattern {
    fn name(&self) -> &'static str;
    fn rank(&self) -> u32;
    fn plan(&self, ctx: &Context, op: Ptr<Operation>) -> Match<Planned<'_>>;
}

impl<P: Pattern> ErasedPattern for P {
    fn name(&self) -> &'static str {
        P::NAME
    }

    fn rank(&self) -> u32 {
        self.benefit()
    }

    fn plan(&self, ctx: &Context, op: Ptr<Operation>) -> Match<Planned<'_>> {
        let root = P::Root::of(ctx, op).ok_or_else(Miss::unrelated)?;
        let plan = self.check(ctx, root)?;
        Ok(Planned {
            pattern: P::NAME,
            explanation: self.explain(ctx, root, &plan),
            rewrite: Box::new(move |b| self.rewrite(b, root, plan)),
        })
    }
}

/// Patterns, ready for a driver. Sets combine with [`PatternSet::and`].
#[derive(Default)]
pub struct PatternSet<'a> {
    patterns: Vec<(Box<dyn ErasedPattern + 'a>, Vec<TypeId>)>,
}

impl<'a> PatternSet<'a> {
    /// The empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one pattern.
    #[must_use]
    pub fn with(mut self, pattern: impl Pattern + 'a) -> Self {
        let op_types = pattern.op_types();
        self.patterns.push((Box::new(pattern), op_types));
        self
    }

    /// Adds all of another set.
    #[must_use]
    pub fn and(mut self, other: PatternSet<'a>) -> Self {
        self.patterns.extend(other.patterns);
        self
    }

    /// The patterns' names, in the order they were added.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.patterns.iter().map(|(pattern, _)| pattern.name())
    }

    pub(crate) fn index(&self) -> PatternIndex<'_> {
        let mut ranked: Vec<_> = self.patterns.iter().collect();
        ranked.sort_by_key(|(pattern, _)| Reverse(pattern.rank()));
        let mut index = PatternIndex::default();
        for (pattern, op_types) in ranked {
            if op_types.is_empty() {
                index.for_any.push(&**pattern);
                index.by_type.values_mut().for_each(|list| list.push(&**pattern));
            }
            for op_type in op_types {
                let list = index.by_type.entry(*op_type);
                list.or_insert_with(|| index.for_any.clone()).push(&**pattern);
            }
        }
        index
    }
}

/// The patterns for each op type, best first.
#[derive(Default)]
pub(crate) struct PatternIndex<'a> {
    by_type: FxHashMap<TypeId, Vec<&'a dyn ErasedPattern>>,
    for_any: Vec<&'a dyn ErasedPattern>,
}

/// The patterns that declined one op, with their reasons.
pub(crate) type Misses = Vec<(&'static str, Miss)>;

impl<'a> PatternIndex<'a> {
    fn for_type(&self, op_type: TypeId) -> &[&'a dyn ErasedPattern] {
        self.by_type.get(&op_type).unwrap_or(&self.for_any)
    }

    pub fn candidates(&self, ctx: &Context, op: Ptr<Operation>) -> &[&'a dyn ErasedPattern] {
        self.for_type(op_type(ctx, op))
    }

    /// The ops inside `root` that have candidates.
    pub fn roots(&self, ctx: &Context, root: Ptr<Operation>) -> Vec<Ptr<Operation>> {
        if self.by_type.is_empty() && self.for_any.is_empty() {
            return Vec::new();
        }
        nested_ops_by_type(ctx, root, &mut |op_type| !self.for_type(op_type).is_empty())
    }

    pub fn plan(&self, ctx: &Context, op: Ptr<Operation>) -> Result<Planned<'a>, Misses> {
        let mut misses = Vec::new();
        for pattern in self.candidates(ctx, op) {
            match pattern.plan(ctx, op) {
                Ok(planned) => return Ok(planned),
                Err(miss) if miss.is_unrelated() => {}
                Err(miss) => misses.push((pattern.name(), miss)),
            }
        }
        Err(misses)
    }
}
