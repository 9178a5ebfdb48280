//! `aggregate-atomics`: the lanes of a wave that update one address issue one atomic.
//!
//! ```text
//! old = atomic add p, v    =>    (before, total) = scan add v
//!                                first = if elect { atomic add p, total }
//!                                old = read_first_lane(first) + before
//! ```
//!
//! This is sound because the lanes' atomics could have run back to back, lowest lane first. That
//! leaves `total` applied to memory, and gives each lane what the lanes before it left.

mod by_address;
mod leader;
mod order;
mod others;
mod plan;
mod shares;

use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Miss, OneSweep, Pattern, PatternSet, Remarks};

pub(crate) use self::others::explain_others;
use self::plan::{Combination, Group, Plan, Planner};
use crate::{Options, Subject, edit::discard, flow::Flow, hide, update::Update};

/// The patterns that combine the atomics of a wave, as portable `gpu` ops.
///
/// Each read-modify-write gets one remark.
pub fn aggregation_patterns<'a>(
    ctx: &Context,
    subject: &'a Subject<'a>,
    options: Options,
) -> PatternSet<'a, OneSweep> {
    patterns(ctx, subject, &Flow::new(ctx, subject.function), options)
}

pub(crate) fn patterns<'a>(
    ctx: &Context,
    subject: &'a Subject<'a>,
    flow: &Flow,
    options: Options,
) -> PatternSet<'a, OneSweep> {
    PatternSet::new().with(Aggregate(Planner::new(ctx, subject, flow, options))).one_sweep()
}

struct Aggregate<'a>(Planner<'a>);

impl Pattern for Aggregate<'_> {
    const NAME: &'static str = "aggregate-atomics";
    type Root = Update;
    type Plan = Plan;

    fn check(&self, ctx: &Context, update: Update) -> Match<Plan> {
        self.0.plan(ctx, update)
    }

    fn rewrite(&self, b: &mut Builder, update: Update, plan: Plan) {
        let result = match plan {
            Plan::Combine(combination) => combine(b, update, &combination),
            Plan::Hide(disguise, _) => {
                Some(hide::reissue(b, update, Some(disguise), update.operand(b.ctx)))
            }
        };
        match result {
            Some(result) => b.replace(update.op, result),
            None => discard(b, update.op),
        }
    }

    fn explain(&self, _: &Context, _: Update, plan: &Plan) -> Option<Miss> {
        let Plan::Combine(combination) = plan else { return None };
        Some(Miss::new(combination.describe()))
    }

    fn remark(&self, ctx: &Context, update: Update, plan: &Plan, remarks: &mut Remarks) {
        if let Plan::Hide(_, reason) = plan {
            remarks.missed(ctx, update.op, Self::NAME, reason.clone());
        }
    }
}

/// Returns this lane's old value, if that is used.
fn combine(b: &mut Builder, update: Update, how: &Combination) -> Option<Value> {
    let combine = |b: &mut Builder| match &how.group {
        Group::All(all) => leader::combine(b, update, how.sharing, *all),
        Group::ByAddress(keys) => by_address::combine(b, update, how.sharing, keys),
    };
    if !how.has_helper_lanes {
        return combine(b);
    }
    let (live, ty) = (b.live(), update.op.result_type(b.ctx));
    let lost = how.sharing.result_is_used.then(|| b.poison(ty));
    b.if_then(live, Vec::from_iter(lost), |b| Vec::from_iter(combine(b))).pop()
}
