//! A function as a graph of numbers: what becomes divergent along with what.

use std::ops::Range;

use pliron::linked_list::ContainsLinkedList;
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{Adjacency, Cfg, edges, interfaces::Lanes, prelude::*};

use super::{
    escapes::Escape,
    paths::{Node, arrival, block_node, node_count},
    regions::Flow,
    sources::Sources,
};
use crate::cycles::Cycles;

/// Something that can be divergent. The first are the blocks' branches, by block number; values follow.
pub(super) type Item = usize;

/// Growing a table costs as much as filling it.
const USUAL_VALUES: usize = 400;

/// Where an item is, and how it starts out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub block: usize,
    pub lanes: Lanes,
    /// It is a constant or a constant expression, and so the same in every iteration.
    pub constant: bool,
}

/// The items of one function.
#[derive(Clone, Debug)]
pub(super) struct Items {
    pub numbers: FxHashMap<Value, Item>,
    pub origins: Vec<Origin>,
    /// By block: its arguments and results.
    pub in_block: Vec<Range<Item>>,
}

impl Items {
    pub fn new(ctx: &Context, cfg: &Cfg, sources: &Sources) -> Self {
        let follower = |block| Origin { block, lanes: Lanes::FollowOperands, constant: false };
        let origins = (0..cfg.blocks.len()).map(follower).collect();
        let numbers = FxHashMap::with_capacity_and_hasher(USUAL_VALUES, Default::default());
        let mut items = Self { numbers, origins, in_block: Vec::new() };
        items.origins.reserve(USUAL_VALUES);
        for (number, block) in cfg.blocks.iter().enumerate() {
            let first = items.origins.len();
            for (index, argument) in block.deref(ctx).arguments().enumerate() {
                let lanes =
                    if number == 0 { sources.parameter(index) } else { Lanes::FollowOperands };
                items.add(argument, Origin { lanes, ..follower(number) });
            }
            items.add_results(ctx, sources, *block, number);
            items.in_block.push(first..items.origins.len());
        }
        items
    }

    /// Values in nested regions count as values of the function's block around them.
    fn add_results(&mut self, ctx: &Context, sources: &Sources, block: BlockPtr, number: usize) {
        for op in block.deref(ctx).iter(ctx) {
            let (opcode, this) = (op.opcode(ctx), op.deref(ctx));
            if let Some(flow) = Flow::of(ctx, op) {
                let receivers: FxHashSet<_> = flow.steps.iter().map(|step| step.1).collect();
                let arguments = flow.blocks.iter().flat_map(|block| block.arguments(ctx));
                for value in this.results().chain(arguments) {
                    let lanes = if receivers.contains(&value) {
                        Lanes::FollowOperands
                    } else {
                        Lanes::Divergent
                    };
                    self.add(value, Origin { block: number, lanes, constant: false });
                }
                flow.blocks.iter().for_each(|inner| self.add_results(ctx, sources, *inner, number));
                continue;
            }
            let fixed =
                opcode.is_pure() && this.operands().all(|operand| self.is_constant(operand));
            for (index, result) in this.results().enumerate() {
                let lanes = sources.result(ctx, op, opcode, index);
                let constant = fixed && lanes != Lanes::Divergent;
                let lanes = if constant { Lanes::Uniform } else { lanes };
                self.add(result, Origin { block: number, lanes, constant });
            }
        }
    }

    fn add(&mut self, value: Value, origin: Origin) {
        self.numbers.insert(value, self.origins.len());
        self.origins.push(origin);
    }

    fn is_constant(&self, value: Value) -> bool {
        self.numbers.get(&value).is_some_and(|item| self.origins[*item].constant)
    }
}

/// What each cause of divergence reaches directly.
pub(super) struct Dependences {
    /// By item: the items that are computed from it.
    pub users: Adjacency,
    /// By node: the block arguments that tell apart the edges which arrive there.
    pub merged: Adjacency,
    pub escapes: Vec<Escape<Item>>,
}

