//! Threads an accumulator through a loop, and issues it on the ways out.
//!
//! Other accumulators may have put blocks on the loop's edges since the plan was made. So the plan
//! holds only the header and the exits, and the blocks between them are found anew.

use pliron::{irbuild::inserter::OpInsertionPoint::BeforeOperation, operation::Operation};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_analysis::CycleId;
use wavefold_dialects::{gpu::Combiner, incoming, prelude::*};
use wavefold_rewrite::Builder;

use super::{counters::StepTest, exits::Exits, loops::Loops, recipe::Recipe};
use crate::{
    edit::{discard, interpose},
    hide::{self, Disguise},
    update::Update,
};

/// One register for one stream of updates in one loop.
pub(super) struct Accumulator {
    header: BlockPtr,
    /// The terminator of the header's immediate dominator.
    before: OpPtr,
    exits: Exits,
    address: Recipe,
    is_always_issued: bool,
    pub updates: Vec<Update>,
    /// Updates wait only if these show that the loop ends.
    pub tests: Vec<(StepTest, Recipe)>,
    /// Whether a lane's updates wait only once it has made one together with another lane.
    pub needs_company: bool,
    /// An update that does not wait wears this, so that no later pass spends code on it.
    pub disguise: Option<Disguise>,
}

/// A variable's value at the end of each block.
type AtEnds = FxHashMap<BlockPtr, Value>;

impl Accumulator {
    pub fn new(
        ctx: &Context,
        loops: &Loops,
        cycle: CycleId,
        address: Recipe,
        exits: Exits,
    ) -> Self {
        let Loops { cfg, cycles } = loops;
        let before = cfg.dominators.parent(cycles.header(cycle));
        Self {
            header: cfg.blocks[cycles.header(cycle)],
            before: cfg.blocks[before.expect("nothing branches to the entry")].terminator(ctx),
            exits,
            address,
            is_always_issued: false,
            updates: Vec::new(),
            tests: Vec::new(),
            needs_company: false,
            disguise: None,
        }
    }

    pub fn add(&mut self, ctx: &Context, loops: &Loops, update: Update) {
        let blocks = loops.cfg.number(update.op.block(ctx)).zip(self.exits.last_common);
        self.is_always_issued |=
            blocks.is_some_and(|(block, last)| loops.cfg.dominators.dominates(block, last));
        self.updates.push(update);
    }

    pub fn describe(&self) -> String {
        let proviso = match (self.tests.is_empty(), self.needs_company) {
            (true, false) => "",
            (false, false) => ", if a test of the step shows that the loop ends",
            (true, true) => ", if several lanes add to it",
            (false, true) => {
                ", if several lanes add to it and a test of the step shows that the loop ends"
            }
        };
        format!("it accumulates in a register, and is issued once after the loop{proviso}")
    }

    pub fn apply(&self, b: &mut Builder) {
        let (first, blocks) = (self.updates[0], self.blocks(b.ctx));
        let combiner = Combiner::for_atomic(first.kind).expect("the plan checked the kind");
        let stand_at = |b: &mut Builder, update: Update| {
            b.move_to(BeforeOperation(update.op));
            b.locate_as(update.op);
        };
        b.move_to(BeforeOperation(self.before));
        b.locate_as(self.before);
        let identity = b.identity(combiner, first.op.result_type(b.ctx));
        let ends = self.test_steps(b);

        // For each update that may be unable to wait: whether it does.
        let mut waits = FxHashMap::default();
        let is_sure = ends.is_none() && !self.needs_company;
        let has_waited = (!is_sure || !self.is_always_issued).then(|| {
            let no = b.bool(false);
            self.thread(b, &blocks, no, |b, update, has_waited| {
                stand_at(b, update);
                let may_wait = self.may_wait(b, ends, has_waited);
                waits.extend(may_wait.map(|it| (update.op, it)));
                may_wait.unwrap_or_else(|| b.bool(true))
            })
        });
        let sum = self.thread(b, &blocks, identity, |b, update, sum| {
            stand_at(b, update);
            let merged = b.combine(combiner, sum, update.operand(b.ctx));
            // Without the test of the step, the sum is never issued and may hold anything.
            if self.needs_company { b.select(waits[&update.op], merged, sum) } else { merged }
        });
        self.flush(b, &sum, has_waited.as_ref());

        for &update in self.updates.iter().rev() {
            if let Some(&waits) = waits.get(&update.op) {
                stand_at(b, update);
                let at_once = b.not(waits);
                b.if_then(at_once, Vec::new(), |b| {
                    hide::reissue(b, update, self.disguise, update.operand(b.ctx));
                    Vec::new()
                });
            }
            discard(b, update.op);
        }
        self.address.discard_unused(b);
    }

    /// The loop may not have looked at the step, so the answer is frozen.
    fn test_steps(&self, b: &mut Builder) -> Option<Value> {
        let mut all = None;
        for (test, recipe) in &self.tests {
            let inputs = recipe.build(b);
            let ends = test.build(b, &inputs);
            all = Some(all.map_or(ends, |others| b.and(others, ends)));
        }
        all.map(|all| b.freeze(all))
    }

    fn may_wait(&self, b: &mut Builder, ends: Option<Value>, has_waited: Value) -> Option<Value> {
        if !self.needs_company {
            return ends;
        }
        let lanes = b.lane_count();
        let has_company = b.icmp_const(ICmp::UGT, lanes, 1);
        let is_open = b.or(has_waited, has_company);
        Some(ends.map_or(is_open, |ends| b.and(ends, is_open)))
    }

    /// Issues the sum on each way out. The address is computed there, and only for lanes that did so
    /// in the loop, so that nothing runs on operands that it would not have met.
    fn flush(&self, b: &mut Builder, sum: &AtEnds, has_waited: Option<&AtEnds>) {
        let first = self.updates[0];
        // An alias scope may speak of one round alone.
        let mut attachments = first.op.attachments(b.ctx);
        attachments.retain(|kind| !matches!(kind, "alias.scope" | "noalias"));
        first.op.set_attachments(b.ctx, attachments);
        b.locate_as(first.op);
        for way_out in self.split_exits(b) {
            let mut pass = |values: &AtEnds| {
                let ty = values[&self.header].get_type(b.ctx);
                way_out.add_argument(b.ctx, ty, |ctx, branch| values[&branch.block(ctx)])
            };
            let (sum, has_waited) = (pass(sum), has_waited.map(pass));
            let issue = |b: &mut Builder| {
                let address = self.address.build(b);
                first.reissue(b, &address, sum);
                Vec::new()
            };
            b.move_to(BeforeOperation(way_out.terminator(b.ctx)));
            match has_waited {
                Some(has_waited) => b.if_then(has_waited, Vec::new(), issue),
                None => issue(b),
            };
        }
    }

    /// The loop's blocks in reverse postorder.
    fn blocks(&self, ctx: &Context) -> Vec<BlockPtr> {
        let exits: FxHashSet<_> = self.exits.edges.iter().collect();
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

    /// Builds a variable that `advance` assigns at each update.
    fn thread(
        &self,
        b: &mut Builder,
        blocks: &[BlockPtr],
        initial: Value,
        mut advance: impl FnMut(&mut Builder, Update, Value) -> Value,
    ) -> AtEnds {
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
        let (mut targets, mut edges) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for &(branch, index) in &self.exits.edges {
            let target = branch.deref(b.ctx).get_successor(index);
            targets.extend((!edges.contains_key(&target)).then_some(target));
            edges.entry(target).or_default().push((branch, index));
        }
        targets.iter().map(|target| interpose(b, &edges[target], "flush")).collect()
    }
}
