//! The members of a set: patterns with their types erased, and short rules.

use std::{any::TypeId, rc::Rc};

use pliron::{context::Context, irbuild::rewriter::Rewriter};
use wavefold_dialects::{Builder, OpPtr, Root};

use crate::{
    matcher::{Matcher, Shape},
    miss::{Match, Miss},
    pattern::Pattern,
    remarks::Remarks,
    replacement::Replacement,
    search::Search,
};

/// One named rewrite in a [`PatternSet`](crate::PatternSet): a short [`rule`], or any [`Pattern`].
#[derive(Clone)]
#[must_use]
pub struct Rule<'a> {
    pub(crate) name: &'static str,
    pub(crate) benefit: u32,
    pub(crate) is_required: bool,
    pub(crate) is_quiet: bool,
    /// Whether its plans hold values, which other rewrites may replace.
    pub(crate) binds_values: bool,
    shape: Rc<Shape>,
    planner: Rc<dyn Planner + 'a>,
}

/// A short rule: where `matcher` fits an op, `build` gets what it bound and returns the op's
/// [`Replacement`].
pub fn rule<'a, T: 'a, R: Replacement>(
    name: &'static str,
    matcher: Matcher<'a, T>,
    build: impl Fn(&mut Builder, T) -> R + 'a,
) -> Rule<'a> {
    let shape = matcher.shape.clone();
    let build = Box::new(move |b: &mut Builder, op, bound| build(b, bound).replace(b, op));
    Rule { binds_values: true, ..Rule::new(name, shape, Rc::new(Short { matcher, build })) }
}

impl<'a, P: Pattern + 'a> From<P> for Rule<'a> {
    fn from(pattern: P) -> Self {
        let shape = Shape { op_types: pattern.op_types(), operands: Vec::new() };
        Self { benefit: pattern.benefit(), ..Self::new(P::NAME, shape, Rc::new(pattern)) }
    }
}

impl<'a> Rule<'a> {
    fn new(name: &'static str, shape: Shape, planner: Rc<dyn Planner + 'a>) -> Self {
        let (is_required, is_quiet, binds_values) = (false, false, false);
        Self { name, benefit: 1, is_required, is_quiet, binds_values, shape: shape.into(), planner }
    }

    /// Among the rules for one op, the highest benefit is tried first. The default is 1.
    pub fn with_benefit(self, benefit: u32) -> Self {
        Self { benefit, ..self }
    }

    /// The name in remarks and traces.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The ops that it can match, from which a test can make up inputs.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub(crate) fn op_types(&self) -> &[TypeId] {
        &self.shape.op_types
    }

    pub(crate) fn plan(&self, search: &Search) -> Match<Planned<'_>> {
        let (explanation, rewrite) = self.planner.plan(search, !self.is_quiet)?;
        Ok(Planned { rule: self, is_required: self.is_required, explanation, rewrite })
    }
}

type Rewrite<'a> = Box<dyn FnOnce(&mut Builder, &mut Remarks) + 'a>;

/// A match that waits to be carried out.
pub(crate) struct Planned<'a> {
    pub rule: &'a Rule<'a>,
    pub is_required: bool,
    explanation: Option<Miss>,
    rewrite: Rewrite<'a>,
}

impl Planned<'_> {
    /// Carries the match out, unless the limit is reached.
    pub fn fire(
        self,
        ctx: &mut Context,
        op: OpPtr,
        rewriter: &mut dyn Rewriter,
        remarks: &mut Remarks,
    ) -> bool {
        let may = remarks.fire(ctx, op, self.rule.name, self.explanation, self.is_required);
        if may {
            (self.rewrite)(&mut Builder::before(ctx, rewriter, op), remarks);
        }
        may
    }
}

trait Planner {
    /// The explanation and the rewrite.
    fn plan(&self, search: &Search, explains: bool) -> Match<(Option<Miss>, Rewrite<'_>)>;
}

impl<P: Pattern> Planner for P {
    fn plan(&self, search: &Search, _: bool) -> Match<(Option<Miss>, Rewrite<'_>)> {
        let root = P::Root::of(search.ctx, search.op).ok_or_else(Miss::unrelated)?;
        let plan = self.check(search.ctx, root)?;
        let explanation = self.explain(search.ctx, root, &plan);
        let rewrite: Rewrite = Box::new(move |b, remarks| {
            self.remark(b.ctx, root, &plan, remarks);
            self.rewrite(b, root, plan);
        });
        Ok((explanation, rewrite))
    }
}

type Build<'a, T> = Box<dyn Fn(&mut Builder, OpPtr, T) + 'a>;

struct Short<'a, T> {
    matcher: Matcher<'a, T>,
    build: Build<'a, T>,
}

impl<T> Planner for Short<'_, T> {
    fn plan(&self, search: &Search, explains: bool) -> Match<(Option<Miss>, Rewrite<'_>)> {
        let (op, mut found) = (search.op, None);
        (self.matcher.bind)(&search.root(explains), &mut |bound| {
            found = Some(bound);
            true
        });
        let bound = found.ok_or_else(|| search.miss())?;
        Ok((None, Box::new(move |b, _| (self.build)(b, op, bound))))
    }
}
