//! Threads an accumulator through a loop, and issues it on the ways out.
//!
//! Other accumulators may have put blocks on the loop's edges since the plan was made. So the plan
//! holds only the header and the exits, and the blocks between them are found anew.

use pliron::{
    irbuild::inserter::OpInsertionPoint::{AtBlockEnd, BeforeOperation},
    operation::Operation,
};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_analysis::CycleId;
use wavefold_dialects::{gpu::Combiner, incoming, prelude::*};
use wavefold_rewrite::Builder;

use super::loops::Loops;
use crate::update::{Update, discard};

/// One register for one stream of updates in one loop.
pub(super) struct Accumulator {
    header: BlockPtr,
    /// The header's immediate dominator.
    before: BlockPtr,
    /// Each edge out of the loop, as a branch and the place of its successor.
    exits: Vec<(OpPtr, usize)>,
    /// The nearest block that every way out passes.
    last_common: Option<usize>,
    updates: Vec<Update>,
    is_always_issued: bool,
}

impl Accumulator {
    pub fn new(ctx: &Context, loops: &Loops, cycle: CycleId) -> Self {
        let (cfg, header) = (&loops.cfg, loops.cycles.header(cycle));
        let (mut exits, mut last_common) = (Vec::new(), None);
        for block in loops.cycles.blocks(cycle) {
            let leaving = cfg.successors[block]
                .iter()
                .enumerate()
                .filter(|(_, to)| !loops.cycles.contains(cycle, **to));
            for (index, _) in leaving {
                exits.push((cfg.blocks[block].terminator(ctx), index));
                let mut above = std::iter::successors(last_common.or(Some(block)), |at| {
                    cfg.dominators.parent(*at)
                });
                last_common = above.find(|at| cfg.dominators.dominates(*at, block));
            }
        }
        let before = cfg.dominators.parent(header).expect("nothing branches to the entry");
        let (header, before) = (cfg.blocks[header], cfg.blocks[before]);
        Self { header, before, exits, last_common, updates: Vec::new(), is_always_issued: false }
    }

    pub fn add(&mut self, ctx: &Context, loops: &Loops, update: Update) {
        let blocks = loops.cfg.number(update.op.block(ctx)).zip(self.last_common);
        self.is_always_issued |=
            blocks.is_some_and(|(block, last)| loops.cfg.dominators.dominates(block, last));
        self.updates.push(update);
    }

    /// Replaces all the updates when the first one's turn comes, which is last.
    pub fn take_over(&self, b: &mut Builder, first: Update) {
        if first.op != self.updates[0].op {
            return;
        }
        let blocks = self.blocks(b.ctx);
        self.hoist(b, first.address(b.ctx), &blocks);
        let combiner = Combiner::for_atomic(first.kind).expect("the plan checked the kind");

        b.move_to(BeforeOperation(self.before.terminator(b.ctx)));
        let identity = b.identity(combiner, first.op.result_type(b.ctx));
        let flags = (!self.is_always_issued).then(|| (b.bool(false), b.bool(true)));
        let mut carried = vec![self.thread(b, &blocks, identity, |b, update, sum| {
            b.move_to(BeforeOperation(update.op));
            b.locate_as(update.op);
            b.combine(combiner, sum, update.operand(b.ctx))
        })];
        carried.extend(flags.map(|(no, yes)| self.thread(b, &blocks, no, |_, _, _| yes)));

        b.locate_as(first.op);
        for way_out in self.split_exits(b) {
            let mut pass = |values: &FxHashMap<BlockPtr, Value>| {
                let ty = values[&self.header].get_type(b.ctx);
                way_out.add_argument(b.ctx, ty, |ctx, branch| values[&branch.block(ctx)])
            };
            let passed: Vec<_> = carried.iter().map(&mut pass).collect();
            let issue = |b: &mut Builder| {
                first.reissue(b, &first.address(b.ctx), passed[0]);
                Vec::new()
            };
            b.move_to(BeforeOperation(way_out.terminator(b.ctx)));
            match passed.get(1) {
                Some(&was_issued) => b.if_then(was_issued, Vec::new(), issue),
                None => issue(b),
            };
        }
        self.updates.iter().for_each(|update| discard(b, update.op));
    }

