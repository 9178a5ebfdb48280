//! A loop for a minimum or maximum that must stay a loop runs in one lane.
//!
//! ```text
//! while seen < x && !cas(p, seen, x) {}    =>    if x is the wave's greatest { the same loop }
//! ```
//!
//! When that lane is done, memory holds a value that no other lane would change, so theirs could
//! have run just then and done nothing. A NaN has no rank, so a lane that has one runs the loop too.

use std::{any::TypeId, cell::OnceCell};

use pliron::irbuild::inserter::OpInsertionPoint::{AtBlockEnd, BeforeOperation};
use wavefold_dialects::{
    Conduct, Convention, edges,
    gpu::{Barrier, Combiner},
    prelude::*,
};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};
use wavefold_target::RmwKind;

use super::{
    body::Body,
    operation::{self, Operation},
    plan::Planner,
    walk::{Case, End, Standing, Walk},
};
use crate::{
    Options,
    edit::{Slot, copy, interpose, lose, values_in},
    lanes::Lanes,
};

pub(super) struct ElectBestLane<'a> {
    pub planner: Planner<'a>,
    pub options: Options,
    pub lanes: OnceCell<Lanes<'a>>,
}

pub(super) struct Plan {
    blocks: Vec<BlockPtr>,
    operation: Operation,
    is_uniform: bool,
    /// The least standing at which the loop's own first test sends a lane away.
    leaves_from: Option<Standing>,
}

impl Pattern for ElectBestLane<'_> {
    const NAME: &'static str = "elect-best-lane";
    type Root = Atomic;
    type Plan = Plan;

    fn op_types(&self) -> Vec<TypeId> {
        Opcode::AtomicCmpxchg.op_types()
    }

    fn check(&self, ctx: &Context, cas: Atomic) -> Match<Plan> {
        let Planner { subject, flow } = &self.planner;
        // `raise-retry-loops` has said why a loop is no minimum or maximum.
        let blocks = self.planner.ring(ctx, cas).map_err(|_| Miss::unrelated())?;
        let body = Body::new(ctx, cas, &blocks);
        let readings = operation::readings(ctx, &body).unwrap_or_default();
        let improving = |it| Some((it, only_improves(ctx, &body, it)?));
        let (operation, leaves_from) =
            readings.into_iter().find_map(improving).ok_or_else(Miss::unrelated)?;
        subject.check_float_environment(operation.kind)?;

        let lanes = self.lanes.get_or_init(|| Lanes::new(ctx, subject, flow));
        lanes.one_lane.check_several(ctx, cas.op)?;
        require!(
            lanes.agree_on(ctx, &[cas.pointer(ctx)], cas.op) && !subject.may_be_private(ctx, cas),
            "each lane runs the loop, since its cell may differ between lanes"
        );
        require!(
            body.entries(ctx).len() == 1 && way_out(ctx, &blocks).is_some(),
            "each lane runs the loop, since it uses what the loop saw",
            "ignore the old value"
        );
        let mut meanings = blocks.iter().flat_map(|it| it.ops(ctx)).map(|op| op.meaning(ctx));
        require!(
            meanings.all(|it| !it.volatile && it.conduct != Conduct::Synchronizes),
            "each lane runs the loop, since its accesses are volatile or order others",
            "make them relaxed"
        );
        require!(
            subject.facts.convention != Convention::PixelShader,
            "each lane runs the loop, since the best may be a helper lane"
        );
        lanes.check_wave_ops(self.options)?;
        let is_uniform = lanes.agree_on(ctx, &[operation.operand(ctx)], cas.op);
        Ok(Plan { blocks, operation, is_uniform, leaves_from })
    }

    fn rewrite(&self, b: &mut Builder, cas: Atomic, plan: Plan) {
        let (body, facts) = (Body::new(b.ctx, cas, &plan.blocks), self.planner.subject.facts);
        let (exits, target, passed) = way_out(b.ctx, &plan.blocks).expect("it was checked");
        let is_last = facts.convention.is_entry()
            && matches!(target.ops(b.ctx)[..], [only] if only.opcode(b.ctx) == Opcode::Return);
        // As around a combined atomic, no lane's own accesses may overtake the update.
        let meet = |b: &mut Builder, is_needed: bool| {
            (is_needed && !facts.spirv).then(|| b.barrier(Barrier::Wave));
        };
        let done = (interpose(b, &exits, "elected"), passed);
        meet(b, !is_last);

        let entry = body.entries(b.ctx)[0].0;
        let index = edges(b.ctx, entry).iter().position(|edge| edge.target == body.header());
        let before = interpose(b, &[(entry, index.expect("it enters the loop"))], "elect");
        let (onward, first) = (before.terminator(b.ctx), before.arguments(b.ctx));
        body.hoist_fixed(b);
        for value in values_in(b.ctx, &plan.blocks) {
            lose(b.ctx, value, |ctx, user| !plan.blocks.contains(&user.block(ctx)));
        }
        b.move_to(BeforeOperation(onward));
        let operand = b.freeze(plan.operation.operand(b.ctx));
        b.erase(onward);
        if let Some(standing) = plan.leaves_from {
            let leaves = is_beaten(b, &body, &first, plan.operation, operand, standing);
            let rest = b.new_block("elect", Vec::new());
            b.cond_branch(leaves, done.clone(), (rest, Vec::new()));
            b.move_to(AtBlockEnd(rest));
        }
        let runs = if plan.is_uniform { b.elect() } else { is_best(b, plan.operation, operand) };
        meet(b, true);
        b.cond_branch(runs, (body.header(), first), done);
    }

    fn explain(&self, _: &Context, _: Atomic, plan: &Plan) -> Option<Miss> {
        let best = if plan.operation.is_maximum() == Some(true) { "greatest" } else { "least" };
        Some(format!("the retry loop runs in one lane, on the wave's {best} operand").into())
    }
}

