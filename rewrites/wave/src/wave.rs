//! Wave operations as functions that leave only stock ops behind.

use pliron::{
    basic_block::BasicBlock,
    irbuild::{
        inserter::OpInsertionPoint::{AtBlockEnd, AtBlockStart},
        listener::DummyListener,
        rewriter::IRRewriter,
    },
    linked_list::ContainsLinkedList,
    operation::Operation,
};
use wavefold_dialects::{
    gpu::{Barrier, Combiner, Id, Shuffle, Vote},
    prelude::*,
};
use wavefold_rewrite::{Builder, PatternSet, Remarks, apply_once};
use wavefold_target::Target;

use crate::{
    intrinsics::ToIntrinsic,
    lowering::{Lowering, Strategy},
    pass::lower,
};

/// Builds wave operations for one chip, straight as pliron-llvm's own ops. No pass has to follow.
///
/// Each method means what the [`gpu`](wavefold_dialects::gpu) op of its name means, and is right in
/// every active lane, under divergence and in partial waves. Values are integers, floats, pointers
/// or vectors of them; lane numbers are `i32`.
///
/// Some operations need a loop, which splits the builder's block. The builder always ends up just
/// after the operation. In a region that must stay one block, an operation that cannot do without
/// a loop is left as its `gpu` op, for `lower-wave` to take once the region is gone.
///
/// ```
/// use wavefold_dialects::{gpu::Combiner, prelude::*};
/// use wavefold_rewrite::Builder;
/// use wavefold_wave::Wave;
///
/// /// Where this lane's items go, when the wave appends all of its items at `base`.
/// fn first_slot(b: &mut Builder, wave: Wave, base: Value, items: Value) -> Value {
///     let before = wave.exclusive_scan(b, Combiner::Add, items);
///     b.add(base, before)
/// }
/// ```
///
/// # Panics
/// A reduction or scan panics if its combiner does not fit the type, or the type is a float wider
/// than a double. A cluster's size must be a power of two.
#[derive(Clone, Copy, Debug)]
pub struct Wave(Lowering<'static>);

impl Wave {
    /// Operations for this chip and its wave size.
    pub fn new(target: Target) -> Self {
        Self(Lowering::new(target))
    }

    /// Chooses how reductions and scans combine lanes.
    #[must_use]
    pub fn with_strategy(self, strategy: Strategy) -> Self {
        Self(Lowering { strategy, ..self.0 })
    }

    /// Promises that every lane of the wave exists and is active wherever these operations stand.
    /// Reductions and scans then need no whole-wave mode. Results are unspecified if it is not so.
    #[must_use]
    pub fn with_all_lanes_active(self) -> Self {
        Self(Lowering { promises_all_lanes: true, ..self.0 })
    }

    /// Makes the float sum of no lanes +0.0, and not -0.0. A sum of negative zeros may then be either.
    #[must_use]
    pub fn with_positive_zero(self) -> Self {
        Self(Lowering { sums_from_positive_zero: true, ..self.0 })
    }

    /// The mask of the active lanes in which `condition` holds, with as many bits as a wave has lanes.
    pub fn ballot(self, b: &mut Builder, condition: Value) -> Value {
        self.value(b, |b| b.ballot(condition, self.0.target.wave_size()))
    }

    /// True in the lowest active lane alone.
    pub fn elect(self, b: &mut Builder) -> Value {
        self.value(b, |b| b.elect())
    }

    /// Whether `condition` holds in every active lane.
    pub fn all(self, b: &mut Builder, condition: Value) -> Value {
        self.value(b, |b| b.vote(Vote::All, condition))
    }

    /// Whether `condition` holds in any active lane.
    pub fn any(self, b: &mut Builder, condition: Value) -> Value {
        self.value(b, |b| b.vote(Vote::Any, condition))
    }

    /// This lane's number in its wave.
    pub fn lane_id(self, b: &mut Builder) -> Value {
        self.value(b, |b| b.id(Id::Lane))
    }

    /// The number of active lanes below this one.
    pub fn lane_rank(self, b: &mut Builder) -> Value {
        self.value(b, |b| b.lane_rank())
    }

    /// The number of active lanes.
    pub fn lane_count(self, b: &mut Builder) -> Value {
        self.value(b, |b| b.lane_count())
    }

    /// The value of an active lane, whose number is the same in all active lanes.
    pub fn broadcast(self, b: &mut Builder, value: Value, lane: Value) -> Value {
        self.value(b, |b| b.read_lane(value, lane))
    }

    /// The value of the lowest active lane.
    pub fn broadcast_first(self, b: &mut Builder, value: Value) -> Value {
        self.value(b, |b| b.read_first_lane(value))
    }

    /// The value of `lane`. Every shuffle gives an unspecified value if its source is inactive or
    /// outside the wave.
    pub fn shuffle(self, b: &mut Builder, value: Value, lane: Value) -> Value {
        self.value(b, |b| b.shuffle(Shuffle::Index, value, lane))
    }

    /// The value of the lane whose number is this one's xor `mask`.
    pub fn shuffle_xor(self, b: &mut Builder, value: Value, mask: Value) -> Value {
        self.value(b, |b| b.shuffle(Shuffle::Xor, value, mask))
    }

    /// The value of the lane `distance` below this one.
    pub fn shuffle_up(self, b: &mut Builder, value: Value, distance: Value) -> Value {
        self.value(b, |b| b.shuffle(Shuffle::Up, value, distance))
    }

    /// The value of the lane `distance` above this one.
    pub fn shuffle_down(self, b: &mut Builder, value: Value, distance: Value) -> Value {
        self.value(b, |b| b.shuffle(Shuffle::Down, value, distance))
    }

    /// Combines the active lanes.
    pub fn reduce(self, b: &mut Builder, combiner: Combiner, value: Value) -> Value {
        self.fold(b, combiner, value, |b| b.reduce(combiner, value))
    }

    /// Combines the active lanes of each aligned cluster of `lanes` lanes.
    pub fn reduce_clusters(
        self,
        b: &mut Builder,
        combiner: Combiner,
        value: Value,
        lanes: u32,
    ) -> Value {
        assert!(lanes.is_power_of_two(), "a cluster of {lanes} lanes is not a power of two");
        self.fold(b, combiner, value, |b| b.reduce_clusters(combiner, value, lanes))
    }

    /// Combines this lane and the active lanes below it.
    pub fn inclusive_scan(self, b: &mut Builder, combiner: Combiner, value: Value) -> Value {
        self.fold(b, combiner, value, |b| b.inclusive_scan(combiner, value).0)
    }

    /// Combines the active lanes below this one. The lowest gets the combiner's identity.
    pub fn exclusive_scan(self, b: &mut Builder, combiner: Combiner, value: Value) -> Value {
        self.fold(b, combiner, value, |b| b.exclusive_scan(combiner, value).0)
    }

    /// Waits for the wave or the workgroup, between fences if the barrier is a fenced one.
    pub fn barrier(self, b: &mut Builder, barrier: Barrier) {
        self.lowered(b, |b| {
            b.barrier(barrier);
            Vec::new()
        });
    }

    fn fold(
        self,
        b: &mut Builder,
        combiner: Combiner,
        value: Value,
        build: impl FnOnce(&mut Builder) -> Value,
    ) -> Value {
        let ty = b.type_of(value);
        let fits = match ty.shape(b.ctx).0 {
            TypeKind::Float(float) => combiner.is_float() && float.bits() <= 64,
            scalar => !combiner.is_float() && matches!(scalar, TypeKind::Int(_)),
        };
        assert!(
            fits,
            "`{}` cannot combine values of type `{}`",
            combiner.keyword(),
            ty.spelling(b.ctx)
        );
        self.value(b, build)
    }

    fn value(self, b: &mut Builder, build: impl FnOnce(&mut Builder) -> Value) -> Value {
        self.lowered(b, |b| vec![build(b)])[0]
    }

    /// Builds portable ops in a region of their own, lowers them there, and moves what they became
    /// to the builder. So the patterns see none of the caller's ops, and the cost is that of the
    /// one operation.
    fn lowered(
        self,
        b: &mut Builder,
        build: impl FnOnce(&mut Builder) -> Vec<Value>,
    ) -> Vec<Value> {
        let scratch = Operation::new(
            b.ctx,
            Opcode::Aggregate.op_info(),
            Vec::new(),
            Vec::new(),
            Vec::new(),
            1,
        );
        let region = b.append(scratch).deref(b.ctx).get_region(0);
        let block = BasicBlock::new(b.ctx, None, Vec::new());
        block.insert_at_back(region, b.ctx);

        let mut rewriter = IRRewriter::<DummyListener>::default();
        let mut inner = Builder::before(b.ctx, &mut rewriter, scratch);
        inner.move_to(AtBlockEnd(block));
        let results = build(&mut inner);
        let end = Opcode::Return.create(inner.ctx, Vec::new(), results);
        inner.append(end);

        let remarks = &mut Remarks::new();
        let allows_loops = Some(b.current_block().may_split(b.ctx));
        lower(b.ctx, scratch, Lowering { allows_loops, ..self.0 }, remarks);
        apply_once(b.ctx, scratch, &PatternSet::new().with(ToIntrinsic(self.0.target)), remarks);

        let results = end.operands(b.ctx);
        Operation::erase(end, b.ctx);
        let blocks: Vec<_> = region.deref(b.ctx).iter(b.ctx).collect();
        splice(b, &blocks);
        b.erase(scratch);
        results
    }
}

/// Moves blocks, of which the last has no terminator, to where the builder stands.
fn splice(b: &mut Builder, blocks: &[BlockPtr]) {
    let rest = (blocks.len() > 1).then(|| b.split("rest", Vec::new()));
    for op in blocks[0].ops(b.ctx) {
        op.unlink(b.ctx);
        b.append(op);
    }
    let Some(rest) = rest else { return };
    for &block in &blocks[1..] {
        block.unlink(b.ctx);
        block.insert_before(b.ctx, rest);
        b.move_to(AtBlockEnd(block));
    }
    b.branch(rest, Vec::new());
    b.move_to(AtBlockStart(rest));
}