impl Dependences {
    pub fn new(ctx: &Context, cfg: &Cfg, cycles: &Cycles, items: &Items) -> Self {
        let dependences = Self {
            users: vec![Default::default(); items.origins.len()],
            merged: vec![Default::default(); node_count(cycles)],
            escapes: Vec::new(),
        };
        let mut walk =
            Walk { ctx, cfg, cycles, items, dependences, arrivals: FxHashMap::default() };
        for (number, block) in cfg.blocks.iter().enumerate() {
            walk.add_operands(*block, cycles.place(number));
            walk.add_branch(number, block.terminator(ctx));
        }
        walk.dependences
    }
}

struct Walk<'a> {
    ctx: &'a Context,
    cfg: &'a Cfg,
    cycles: &'a Cycles,
    items: &'a Items,
    dependences: Dependences,
    /// The first value that a block argument gets at a node, until another differs from it.
    arrivals: FxHashMap<(Node, Item), Option<Value>>,
}

impl Walk<'_> {
    fn add_operands(&mut self, block: BlockPtr, place: Option<usize>) {
        let (ctx, items) = (self.ctx, self.items);
        for op in block.deref(ctx).iter(ctx) {
            if let Some(flow) = Flow::of(ctx, op) {
                for (value, receiver) in flow.steps {
                    if let Some(receiver) = items.numbers.get(&receiver) {
                        self.add_use(value, *receiver, place);
                    }
                }
                flow.blocks.into_iter().for_each(|inner| self.add_operands(inner, place));
                continue;
            }
            let op = op.deref(ctx);
            for result in op.results().filter(|_| op.get_num_operands() > 0) {
                op.operands()
                    .for_each(|operand| self.add_use(operand, items.numbers[&result], place));
            }
        }
    }

    fn add_use(&mut self, value: Value, dependent: Item, user: Option<usize>) {
        if self.items.origins[dependent].lanes != Lanes::FollowOperands {
            return;
        }
        let Some(&item) = self.items.numbers.get(&value) else { return };
        let origin = self.items.origins[item];
        if origin.constant {
            return;
        }
        self.dependences.users[item].push(dependent);
        if let Some(span) = self.cycles.innermost(origin.block).map(|cycle| self.cycles.span(cycle))
            && let Some(user) = user.filter(|user| *user >= span.end)
        {
            self.dependences.escapes.push(Escape { definition: span.start, user, dependent });
        }
    }

    fn add_branch(&mut self, from: usize, terminator: OpPtr) {
        let (ctx, cycles) = (self.ctx, self.cycles);
        let operands = terminator.operands(ctx);
        let mut decides = vec![true; operands.len()];
        let mut first_edges = FxHashMap::default();
        for (edge, &to) in edges(ctx, terminator).into_iter().zip(&self.cfg.successors[from]) {
            decides[edge.operands.clone()].fill(false);
            let node = cycles.place(from).map(|_| arrival(cycles, from, to));
            let passed = &operands[edge.operands];
            let first = *first_edges.entry(to).or_insert(passed);
            for ((&value, &first), argument) in
                passed.iter().zip(first).zip(self.items.in_block[to].clone())
            {
                self.add_use(value, argument, node.map(|node| node / 2));
                // Two edges to one block are one path, but may still pass different values.
                if !self.is_same(value, first) {
                    self.dependences.users[from].push(argument);
                }
                if let Some(node) = node {
                    self.add_arrival(node, argument, value);
                    let block = block_node(cycles, to);
                    if node < block {
                        self.add_arrival(block, argument, value);
                    }
                }
            }
        }
        for (operand, _) in operands.iter().zip(decides).filter(|pair| pair.1) {
            self.add_use(*operand, from, cycles.place(from));
        }
    }

    fn add_arrival(&mut self, node: Node, argument: Item, value: Value) {
        let first = *self.arrivals.entry((node, argument)).or_insert(Some(value));
        if first.is_some_and(|first| !self.is_same(first, value)) {
            self.arrivals.insert((node, argument), None);
            self.dependences.merged[node].push(argument);
        }
    }

    fn is_same(&self, a: Value, b: Value) -> bool {
        a == b || Constant::of(self.ctx, a).is_some_and(|a| Some(a) == Constant::of(self.ctx, b))
    }
}
