//! The single-sweep and greedy drivers.

use pliron::{
    context::{Context, Ptr},
    irbuild::rewriter::IRRewriter,
    operation::Operation,
};
use rustc_hash::FxHashMap;
use wavefold_dialects::{nested_ops, remember_op_types};

use crate::{
    remarks::Remarks,
    set::{Misses, PatternSet, SetKind, report},
    worklist::{Touched, Worklist},
};

/// A run may make this many rewrites for each op that it starts with, and [`SPARE_REWRITES`] more.
const REWRITES_PER_OP: usize = 200;
const SPARE_REWRITES: usize = 10_000;

/// Checks every op inside `root`, and only then rewrites the matches, last first.
///
/// So checks may read analyses of the unchanged IR, and no pattern sees its own output.
/// Returns whether anything fired.
pub fn apply_once<Kind: SetKind>(
    ctx: &mut Context,
    root: Ptr<Operation>,
    patterns: &PatternSet<Kind>,
    remarks: &mut Remarks,
) -> bool {
    remember_op_types(ctx);
    let index = patterns.index();
    let mut matches = Vec::new();
    for op in index.roots(ctx, root) {
        match index.plan(ctx, op) {
            Ok(planned) => matches.push((op, planned)),
            Err(misses) => report(ctx, op, misses, remarks),
        }
    }
    let mut changed = false;
    let mut rewriter = IRRewriter::<Touched>::default();
    for (op, planned) in matches.into_iter().rev() {
        if rewriter.get_listener().is_alive(ctx, op) {
            changed |= planned.fire(ctx, op, &mut rewriter, remarks);
        }
    }
    changed
}

/// How a greedy run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fixpoint {
    /// How many times a pattern fired.
    pub rewrites: usize,
    /// The pattern that still wanted to fire at the limit, or `None` at a true fixpoint.
    pub stopped_at: Option<&'static str>,
}

/// Rewrites the ops inside `root` until no pattern fires, revisiting whatever a rewrite touched.
///
/// Patterns that undo each other stop at a limit of 200 rewrites for each op, plus 10,000. That
/// shows in the result and as a note.
pub fn apply_greedily(
    ctx: &mut Context,
    root: Ptr<Operation>,
    patterns: &PatternSet,
    remarks: &mut Remarks,
) -> Fixpoint {
    let (fixpoint, declined) = run_to_fixpoint(ctx, root, patterns, remarks, None);
    for (op, misses) in declined {
        report(ctx, op, misses, remarks);
    }
    if let Some(pattern) = fixpoint.stopped_at {
        let message = format!("no fixpoint after {} rewrites", fixpoint.rewrites);
        remarks.note(root.deref(ctx).loc().clone(), pattern, message);
    }
    fixpoint
}

/// The ops that a conversion is after.
type MustGo<'a> = &'a dyn Fn(&Context, Ptr<Operation>) -> bool;

/// Also returns the ops that are left with a reason, in program order.
pub(crate) fn run_to_fixpoint(
    ctx: &mut Context,
    root: Ptr<Operation>,
    patterns: &PatternSet,
    remarks: &mut Remarks,
    must_go: Option<MustGo>,
) -> (Fixpoint, Vec<(Ptr<Operation>, Misses)>) {
    remember_op_types(ctx);
    let index = patterns.index();
    let mut worklist = Worklist::default();
    index.roots(ctx, root).into_iter().for_each(|op| worklist.push(op));

    let limit = worklist.len() * REWRITES_PER_OP + SPARE_REWRITES;
    let mut fixpoint = Fixpoint { rewrites: 0, stopped_at: None };
    let mut declined = FxHashMap::default();
    let mut rewriter = IRRewriter::<Touched>::default();
    while let Some(op) = worklist.pop() {
        declined.remove(&op);
        if !rewriter.get_listener().is_alive(ctx, op) || must_go.is_some_and(|must| !must(ctx, op))
        {
            continue;
        }
        let mut planned = match index.plan(ctx, op) {
            Ok(planned) => planned,
            Err(misses) if misses.is_empty() => continue,
            Err(misses) => {
                declined.insert(op, misses);
                continue;
            }
        };
        if fixpoint.rewrites == limit {
            fixpoint.stopped_at = Some(planned.pattern);
            break;
        }
        planned.is_required |= must_go.is_some();
        if !planned.fire(ctx, op, &mut rewriter, remarks) {
            continue;
        }
        fixpoint.rewrites += 1;

        let mut touched = std::mem::take(&mut rewriter.get_listener_mut().ops);
        let is_alive = |op| rewriter.get_listener().is_alive(ctx, op);
        if is_alive(op) {
            // An edit in place tells no listener.
            touched.push(op);
            touched.extend(op.deref(ctx).uses().map(|r#use| r#use.user_op()));
        }
        touched.retain(|op| is_alive(*op) && index.has_candidates(ctx, *op));
        touched.into_iter().for_each(|op| worklist.push(op));
    }

    let left = if declined.is_empty() { Vec::new() } else { nested_ops(ctx, root) };
    let left = left.into_iter().filter_map(|op| Some((op, declined.remove(&op)?)));
    (fixpoint, left.collect())
}
