//! Whether a retry loop ends just when an atomic would be done.

use wavefold_dialects::prelude::*;
use wavefold_target::RmwKind;

use super::{
    body::Body,
    operation::Operation,
    walk::{
        End,
        Standing::{Ahead, Changed, Tied},
        Walk,
    },
};

/// The old values for which the raised atomic stands for a try that succeeds.
pub(super) enum Success {
    Always,
    /// All of them, though the loop would not have tried where nothing changes.
    AlsoUntried,
    /// `old <predicate> operand`. Any other value ends the loop after a try that fails.
    When(ICmp),
}

/// `None` if some case ends wrongly, or depends on anything else.
pub(super) fn follow(ctx: &Context, body: &Body, operation: Operation) -> Option<Success> {
    let walk = Walk::new(ctx, body, operation, false);
    let mut repeating = Vec::new();
    for &found in walk.standings {
        match walk.end(Changed, Some(found))? {
            End::Repeats => repeating.push(found),
            End::Leaves if found != Changed => {}
            End::Leaves | End::LeavesUntried => return None,
        }
    }
    let tests_after = repeating.len() < walk.standings.len();
    if tests_after && !walk.first_standings().iter().all(|first| repeating.contains(first)) {
        return None;
    }
    let mut skips = false;
    for &seen in &repeating {
        let stores_rightly =
            seen != Ahead || !operation.stores_operand || operation.kind == RmwKind::Xchg;
        let fails_alike =
            |&found: &_| walk.end(seen, Some(found)) == walk.end(Changed, Some(found));
        let end = walk.end(seen, None)?;
        skips |= end == End::LeavesUntried;
        let is_right = match end {
            End::LeavesUntried => !tests_after && walk.starts_from_memory(),
            End::Leaves => stores_rightly && walk.standings.iter().all(fails_alike),
            End::Repeats => false,
        };
        if !is_right {
            return None;
        }
    }

    use {ICmp::*, RmwKind::*};
    let predicates = [(Max, SLT, SLE), (Min, SGT, SGE), (UMax, ULT, ULE), (UMin, UGT, UGE)];
    let predicates = predicates.into_iter().find(|(kind, ..)| *kind == operation.kind);
    match repeating[..] {
        [Changed, Tied, Ahead] if skips => Some(Success::AlsoUntried),
        [Changed, Tied, Ahead] => Some(Success::Always),
        [Changed] => Some(Success::When(predicates?.1)),
        [Changed, Tied] => Some(Success::When(predicates?.2)),
        _ => None,
    }
}
