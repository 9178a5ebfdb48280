//! The single-sweep driver.

use pliron::{context::Context, irbuild::rewriter::IRRewriter};
use wavefold_dialects::{OpPtr, install_memos, op_type};

use crate::{
    index::{Index, report},
    remarks::Remarks,
    search::Search,
    set::{PatternSet, SetKind},
    worklist::Touched,
};

/// Checks every op inside `root`, and only then rewrites the matches, last first.
///
/// So checks may read analyses of the unchanged IR, and no pattern sees its own output. A short
/// rule must match again when its turn comes, since the values that it bound may be gone.
/// Returns whether anything fired.
pub fn apply_once<Kind: SetKind>(
    ctx: &mut Context,
    root: OpPtr,
    patterns: &PatternSet<Kind>,
    remarks: &mut Remarks,
) -> bool {
    install_memos(ctx);
    let index = Index::new(&patterns.rules);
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
        if !rewriter.get_listener().is_alive(ctx, op) {
            continue;
        }
        let rule = planned.rule;
        let fresh = match changed && rule.binds_values {
            true => rule.plan(&Search::new(ctx, op, op_type(ctx, op))),
            false => Ok(planned),
        };
        match fresh {
            Ok(planned) => changed |= planned.fire(ctx, op, &mut rewriter, remarks),
            Err(miss) => remarks.missed(ctx, op, rule.name, miss),
        }
    }
    changed
}
