//! Keeps each lane's own accesses in order with the atomic that a leader issues for it.
//!
//! To LLVM every lane is a thread, and the other lanes' path holds no atomic. It may reuse their
//! loads across that path, or copy the code around it into both arms, which then run one after the
//! other. A wave barrier forbids the copy, its fences forbid the reuse, and neither is an instruction.

use rustc_hash::FxHashMap;
use wavefold_dialects::{Builder, Cfg, Conduct, OpcodeSet, Root, gpu::Barrier, prelude::*};
use wavefold_target::RmwKind;

use crate::{Subject, update::Update};

/// The barriers around one combined atomic.
#[derive(Clone, Copy, Default)]
pub(super) struct Order {
    before: Option<Barrier>,
    after: Option<Barrier>,
}

impl Order {
    pub fn around<T>(self, b: &mut Builder, build: impl FnOnce(&mut Builder) -> T) -> T {
        self.before.map(|barrier| b.barrier(barrier));
        let built = build(b);
        self.after.map(|barrier| b.barrier(barrier));
        built
    }
}

/// The ops of a function that could tell when a relaxed atomic happens.
pub(super) struct Witnesses {
    count: usize,
    /// For each update, whether one may run after it.
    follow: FxHashMap<OpPtr, bool>,
}

fn is_witness(ctx: &Context, op: OpPtr) -> bool {
    let meaning = op.meaning(ctx);
    let is_blind = |update: Update| update.kind != RmwKind::Xchg && !update.result_is_used(ctx);
    matches!(meaning.conduct, Conduct::Synchronizes | Conduct::Unknown)
        || meaning.volatile
        || (meaning.atomic && !Update::of(ctx, op).is_some_and(is_blind))
}

impl Witnesses {
    pub fn new(ctx: &Context, subject: &Subject, cfg: &Cfg) -> Self {
        let others = OpcodeSet::of(&[Opcode::Fence, Opcode::Barrier, Opcode::Call, Opcode::Other]);
        let ops =
            subject.function.ops_among(ctx, others.union(Atomic::OPCODES).union(Update::OPCODES));
        let witnesses: Vec<_> = ops.iter().filter(|op| is_witness(ctx, **op)).collect();

        // By block: whether a witness comes after the place that the walk below has reached.
        let mut is_ahead = vec![false; cfg.blocks.len()];
        let mut pending: Vec<_> =
            witnesses.iter().filter_map(|op| cfg.number(op.block(ctx))).collect();
        pending.dedup();
        while let Some(block) = pending.pop() {
            let earlier = cfg.predecessors[block].iter();
            pending.extend(earlier.filter(|from| !std::mem::replace(&mut is_ahead[**from], true)));
        }
        let mut follow = FxHashMap::default();
        for &op in ops.iter().rev() {
            let Some(block) = cfg.number(op.block(ctx)) else { continue };
            follow.extend(Update::of(ctx, op).map(|_| (op, is_ahead[block])));
            is_ahead[block] |= is_witness(ctx, op);
        }
        Self { count: witnesses.len(), follow }
    }

    pub fn order(&self, ctx: &Context, subject: &Subject, update: Update) -> Order {
        use Ordering::{AcqRel, Acquire, Release, SeqCst};
        // A subgroup's barrier may not stand in divergent code.
        if subject.facts.spirv {
            return Order::default();
        }
        let is_called = !subject.facts.convention.is_entry();
        let has_others = self.count > usize::from(is_witness(ctx, update.op));
        let is_followed = has_others && self.follow.get(&update.op) != Some(&false);
        let barrier = |orders: bool, is_seen: bool| match orders {
            true => Some(Barrier::WaveFenced),
            false => (is_seen || is_called).then_some(Barrier::Wave),
        };
        let ordering = update.atomic.map(|atomic| atomic.access(ctx).ordering);
        Order {
            before: barrier(matches!(ordering, Some(Release | AcqRel | SeqCst)), has_others),
            after: barrier(matches!(ordering, Some(Acquire | AcqRel | SeqCst)), is_followed),
        }
    }
}
