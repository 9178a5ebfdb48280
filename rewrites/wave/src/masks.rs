//! The operations that are arithmetic on a ballot, and the barriers.

use std::any::TypeId;

use pliron::linked_list::LinkedList;
use wavefold_dialects::{
    OpcodeSet,
    gpu::{BallotOp, Barrier, BarrierOp, ElectOp, Id, IdOp, LaneCountOp, LaneRankOp, Vote, VoteOp},
    prelude::*,
};
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, require};
use wavefold_target::Target;

/// The mask of the active lanes.
pub(crate) fn active_lanes(b: &mut Builder, target: Target) -> Value {
    let everyone = b.bool(true);
    b.ballot(everyone, target.wave_size())
}

/// How many bits of a mask are set, as an `i32`.
pub(crate) fn count(b: &mut Builder, mask: Value) -> Value {
    let (ty, word) = (b.type_of(mask), b.int_type(32));
    let count = b.overloaded("llvm.ctpop", ty, &[mask]);
    b.resize(count, word)
}

/// How many bits of a mask are set below this lane's.
pub(crate) fn count_below(b: &mut Builder, mask: Value) -> Value {
    let word = b.int_type(32);
    let low = b.resize(mask, word);
    let high = (b.type_of(mask) != word).then(|| {
        let high = b.binary_const(Opcode::LShr, mask, 32);
        b.resize(high, word)
    });
    count_below_halves(b, low, high)
}

fn count_below_halves(b: &mut Builder, low: Value, high: Option<Value>) -> Value {
    let (word, zero) = (b.int_type(32), b.i32(0));
    let in_low = b.intrinsic("llvm.amdgcn.mbcnt.lo", word, &[low, zero]);
    high.map_or(in_low, |high| b.intrinsic("llvm.amdgcn.mbcnt.hi", word, &[high, in_low]))
}

/// The lowest set bit of a mask that is not 0: its number as an `i32`, and as wide as the mask.
pub(crate) fn lowest(b: &mut Builder, mask: Value) -> (Value, Value) {
    let (ty, word, never_zero) = (b.type_of(mask), b.int_type(32), b.bool(true));
    let wide = b.overloaded("llvm.cttz", ty, &[mask, never_zero]);
    (b.resize(wide, word), wide)
}

/// Defines a pattern that always replaces an op of one type with one value.
macro_rules! expansion {
    ($(#[$doc:meta])* $name:ident = $text:literal, $root:ty, |$b:ident, $target:pat_param, $op:pat_param| $value:block) => {
        $(#[$doc])*
        pub(crate) struct $name(pub Target);

        impl Pattern for $name {
            const NAME: &'static str = $text;
            type Root = $root;
            type Plan = ();

            fn check(&self, _: &Context, _: $root) -> Match<()> {
                Ok(())
            }

            fn rewrite(&self, $b: &mut Builder, root: $root, (): ()) {
                let ($target, $op) = (self.0, root.get_operation());
                let value = $value;
                $b.replace(root.get_operation(), value);
            }
        }
    };
}

expansion! {
    /// `elect`  =>  `lane_rank == 0`.
    LowerElect = "lower-elect", ElectOp, |b, _, _| {
        let rank = b.lane_rank();
        b.icmp_const(ICmp::EQ, rank, 0)
    }
}

expansion! {
    /// `any(c)`  =>  `ballot(c) != 0`, and `all(c)`  =>  `ballot(!c) == 0`.
    LowerVote = "lower-vote", VoteOp, |b, target, op| {
        let condition = op.operand(b.ctx, 0);
        let (witness, predicate) = match op.props(b.ctx) {
            Vote::Any => (condition, ICmp::NE),
            Vote::All => (b.not(condition), ICmp::EQ),
        };
        let witnesses = b.ballot(witness, target.wave_size());
        b.icmp_const(predicate, witnesses, 0)
    }
}

expansion! {
    /// `lane_rank`  =>  `mbcnt(ballot(true))`.
    LowerLaneRank = "lower-lane-rank", LaneRankOp, |b, target, _| {
        let active = active_lanes(b, target);
        count_below(b, active)
    }
}

expansion! {
    /// `lane_count`  =>  `ctpop(ballot(true))`.
    LowerLaneCount = "lower-lane-count", LaneCountOp, |b, target, _| {
        let active = active_lanes(b, target);
        count(b, active)
    }
}

/// A 32-bit ballot in a wave of 64  =>  the low half of the whole ballot.
pub(crate) struct WidenBallot(pub Target);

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
pub(crate) struct LowerLaneId(pub Target);

impl Pattern for LowerLaneId {
    const NAME: &'static str = "lower-lane-id";
    type Root = IdOp;
    type Plan = ();

    fn check(&self, ctx: &Context, id: IdOp) -> Match<()> {
        require!(id.get_operation().props::<Id>(ctx) == Id::Lane);
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, id: IdOp, (): ()) {
        let everyone = b.i32(-1);
        let lane = count_below_halves(b, everyone, (self.0.wave_size() == 64).then_some(everyone));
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

/// A second `ballot(true)` or `lane_rank` in a block  =>  the first.
///
/// The same lanes are active throughout a block, until a call that may end or start some.
pub(crate) struct ShareActiveLanes;

impl Pattern for ShareActiveLanes {
    const NAME: &'static str = "share-active-lanes";
    type Root = AnyOp;
    type Plan = OpPtr;

    fn benefit(&self) -> u32 {
        2
    }

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::of(&[Opcode::Ballot, Opcode::LaneRank]).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<OpPtr> {
        let asks_everyone =
            |op: OpPtr| op.deref(ctx).operands().all(|operand| operand.as_uint(ctx) == Some(1));
        require!(asks_everyone(op));
        let (opcode, ty) = (op.opcode(ctx), op.result_type(ctx));
        std::iter::successors(op.deref(ctx).get_prev(), |earlier| earlier.deref(ctx).get_prev())
            .take_while(|earlier| !may_change_lanes(ctx, *earlier))
            .find(|earlier| {
                earlier.opcode(ctx) == opcode
                    && earlier.result_type(ctx) == ty
                    && asks_everyone(*earlier)
            })
            .ok_or_else(Miss::unrelated)
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, earlier: OpPtr) {
        b.replace(op, earlier.result(b.ctx));
    }
}

fn may_change_lanes(ctx: &Context, op: OpPtr) -> bool {
    let Some(call) = Call::of(ctx, op) else { return op.opcode(ctx) == Opcode::Other };
    call.intrinsic(ctx)
        .is_none_or(|name| name.starts_with("llvm.amdgcn.") && !name.contains(".mbcnt."))
}