/// `Some` if the loop never makes memory worse, and ends only once it has stored the operand or has
/// seen a value that needs none. It holds [`Plan::leaves_from`].
fn only_improves(ctx: &Context, body: &Body, operation: Operation) -> Option<Option<Standing>> {
    use Standing::{Ahead, Changed, Tied, Unordered};
    operation.is_maximum()?;
    let bits = body.cas.value_type(ctx).bits(ctx);
    let is_scalar = operation.operand(ctx).get_type(ctx).shape(ctx).1.is_none();
    if !is_scalar || (operation.kind.is_float() && !matches!(bits, Some(32 | 64))) {
        return None;
    }
    let walk = Walk::new(ctx, body, operation, operation.kind.is_float());
    let (mut reached, mut next) = (walk.first_standings(), 0);
    let leaves = |seen| reached.contains(&seen) && walk.end(seen, None) == Some(End::LeavesUntried);
    let leaves_from = leaves(Ahead).then(|| if leaves(Tied) { Tied } else { Ahead });
    let (mut tries_on_nan, mut gives_up_on_nan) = (false, false);
    while let Some(&seen) = reached.get(next) {
        next += 1;
        if walk.end(seen, None)? == End::LeavesUntried {
            (seen != Changed && walk.starts_from_memory()).then_some(())?;
            continue;
        }
        (seen != Ahead || !operation.stores_operand).then_some(())?;
        tries_on_nan |= seen == Unordered;
        for failure in walk.standings.iter().copied().map(Some).chain([None]) {
            if walk.end(seen, failure)? != End::Repeats {
                (failure != Some(Changed)).then_some(())?;
                gives_up_on_nan |= failure == Some(Unordered);
                continue;
            }
            let mut following = walk.next_standings(Case { seen, failure });
            following.retain(|standing| !reached.contains(standing));
            reached.extend(following);
        }
    }
    (!(tries_on_nan && gives_up_on_nan)).then_some(leaves_from)
}

