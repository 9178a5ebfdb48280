//! `accumulate-atomics`: a loop's updates of one address add up in a register.
//!
//! ```text
//! for i in 0..n { atomic add p, f(i) }    =>    sum = 0; for i in 0..n { sum += f(i) }
//!                                               if n > 0 { atomic add p, sum }
//! ```
//!
//! A relaxed atomic orders nothing else, so it may wait for as long as this lane neither touches
//! its address, synchronizes nor polls, and the wait is finite. The waiting updates then run back to
//! back, which one update with their merged operands equals. Nobody reads their old values.

mod counters;
mod effects;
mod exits;
mod loops;
mod plan;
mod recipe;
mod rewrite;
mod rounds;
mod streams;
mod termination;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Miss, OneSweep, Pattern, PatternSet, Remarks};

pub(crate) use self::plan::Plan;
use self::rewrite::Accumulator;
use crate::{Options, Subject, flow::Flow, update::Update};

impl Plan {
    /// Says why atomics stay, moves the others, and returns whether there were any.
    pub fn apply(self, b: &mut Builder, remarks: &mut Remarks) -> bool {
        for (op, reason) in self.left {
            remarks.missed(b.ctx, op, Accumulate::NAME, reason);
        }
        let mut changed = false;
        for accumulator in self.accumulators.iter().rev() {
            let first = accumulator.updates[0].op;
            if remarks.may_apply(b.ctx, first, Accumulate::NAME, accumulator.describe()) {
                explain_sharers(b.ctx, accumulator, remarks);
                accumulator.apply(b);
                changed = true;
            }
        }
        changed
    }
}

fn explain_sharers(ctx: &Context, accumulator: &Accumulator, remarks: &mut Remarks) {
    for update in &accumulator.updates[1..] {
        remarks.applied(ctx, update.op, Accumulate::NAME, accumulator.describe());
    }
}

/// The plan of `accumulate-atomics` as a pattern, to join with others in one sweep.
pub fn accumulation_patterns<'a>(
    ctx: &Context,
    subject: &'a Subject<'a>,
    options: Options,
) -> PatternSet<'a, OneSweep> {
    let Plan { accumulators, left } =
        Plan::new(ctx, subject, &Flow::new(ctx, subject.function), options);
    let by_first = accumulators.into_iter().map(|it| (it.updates[0].op, Ok(it.into())));
    let decisions = by_first.chain(left.into_iter().map(|(op, reason)| (op, Err(reason))));
    PatternSet::new().with(Accumulate(decisions.collect())).one_sweep()
}

/// Fires on the first of the updates that share an accumulator, and replaces them all.
struct Accumulate(FxHashMap<OpPtr, Match<Rc<Accumulator>>>);

impl Pattern for Accumulate {
    const NAME: &'static str = "accumulate-atomics";
    type Root = Update;
    type Plan = Rc<Accumulator>;

    fn check(&self, _: &Context, first: Update) -> Match<Self::Plan> {
        self.0.get(&first.op).ok_or_else(Miss::unrelated)?.clone()
    }

    fn rewrite(&self, b: &mut Builder, _: Update, accumulator: Self::Plan) {
        accumulator.apply(b);
    }

    fn explain(&self, _: &Context, _: Update, accumulator: &Self::Plan) -> Option<Miss> {
        Some(accumulator.describe().into())
    }

    fn remark(&self, ctx: &Context, _: Update, accumulator: &Self::Plan, remarks: &mut Remarks) {
        explain_sharers(ctx, accumulator, remarks);
    }
}
