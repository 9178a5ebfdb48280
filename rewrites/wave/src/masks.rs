//! The operations that are arithmetic on a ballot, and the barriers.

use std::any::TypeId;

use wavefold_dialects::{
    OpcodeSet,
    gpu::{BallotOp, Barrier, BarrierOp, ElectOp, Id, IdOp, LaneCountOp, LaneRankOp, Vote, VoteOp},
    prelude::*,
};
use wavefold_rewrite::{
    AnyOp, Builder, Match, Miss, Pattern, PatternSet, matchers::op, require, rule,
};
use wavefold_target::Target;

use crate::lowering::{Lowering, Presence};

/// The mask of the active lanes.
pub(crate) fn active_lanes(b: &mut Builder, target: Target) -> Value {
    let everyone = b.bool(true);
    b.ballot(everyone, target.wave_size())
}

/// Whether the lane with this number is active.
pub(crate) fn is_active(b: &mut Builder, lane: Value, wave_size: u32) -> Value {
    let (everyone, mask) = (b.bool(true), b.int_type(wave_size));
    let (active, lane, one) = (b.ballot(everyone, wave_size), b.resize(lane, mask), b.int(mask, 1));
    let bit = b.shl(one, lane);
    let own = b.and(active, bit);
    b.icmp_const(ICmp::NE, own, 0)
}

/// How many bits of a mask are set, as an `i32`.
pub(crate) fn count(b: &mut Builder, mask: Value) -> Value {
    let (ty, word) = (b.type_of(mask), b.int_type(32));
    let count = b.overloaded("llvm.ctpop", ty, &[mask]);
    b.resize(count, word)
}

/// How many lanes are active.
pub(crate) fn count_active(b: &mut Builder, target: Target) -> Value {
    let active = active_lanes(b, target);
    count(b, active)
}

/// How many bits of a mask are set below this lane's.
pub(crate) fn count_below(b: &mut Builder, mask: Value) -> Value {
    let word = b.int_type(32);
    let low = b.resize(mask, word);
    let high = (b.type_of(mask) != word).then(|| {
        let high = b.binary_const(Opcode::LShr, mask, 32);
        b.resize(high, word)
    });
    let zero = b.i32(0);
    count_below_halves(b, low, high, zero)
}

fn count_below_halves(b: &mut Builder, low: Value, high: Option<Value>, base: Value) -> Value {
    let word = b.int_type(32);
    let in_low = b.intrinsic("llvm.amdgcn.mbcnt.lo", word, &[low, base]);
    high.map_or(in_low, |high| b.intrinsic("llvm.amdgcn.mbcnt.hi", word, &[high, in_low]))
}

/// This lane's number in its wave.
fn lane_number(b: &mut Builder, target: Target) -> Value {
    let zero = b.i32(0);
    lane_number_plus(b, zero, target.wave_size())
}

/// The same plus `base`, at no extra cost.
pub(crate) fn lane_number_plus(b: &mut Builder, base: Value, wave_size: u32) -> Value {
    let everyone = b.i32(-1);
    count_below_halves(b, everyone, (wave_size == 64).then_some(everyone), base)
}

/// The lowest set bit of a mask that is not 0: its number as an `i32`, and as wide as the mask.
pub(crate) fn lowest(b: &mut Builder, mask: Value) -> (Value, Value) {
    let (ty, word, never_zero) = (b.type_of(mask), b.int_type(32), b.bool(true));
    let wide = b.overloaded("llvm.cttz", ty, &[mask, never_zero]);
    (b.resize(wide, word), wide)
}

/// The ops that count or ask the lanes, as arithmetic on ballots and ranks.
pub(crate) fn questions(lowering: Lowering) -> PatternSet {
    let target = lowering.target;
    // `elect`  =>  `lane_rank < 1`. After a test for equality, LLVM's `callsite-splitting` copies
    // the code up to a call that takes the rank into both arms, convergent or not.
    let elect = rule("lower-elect", op::<ElectOp>(), |b, _| {
        let rank = b.lane_rank();
        b.icmp_const(ICmp::ULT, rank, 1)
    });
    // `any(c)`  =>  `ballot(c) != 0`, and `all(c)`  =>  `ballot(!c) == 0`.
    let vote = rule("lower-vote", op::<VoteOp>(), move |b, vote| {
        let condition = vote.get_operation().operand(b.ctx, 0);
        let (witness, predicate) = match vote.get_operation().props(b.ctx) {
            Vote::Any => (condition, ICmp::NE),
            Vote::All => (b.not(condition), ICmp::EQ),
        };
        let witnesses = b.ballot(witness, target.wave_size());
        b.icmp_const(predicate, witnesses, 0)
    });
    // `lane_count`  =>  `ctpop(ballot(true))`.
    let lane_count =
        rule("lower-lane-count", op::<LaneCountOp>(), move |b, _| count_active(b, target));
    PatternSet::new()
        .with(FoldFullWave(lowering))
        .with(elect)
        .with(vote)
        .with(lane_count)
        .with(WidenBallot(target))
}

