//! `aggregate-atomics`: the lanes of a wave that update one address issue one atomic.
//!
//! ```text
//! old = atomic add p, v    =>    (before, total) = scan add v
//!                                first = if elect { atomic add p, total }
//!                                old = read_first_lane(first) + before
//! ```
//!
//! This is sound because the lanes' atomics could have run back to back, lowest lane first. That
//! leaves `total` applied to memory, and gives each lane what the lanes before it left. On AMD's
//! chips a wave executes and waits as one, so the leader's ordering covers every lane.

mod by_address;
mod leader;
mod one_lane;
mod plan;
mod shares;

use std::{any::TypeId, convert::Infallible};

use wavefold_analysis::Uniformity;
use wavefold_dialects::{Cfg, OpcodeSet, prelude::*};
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, PatternSet, require};

use self::{
    one_lane::OneLane,
    plan::{Lanes, Plan},
};
use crate::{
    Options, Subject,
    update::{Update, discard},
};

/// The patterns that combine the atomics of a wave, as portable `gpu` ops.
///
/// They analyse `subject` as it is now: apply them with [`apply_once`](wavefold_rewrite::apply_once).
/// Each read-modify-write and compare-and-swap gets one remark.
pub fn aggregation_patterns<'a>(
    ctx: &Context,
    subject: &'a Subject<'a>,
    options: Options,
) -> PatternSet<'a> {
    let cfg = Cfg::new(ctx, subject.function);
    let uniformity = Uniformity::new(ctx, subject.function, &cfg, subject.facts);
    let telling = OpcodeSet::of(&[Opcode::Id, Opcode::Call, Opcode::ICmp]);
    let ops = subject.function.ops_among(ctx, telling);
    let one_lane = OneLane::new(ctx, subject, &ops, cfg, &uniformity);
    // Only a call makes a convergence token.
    let has_tokens = ops.iter().any(|op| op.result_type(ctx).kind(ctx) == TypeKind::Token);
    let probed = by_address::probed_addresses(ctx, &ops);
    let aggregate = Aggregate { subject, options, uniformity, one_lane, has_tokens, probed };
    PatternSet::new().with(aggregate).and(explaining_patterns())
}

/// Only gives the remarks on atomics that no pattern can combine, which needs no analysis.
pub(crate) fn explaining_patterns<'a>() -> PatternSet<'a> {
    PatternSet::new().with(ExplainOthers)
}

struct Aggregate<'a> {
    subject: &'a Subject<'a>,
    options: Options,
    uniformity: Uniformity,
    one_lane: OneLane,
    has_tokens: bool,
    probed: rustc_hash::FxHashSet<Value>,
}

impl Pattern for Aggregate<'_> {
    const NAME: &'static str = "aggregate-atomics";
    type Root = Update;
    type Plan = Plan;

    fn check(&self, ctx: &Context, update: Update) -> Match<Plan> {
        self.plan(ctx, update)
    }

    fn rewrite(&self, b: &mut Builder, update: Update, plan: Plan) {
        let combine = |b: &mut Builder| match &plan.lanes {
            Lanes::All(all) => leader::combine(b, update, plan.sharing, *all),
            Lanes::ByAddress(keys) => by_address::combine(b, update, plan.sharing, keys),
            Lanes::EachHidden => {
                let address = leader::hidden_address(b, update);
                Some(update.reissue(b, &address, update.operand(b.ctx)))
            }
        };
        let result = if plan.has_helper_lanes {
            let (live, ty) = (b.live(), update.op.result_type(b.ctx));
            let lost = plan.sharing.result_is_used.then(|| b.poison(ty));
            b.if_then(live, Vec::from_iter(lost), |b| Vec::from_iter(combine(b))).pop()
        } else {
            combine(b)
        };
        match result {
            Some(result) => b.replace(update.op, result),
            None => discard(b, update.op),
        }
    }

    fn explain(&self, _: &Context, _: Update, plan: &Plan) -> Option<Miss> {
        Some(Miss::new(plan.describe()))
    }
}

/// Never fires: it says why a compare-and-swap or an atomic intrinsic stays.
struct ExplainOthers;

impl Pattern for ExplainOthers {
    const NAME: &'static str = Aggregate::NAME;
    type Root = AnyOp;
    type Plan = Infallible;

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::of(&[Opcode::AtomicCmpxchg, Opcode::Call]).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Infallible> {
        let Some(call) = Call::of(ctx, op) else {
            return Err(Miss::new("each compare-and-swap depends on the one before it").with_help(
                "use an atomic add, min, max or bitwise operation, or a loop that only computes one",
            ));
        };
        let name = call.intrinsic(ctx);
        let rest = name
            .as_deref()
            .and_then(|name| name.strip_prefix("llvm.amdgcn.")?.split_once(".atomic."));
        require!(
            rest.is_some_and(|(_, rest)| !rest.contains("load") && !rest.starts_with("store"))
        );
        Err(Miss::new("this atomic intrinsic has no combined form")
            .with_help("use `atomicrmw`, or an arithmetic or bitwise buffer atomic"))
    }

    fn rewrite(&self, _: &mut Builder, _: AnyOp, plan: Infallible) {
        match plan {}
    }
}
