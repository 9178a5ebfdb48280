//! `raise-retry-loops`: a loop around a compare-and-swap becomes the atomic that it computes.
//!
//! ```text
//! do { seen = *p } while (!cas(p, seen, seen + x))    =>    seen = atomic add p, x
//! ```
//!
//! The loop may do nothing but read the address, compute and try. Then a run in which its first
//! try sees the current value and succeeds is one of its runs, and that is what the atomic does.
//! So the body stays, with the atomic's result for the value seen and no way back to its start.
//! The atomic is as strongly ordered as anything that it replaces.

mod body;
mod exits;
mod operation;
mod plan;
mod rewrite;
mod seams;

use std::any::TypeId;

use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Miss, OneSweep, Pattern, PatternSet, Remarks};

use self::plan::{Plan, Planner};
pub(crate) use self::seams::Seams;
use crate::Subject;

/// The patterns that turn compare-and-swap loops into `gpu.atomic_rmw`.
pub fn retry_loop_patterns<'a>(
    ctx: &Context,
    subject: &'a Subject<'a>,
) -> PatternSet<'a, OneSweep> {
    PatternSet::new().with(RaiseRetryLoop(Planner::new(ctx, subject))).one_sweep()
}

struct RaiseRetryLoop<'a>(Planner<'a>);

impl Pattern for RaiseRetryLoop<'_> {
    const NAME: &'static str = "raise-retry-loops";
    type Root = Atomic;
    type Plan = Plan;

    fn op_types(&self) -> Vec<TypeId> {
        Opcode::AtomicCmpxchg.op_types()
    }

    fn check(&self, ctx: &Context, cas: Atomic) -> Match<Plan> {
        self.0.plan(ctx, cas)
    }

    fn rewrite(&self, b: &mut Builder, cas: Atomic, plan: Plan) {
        rewrite::raise(b, cas, &plan);
    }

    fn explain(&self, _: &Context, _: Atomic, plan: &Plan) -> Option<Miss> {
        Some(outcome("the retry loop", plan))
    }

    fn remark(&self, ctx: &Context, _: Atomic, plan: &Plan, remarks: &mut Remarks) {
        for read in &plan.reads {
            remarks.applied(
                ctx,
                *read,
                Self::NAME,
                outcome("the retry loop that it reads for", plan),
            );
        }
    }
}

fn outcome(what: &str, plan: &Plan) -> Miss {
    Miss::new(format!("{what} became one atomic `{}`", plan.operation.kind.keyword()))
}