/// The edges that leave the loop, if they all go one way and nothing else tells what happened.
fn way_out(ctx: &Context, blocks: &[BlockPtr]) -> Option<(Vec<Slot>, BlockPtr, Vec<Value>)> {
    let exit_of = |block: &BlockPtr| {
        let branch = block.terminator(ctx);
        let mut edges = edges(ctx, branch).into_iter().enumerate();
        let (index, exit) = edges.find(|(_, edge)| !blocks.contains(&edge.target))?;
        Some(((branch, index), (exit.target, branch.operands(ctx)[exit.operands].to_vec())))
    };
    let (branches, mut ways): (Vec<_>, Vec<_>) = blocks.iter().filter_map(exit_of).unzip();
    ways.dedup();
    let [(target, passed)] = <[_; 1]>::try_from(ways).ok()?;
    let is_used_after = |value: &Value| {
        passed.contains(value) || value.users(ctx).iter().any(|it| !blocks.contains(&it.block(ctx)))
    };
    (!values_in(ctx, blocks).iter().any(is_used_after)).then_some((branches, target, passed))
}

/// A value of the loop, as the number that the operation compares.
fn as_compared(b: &mut Builder, operation: Operation, value: Value) -> Value {
    let bits = b.type_of(value).bits(b.ctx).expect("a number");
    let ty = match (operation.kind.is_float(), bits) {
        (false, _) => b.int_type(bits as u32),
        (true, 32) => ty::float(b.ctx, FloatKind::Float),
        (true, _) => ty::float(b.ctx, FloatKind::Double),
    };
    b.bitcast(value, ty)
}

/// The loop's first test, made early so that a wave with nothing to store does not look for its best.
fn is_beaten(
    b: &mut Builder,
    body: &Body,
    carried: &[Value],
    operation: Operation,
    operand: Value,
    from: Standing,
) -> Value {
    let first = match body.seen(b.ctx).defining_op() {
        Some(read) => copy(b, read, &read.operands(b.ctx)).result(b.ctx),
        None => carried[0],
    };
    let [mut greater, mut less] = [first, operand].map(|it| as_compared(b, operation, it));
    if operation.is_maximum() == Some(false) {
        (greater, less) = (less, greater);
    }
    let or_tied = usize::from(from == Standing::Tied);
    match operation.kind {
        RmwKind::Max | RmwKind::Min => {
            b.icmp([ICmp::SGT, ICmp::SGE][or_tied].clone(), greater, less)
        }
        RmwKind::UMax | RmwKind::UMin => {
            b.icmp([ICmp::UGT, ICmp::UGE][or_tied].clone(), greater, less)
        }
        _ => b.fcmp([FCmp::OGT, FCmp::OGE][or_tied].clone(), greater, less),
    }
}

/// Holds in the lowest lane that has the best operand, and in those that have a NaN.
fn is_best(b: &mut Builder, operation: Operation, operand: Value) -> Value {
    let (mut key, mut is_nan) = (as_compared(b, operation, operand), None);
    let mut combiner = Combiner::for_atomic(operation.kind).expect("a minimum or maximum");
    if operation.kind.is_float() {
        // Floats rank as these integers do, whatever the mode does to denormals and signaling NaNs.
        combiner = if combiner == Combiner::FMax { Combiner::SMax } else { Combiner::SMin };
        let width = b.type_of(key).bits(b.ctx).expect("a float") as u32;
        let (ty, unordered) = (b.int_type(width), b.fcmp(FCmp::UNO, key, key));
        let (bits, worst) = (b.bitcast(key, ty), b.identity(combiner, ty));
        let signs = b.binary_const(Opcode::AShr, bits, (width - 1).into());
        let magnitude = b.binary_const(Opcode::LShr, signs, 1);
        let ranked = b.xor(bits, magnitude);
        (key, is_nan) = (b.select(unordered, worst, ranked), Some(unordered));
    }
    let best = b.reduce(combiner, key);
    let (has_best, word) = (b.icmp(ICmp::EQ, key, best), b.int_type(32));
    let one_if_best = b.resize(has_best, word);
    let (rank, _) = b.exclusive_scan(Combiner::Add, one_if_best);
    let is_lowest = b.icmp_const(ICmp::EQ, rank, 0);
    let is_chosen = b.and(has_best, is_lowest);
    is_nan.map_or(is_chosen, |is_nan| b.or(is_nan, is_chosen))
}
