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

mod best_lane;
mod body;
mod exits;
mod operation;
mod plan;
mod rewrite;
mod seams;
mod unfold;
mod untangle;
mod walk;

use std::{any::TypeId, cell::OnceCell};

use wavefold_dialects::prelude::*;
use wavefold_pass::FunctionScope;
use wavefold_rewrite::{Builder, Match, Miss, OneSweep, Pattern, PatternSet, Remarks, apply_once};

use self::{
    best_lane::ElectBestLane,
    plan::{Plan, Planner},
    seams::Seams,
    untangle::UntangleRetryLoop,
};
use crate::{Options, Subject, flow::Flow};

/// Untangles the loops, and then raises each, or else leaves it to one lane.
pub(crate) fn run(scope: &mut FunctionScope) -> bool {
    let (function, seams) = (scope.function, Seams::of(scope.ctx, scope.function));
    let subject = &Subject::of(scope);
    let planner = |scope: &FunctionScope| Planner { subject, flow: Flow::of(scope) };

    let untangle = PatternSet::new().with(UntangleRetryLoop(planner(scope))).one_sweep();
    let mut changed = apply_once(scope.ctx, function.0, &untangle, scope.remarks);
    if changed {
        scope.analyses.clear();
    }
    let (options, lanes) = (Options::from(scope.settings), OnceCell::new());
    let elect = ElectBestLane { planner: planner(scope), options, lanes };
    let raise = PatternSet::new().with(RaiseRetryLoop(planner(scope))).with(elect).one_sweep();
    changed |= apply_once(scope.ctx, function.0, &raise, scope.remarks);
    if changed {
        seams.close_new(scope.ctx, function);
    }
    changed
}

/// The patterns that turn compare-and-swap loops into `gpu.atomic_rmw`.
pub fn retry_loop_patterns<'a>(
    ctx: &Context,
    subject: &'a Subject<'a>,
) -> PatternSet<'a, OneSweep> {
    let flow = Flow::new(ctx, subject.function);
    PatternSet::new().with(RaiseRetryLoop(Planner { subject, flow })).one_sweep()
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
