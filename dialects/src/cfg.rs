//! A function's control flow as a graph of numbers.

use pliron::{
    context::{Context, Ptr},
    linked_list::ContainsLinkedList,
    region::Region,
};
use rustc_hash::FxHashMap;

use crate::{Adjacency, BlockPtr, Dominators, Function};

/// The blocks of a function, numbered in their order from the entry, which is 0. Any change to
/// control flow outdates it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cfg {
    /// The block with each number.
    pub blocks: Vec<BlockPtr>,
    /// One entry for each edge, in the order of the terminator's successors.
    pub successors: Adjacency,
    /// One entry for each edge, in the order of the blocks.
    pub predecessors: Adjacency,
    /// The dominator tree.
    pub dominators: Dominators,
    numbers: FxHashMap<BlockPtr, usize>,
}

impl Cfg {
    /// The graph of a function that has a body.
    pub fn new(ctx: &Context, function: Function) -> Self {
        Self::of_region(ctx, function.0.deref(ctx).get_region(0))
    }

    /// The graph of a region's own blocks, of which there must be one at least.
    pub fn of_region(ctx: &Context, region: Ptr<Region>) -> Self {
        let blocks: Vec<_> = region.deref(ctx).iter(ctx).collect();
        let numbers: FxHashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let mut successors: Adjacency = vec![Default::default(); blocks.len()];
        let mut predecessors = successors.clone();
        for (from, block) in blocks.iter().enumerate() {
            let Some(terminator) = block.deref(ctx).get_tail() else { continue };
            for to in terminator.deref(ctx).successors().filter_map(|target| numbers.get(&target)) {
                successors[from].push(*to);
                predecessors[*to].push(from);
            }
        }
        let dominators = Dominators::new(&successors, &predecessors, 0);
        Self { blocks, successors, predecessors, dominators, numbers }
    }

    /// The number of a block, or `None` if it is in a nested region or was added since.
    pub fn number(&self, block: BlockPtr) -> Option<usize> {
        self.numbers.get(&block).copied()
    }
}