    /// The loop's blocks in reverse postorder.
    fn blocks(&self, ctx: &Context) -> Vec<BlockPtr> {
        let exits: FxHashSet<_> = self.exits.iter().collect();
        let mut seen = FxHashSet::from_iter([self.header]);
        let (mut path, mut order) = (vec![(self.header, 0)], Vec::new());
        while let Some((block, index)) = path.pop() {
            let branch = block.terminator(ctx);
            if index == branch.deref(ctx).get_num_successors() {
                order.push(block);
                continue;
            }
            path.push((block, index + 1));
            let next = branch.deref(ctx).get_successor(index);
            if !exits.contains(&(branch, index)) && seen.insert(next) {
                path.push((next, 0));
            }
        }
        order.reverse();
        order
    }

    /// Moves the ops that compute these invariant values to before the loop.
    fn hoist(&self, b: &mut Builder, mut needed: Vec<Value>, blocks: &[BlockPtr]) {
        let inside: FxHashSet<_> = blocks.iter().copied().collect();
        let mut moving = FxHashSet::default();
        while let Some(value) = needed.pop() {
            if let Some(op) = value
                .defining_op()
                .filter(|op| inside.contains(&op.block(b.ctx)) && moving.insert(*op))
            {
                needed.extend(op.operands(b.ctx));
            }
        }
        let ops: Vec<_> = blocks
            .iter()
            .flat_map(|block| block.ops(b.ctx))
            .filter(|op| moving.contains(op))
            .collect();
        for op in ops {
            b.rewriter.move_operation(b.ctx, op, BeforeOperation(self.before.terminator(b.ctx)));
        }
    }

    /// Builds a variable that `advance` assigns at each update. Returns its value at each block's end.
    fn thread(
        &self,
        b: &mut Builder,
        blocks: &[BlockPtr],
        initial: Value,
        mut advance: impl FnMut(&mut Builder, Update, Value) -> Value,
    ) -> FxHashMap<BlockPtr, Value> {
        let updates: FxHashMap<_, _> =
            self.updates.iter().map(|update| (update.op, *update)).collect();
        let (mut at_end, mut joins) = (FxHashMap::default(), Vec::new());
        for &block in blocks {
            let mut arriving =
                block.preds(b.ctx).into_iter().map(|from| at_end.get(&from).copied());
            let agreed = arriving
                .next()
                .flatten()
                .filter(|value| arriving.all(|other| other == Some(*value)));
            let start = agreed.unwrap_or_else(|| {
                joins.push(block);
                block.add_argument(b.ctx, initial.get_type(b.ctx), |_, _| initial)
            });
            let here = block.ops(b.ctx).into_iter().filter_map(|op| updates.get(&op));
            at_end.insert(block, here.fold(start, |value, update| advance(b, *update, value)));
        }
        for (branch, passed) in joins.into_iter().flat_map(|join| incoming(b.ctx, join)) {
            if let Some(value) = at_end.get(&branch.block(b.ctx)) {
                Operation::replace_operand(branch, b.ctx, passed.end - 1, *value);
            }
        }
        at_end
    }

    /// Puts a block before each block that the loop leaves for, on the edges from the loop.
    fn split_exits(&self, b: &mut Builder) -> Vec<BlockPtr> {
        let (mut ways_out, mut by_target) = (Vec::new(), FxHashMap::default());
        for &(branch, index) in &self.exits {
            let target = branch.deref(b.ctx).get_successor(index);
            let way_out = *by_target.entry(target).or_insert_with(|| {
                b.move_to(BeforeOperation(branch));
                let types = target
                    .arguments(b.ctx)
                    .iter()
                    .map(|argument| argument.get_type(b.ctx))
                    .collect();
                let way_out = b.new_block("flush", types);
                b.move_to(AtBlockEnd(way_out));
                b.branch(target, way_out.arguments(b.ctx));
                ways_out.push(way_out);
                way_out
            });
            Operation::replace_successor(branch, b.ctx, index, way_out);
        }
        ways_out
    }
}
