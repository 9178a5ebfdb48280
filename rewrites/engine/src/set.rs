//! Sets of patterns, and the index that a driver makes of one.

use std::{any::TypeId, cmp::Reverse, marker::PhantomData};

use pliron::{context::Context, irbuild::rewriter::Rewriter};
use rustc_hash::FxHashMap;
use wavefold_dialects::{Builder, OpPtr, Root, nested_ops_by_type, op_type};

use crate::{
    miss::{Match, Miss},
    pattern::Pattern,
    remarks::Remarks,
};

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

/// A match that waits to be carried out.
pub(crate) struct Planned<'a> {
    pub pattern: &'static str,
    pub is_required: bool,
    explanation: Option<Miss>,
    rewrite: Rewrite<'a>,
}

type Rewrite<'a> = Box<dyn FnOnce(&mut Builder, &mut Remarks) + 'a>;

impl Planned<'_> {
    /// Carries the match out, unless the limit is reached.
    pub fn fire(
        self,
        ctx: &mut Context,
        op: OpPtr,
        rewriter: &mut dyn Rewriter,
        remarks: &mut Remarks,
    ) -> bool {
        let may = remarks.fire(ctx, op, self.pattern, self.explanation, self.is_required);
        if may {
            (self.rewrite)(&mut Builder::before(ctx, rewriter, op), remarks);
        }
        may
    }
}

trait ErasedPattern {
    fn plan(&self, ctx: &Context, op: OpPtr) -> Match<Planned<'_>>;
}

impl<P: Pattern> ErasedPattern for P {
    fn plan(&self, ctx: &Context, op: OpPtr) -> Match<Planned<'_>> {
        let root = P::Root::of(ctx, op).ok_or_else(Miss::unrelated)?;
        let plan = self.check(ctx, root)?;
        Ok(Planned {
            pattern: P::NAME,
            is_required: false,
            explanation: self.explain(ctx, root, &plan),
            rewrite: Box::new(move |b, remarks| {
                self.remark(b.ctx, root, &plan, remarks);
                self.rewrite(b, root, plan);
            }),
        })
    }
}

struct Entry<'a> {
    name: &'static str,
    benefit: u32,
    op_types: Vec<TypeId>,
    is_required: bool,
    pattern: Box<dyn ErasedPattern + 'a>,
}

/// Patterns, ready for a driver. Sets combine with [`PatternSet::and`].
pub struct PatternSet<'a, Kind = AnyDriver> {
    entries: Vec<Entry<'a>>,
    kind: PhantomData<Kind>,
}

impl Default for PatternSet<'_> {
    fn default() -> Self {
        Self::of(Vec::new())
    }
}

impl<'a> PatternSet<'a> {
    /// The empty set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says that the checks read an analysis, so that no driver can outdate it.
    pub fn one_sweep(self) -> PatternSet<'a, OneSweep> {
        PatternSet::of(self.entries)
    }
}

impl<'a, Kind: SetKind> PatternSet<'a, Kind> {
    fn of(entries: Vec<Entry<'a>>) -> Self {
        Self { entries, kind: PhantomData }
    }

    /// Adds one pattern.
    #[must_use]
    pub fn with<P: Pattern + 'a>(mut self, pattern: P) -> Self {
        self.entries.push(Entry {
            name: P::NAME,
            benefit: pattern.benefit(),
            op_types: pattern.op_types(),
            is_required: false,
            pattern: Box::new(pattern),
        });
        self
    }

    /// Adds all of another set.
    #[must_use]
    pub fn and<Other: SetKind>(
        mut self,
        other: PatternSet<'a, Other>,
    ) -> PatternSet<'a, Kind::And<Other>> {
        self.entries.extend(other.entries);
        PatternSet::of(self.entries)
    }

    /// Says that the output is wrong or cannot be written unless the patterns so far fire wherever
    /// they match. A [`Limit`](crate::Limit) neither counts nor stops them.
    #[must_use]
    pub fn required(mut self) -> Self {
        self.entries.iter_mut().for_each(|entry| entry.is_required = true);
        self
    }

    /// The patterns' names, in the order they were added.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.entries.iter().map(|entry| entry.name)
    }

    pub(crate) fn index(&self) -> PatternIndex<'_> {
        let mut ranked: Vec<_> = self.entries.iter().collect();
        ranked.sort_by_key(|entry| Reverse(entry.benefit));
        let mut index = PatternIndex::default();
        for entry in ranked {
            if entry.op_types.is_empty() {
                index.for_any.push(entry);
                index.by_type.values_mut().for_each(|list| list.push(entry));
            }
            for op_type in &entry.op_types {
                index.by_type.entry(*op_type).or_insert_with(|| index.for_any.clone()).push(entry);
            }
        }
        index
    }
}

/// The patterns for each op type, best first.
#[derive(Default)]
pub(crate) struct PatternIndex<'a> {
    by_type: FxHashMap<TypeId, Vec<&'a Entry<'a>>>,
    for_any: Vec<&'a Entry<'a>>,
}

/// The patterns that declined one op, with their reasons.
pub(crate) type Misses = Vec<(&'static str, Miss)>;

pub(crate) fn report(ctx: &Context, op: OpPtr, misses: Misses, remarks: &mut Remarks) {
    misses.into_iter().for_each(|(pattern, miss)| remarks.missed(ctx, op, pattern, miss));
}

impl<'a> PatternIndex<'a> {
    fn for_type(&self, op_type: TypeId) -> &[&'a Entry<'a>] {
        self.by_type.get(&op_type).unwrap_or(&self.for_any)
    }

    pub fn has_candidates(&self, ctx: &Context, op: OpPtr) -> bool {
        !self.for_type(op_type(ctx, op)).is_empty()
    }

    /// The ops inside `root` that have candidates.
    pub fn roots(&self, ctx: &Context, root: OpPtr) -> Vec<OpPtr> {
        if self.by_type.is_empty() && self.for_any.is_empty() {
            return Vec::new();
        }
        nested_ops_by_type(ctx, root, &mut |op_type| !self.for_type(op_type).is_empty())
    }

    pub fn plan(&self, ctx: &Context, op: OpPtr) -> Result<Planned<'a>, Misses> {
        let mut misses = Vec::new();
        for entry in self.for_type(op_type(ctx, op)) {
            match entry.pattern.plan(ctx, op) {
                Ok(planned) => return Ok(Planned { is_required: entry.is_required, ..planned }),
                Err(miss) if miss.is_unrelated() => {}
                Err(miss) => misses.push((entry.name, miss)),
            }
        }
        Err(misses)
    }
}
