//! Conversion: patterns run on the ops that a target does not accept.

use std::any::TypeId;

use pliron::{
    context::{Context, Ptr},
    input_err,
    op::Op,
    operation::Operation,
    result::Result,
};
use rustc_hash::FxHashMap;
use wavefold_dialects::{nested_ops_by_type, op_type};

use crate::{
    driver::run_to_fixpoint,
    remarks::Remarks,
    set::{PatternSet, report},
};

type Rule<'a> = Box<dyn Fn(&Context, Ptr<Operation>) -> Option<bool> + 'a>;

/// Which ops a conversion may leave. A verdict on an op type wins over rules, and a rule over a
/// verdict on the dialect.
#[derive(Default)]
pub struct Legality<'a> {
    ops: FxHashMap<TypeId, bool>,
    is_plainly_legal: Option<fn(TypeId) -> bool>,
    rules: Vec<Rule<'a>>,
    dialects: Vec<(&'a str, bool)>,
}

impl<'a> Legality<'a> {
    /// A target with no verdict on any op.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says whether ops of one type are legal.
    #[must_use]
    pub fn op<T: Op>(mut self, legal: bool) -> Self {
        self.ops.insert(TypeId::of::<T>(), legal);
        self
    }

    /// Names op types that the rules always accept, which saves asking them of each op.
    #[doc(hidden)]
    #[must_use]
    pub fn plainly_legal(mut self, is_legal: fn(TypeId) -> bool) -> Self {
        self.is_plainly_legal = Some(is_legal);
        self
    }

    /// Whether an op of this type might have to go.
    fn suspects(&self, op_type: TypeId, mode: Mode) -> bool {
        match self.ops.get(&op_type) {
            Some(legal) => !legal,
            None if self.is_plainly_legal.is_some_and(|is_legal| is_legal(op_type)) => false,
            None => mode == Mode::Full || !self.rules.is_empty() || !self.dialects.is_empty(),
        }
    }

    /// Says whether the ops of a dialect are legal.
    #[must_use]
    pub fn dialect(mut self, name: &'a str, legal: bool) -> Self {
        self.dialects.push((name, legal));
        self
    }

    /// Decides op by op. The first rule that returns a verdict wins.
    #[must_use]
    pub fn rule(mut self, rule: impl Fn(&Context, Ptr<Operation>) -> Option<bool> + 'a) -> Self {
        self.rules.push(Box::new(rule));
        self
    }

    /// Whether `op` is legal, or `None` where nothing was said of it.
    pub fn verdict(&self, ctx: &Context, op: Ptr<Operation>) -> Option<bool> {
        let by_dialect = || {
            let dialect = Operation::get_opid(op, ctx).dialect;
            let dialect: &str = dialect.as_ref();
            self.dialects.iter().find(|(name, _)| *name == dialect).map(|(_, legal)| *legal)
        };
        (!self.ops.is_empty())
            .then(|| self.ops.get(&op_type(ctx, op)).copied())
            .flatten()
            .or_else(|| self.rules.iter().find_map(|rule| rule(ctx, op)))
            .or_else(by_dialect)
    }
}

/// What may remain after [`convert`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Anything but illegal ops.
    Partial,
    /// Only legal ops.
    Full,
}

/// Why a conversion failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConversionError {
    /// An op is left that must go.
    #[error("cannot lower `{op}`: {reasons}")]
    Leftover {
        /// The op's name.
        op: String,
        /// Why each pattern declined it.
        reasons: String,
    },
    /// Patterns undo each other.
    #[error("the conversion does not end: `{0}` keeps firing")]
    Endless(&'static str),
}

/// Rewrites the ops inside `root` that are not legal, and those that replace them in turn.
///
/// Returns whether anything fired. On an error the IR is valid, but partly converted.
pub fn convert(
    ctx: &mut Context,
    root: Ptr<Operation>,
    patterns: &PatternSet,
    legality: &Legality,
    mode: Mode,
    remarks: &mut Remarks,
) -> Result<bool> {
    let wanted = |ctx: &Context, op| legality.verdict(ctx, op) != Some(true);
    let (fixpoint, declined) = run_to_fixpoint(ctx, root, patterns, remarks, Some(&wanted));
    if let Some(pattern) = fixpoint.stopped_at {
        return input_err!(root.deref(ctx).loc().clone(), ConversionError::Endless(pattern));
    }

    let must_go = |op: &_| !legality.verdict(ctx, *op).unwrap_or(mode == Mode::Partial);
    let suspects = nested_ops_by_type(ctx, root, &mut |op_type| legality.suspects(op_type, mode));
    if let Some(leftover) = suspects.into_iter().find(must_go) {
        let misses =
            declined.iter().filter(|(op, _)| *op == leftover).flat_map(|(_, misses)| misses);
        let reasons: Vec<_> = misses
            .map(|(pattern, miss)| match &miss.help {
                Some(help) => format!("{miss}; {help} ({pattern})"),
                None => format!("{miss} ({pattern})"),
            })
            .collect();
        let reasons =
            if reasons.is_empty() { "no pattern takes it".into() } else { reasons.join("; ") };
        let op = Operation::get_opid(leftover, ctx).to_string();
        let location = leftover.deref(ctx).loc().clone();
        return input_err!(location, ConversionError::Leftover { op, reasons });
    }
    for (op, misses) in declined {
        report(ctx, op, misses, remarks);
    }
    Ok(fixpoint.rewrites > 0)
}