/// The ops that number a lane, as `mbcnt`.
pub(crate) fn numbers(lowering: Lowering) -> PatternSet {
    let target = lowering.target;
    // `lane_rank`  =>  `mbcnt(ballot(true))`.
    let rank = rule("lower-lane-rank", op::<LaneRankOp>(), move |b, _| {
        let active = active_lanes(b, target);
        count_below(b, active)
    });
    PatternSet::new().with(FoldFullWave(lowering)).with(rank).with(LowerLaneId(target))
}

/// Where every lane is active: `ballot(true)`  =>  all ones, `lane_rank`  =>  the lane's number, and
/// `elect`  =>  its bit of the mask 1, which takes no vector instruction.
struct FoldFullWave<'a>(Lowering<'a>);

impl Pattern for FoldFullWave<'_> {
    const NAME: &'static str = "fold-full-wave";
    type Root = AnyOp;
    type Plan = ();

    fn benefit(&self) -> u32 {
        3
    }

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::of(&[Opcode::Ballot, Opcode::LaneRank, Opcode::Elect]).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<()> {
        let asks_everyone = op.deref(ctx).operands().all(|operand| operand.as_uint(ctx) == Some(1));
        require!(asks_everyone && self.0.presence(ctx, op) == Presence::All);
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (): ()) {
        let known = match op.opcode(b.ctx) {
            Opcode::Ballot => b.int(op.result_type(b.ctx), (1 << self.0.target.wave_size()) - 1),
            Opcode::Elect => {
                let mask = b.int_type(self.0.target.wave_size());
                let first = b.int(mask, 1);
                b.simple(Opcode::InverseBallot, op.result_type(b.ctx), vec![first])
            }
            _ => lane_number(b, self.0.target),
        };
        b.replace(op, known);
    }
}

/// A 32-bit ballot in a wave of 64  =>  the low half of the whole ballot.
struct WidenBallot(Target);

impl Pattern for WidenBallot {
    const NAME: &'static str = "widen-ballot";
    type Root = BallotOp;
    type Plan = ();

    fn check(&self, ctx: &Context, ballot: BallotOp) -> Match<()> {
        require!(
            ballot.get_operation().result_type(ctx).bits(ctx) < Some(self.0.wave_size().into())
        );
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, ballot: BallotOp, (): ()) {
        let op = ballot.get_operation();
        let whole = b.ballot(op.operand(b.ctx, 0), self.0.wave_size());
        let low = b.resize(whole, op.result_type(b.ctx));
        b.replace(op, low);
    }
}

/// The lane's number  =>  `mbcnt(-1)`.
///
/// Unlike the work-item id, that is no input of the function, so no `amdgpu-no-*` promise breaks.
struct LowerLaneId(Target);

impl Pattern for LowerLaneId {
    const NAME: &'static str = "lower-lane-id";
    type Root = IdOp;
    type Plan = ();

    fn check(&self, ctx: &Context, id: IdOp) -> Match<()> {
        require!(id.get_operation().props::<Id>(ctx) == Id::Lane);
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, id: IdOp, (): ()) {
        let lane = lane_number(b, self.0);
        b.replace(id.get_operation(), lane);
    }
}

/// A fenced barrier  =>  a release fence, the bare barrier and an acquire fence.
pub(crate) struct LowerFencedBarrier;

impl Pattern for LowerFencedBarrier {
    const NAME: &'static str = "lower-fenced-barrier";
    type Root = BarrierOp;
    /// The bare barrier, and the scope of its fences.
    type Plan = (Barrier, &'static str);

    fn check(&self, ctx: &Context, barrier: BarrierOp) -> Match<Self::Plan> {
        match barrier.get_operation().props(ctx) {
            Barrier::WaveFenced => Ok((Barrier::Wave, "wavefront")),
            Barrier::WorkgroupFenced => Ok((Barrier::Workgroup, "workgroup")),
            Barrier::Wave | Barrier::Workgroup => Err(Miss::unrelated()),
        }
    }

    fn rewrite(&self, b: &mut Builder, barrier: BarrierOp, (bare, scope): Self::Plan) {
        b.fence(Ordering::Release, scope);
        b.barrier(bare);
        b.fence(Ordering::Acquire, scope);
        b.erase(barrier.get_operation());
    }
}
