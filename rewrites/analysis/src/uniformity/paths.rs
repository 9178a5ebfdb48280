//! Where the lanes that part at a branch can meet again.
//!
//! The search runs on an acyclic copy of the control flow. Back edges lead to a node at the end of
//! their cycle, which stands for all later iterations and so leads to every exit. Edges that leave
//! a cycle pass through a landing node before their target.
//!
//! Each side of the branch spreads a label through that graph, and a node that two labels reach is
//! a join. A label covers all that its node dominates, so it jumps straight to that node's
//! dominance frontier. A branch then costs a few steps, however much code it guards.

use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};

use rustc_hash::FxHashSet;
use wavefold_dialects::{Adjacency, Cfg};

use crate::{CycleId, Cycles};

/// The steps that all searches of a function may take together, for each block and edge.
const STEPS_PER_EDGE: usize = 64;
const SPARE_STEPS: usize = 1 << 16;

/// A node of the acyclic graph. Edges lead to higher numbers.
pub(super) type Node = usize;

fn landing_at(place: usize) -> Node {
    2 * place
}

fn node_at(place: usize) -> Node {
    2 * place + 1
}

fn place_of(node: Node) -> usize {
    node / 2
}

/// The number of nodes.
pub(super) fn node_count(cycles: &Cycles) -> usize {
    2 * cycles.order().len()
}

/// The node of a reachable block.
pub(super) fn block_node(cycles: &Cycles, block: usize) -> Node {
    node_at(cycles.place(block).expect("the block is reachable"))
}

/// The node that an edge from a reachable block leads to.
pub(super) fn arrival(cycles: &Cycles, from: usize, to: usize) -> Node {
    let target = block_node(cycles, to);
    match (cycles.innermost(from), cycles.innermost(to)) {
        (_, Some(repeated)) if target <= block_node(cycles, from) => repeat_node(cycles, repeated),
        (Some(left), _) if !cycles.contains(left, to) => landing_at(place_of(target)),
        _ => target,
    }
}

fn repeat_node(cycles: &Cycles, cycle: CycleId) -> Node {
    node_at(cycles.span(cycle).end - 1)
}

/// What follows from one divergent branch.
pub(super) enum Effect {
    /// Lanes reach this node by different edges.
    Join(Node),
    /// Lanes leave this cycle in different iterations.
    DivergentExit(CycleId),
    /// Lanes of different iterations may run together anywhere in this irreducible cycle.
    DivergentCycle(CycleId),
}

/// The searches have taken all the steps that keep the analysis linear.
pub(super) struct OutOfSteps;

struct Steps(usize);

impl Steps {
    fn take(&mut self) -> Result<(), OutOfSteps> {
        self.0 = self.0.checked_sub(1).ok_or(OutOfSteps)?;
        Ok(())
    }
}

/// The acyclic graph of one function.
pub(super) struct Paths<'a> {
    cfg: &'a Cfg,
    cycles: &'a Cycles,
    /// By place: the block there, or the header of the cycle that ends there.
    blocks: Vec<usize>,
    frontiers: Adjacency,
    steps: Steps,
}

impl<'a> Paths<'a> {
    pub fn new(cfg: &'a Cfg, cycles: &'a Cycles) -> Result<Self, OutOfSteps> {
        let size: usize = cfg.successors.iter().map(|edges| edges.len() + 1).sum();
        let mut steps = Steps(size * STEPS_PER_EDGE + SPARE_STEPS);
        let frontiers = frontiers(&predecessors(cfg, cycles, &mut steps)?, &mut steps)?;
        let mut blocks: Vec<_> = cycles.order().iter().map(|block| block.unwrap_or(0)).collect();
        cycles.iter().for_each(|cycle| blocks[cycles.span(cycle).end - 1] = cycles.header(cycle));
        Ok(Self { cfg, cycles, blocks, frontiers, steps })
    }

    /// What follows if lanes take different edges out of a reachable block.
    pub fn diverge(&mut self, branch: usize) -> Result<Vec<Effect>, OutOfSteps> {
        let cycles = self.cycles;
        let sides = self.cfg.successors[branch].iter().map(|to| arrival(cycles, branch, *to));
        let mut labels: BTreeMap<Node, Node> = sides.map(|side| (side, side)).collect();
        let mut open = cycles.innermost(branch);
        let mut effects = Vec::new();
        let mut joins = BTreeSet::new();

        while let Some((node, label)) = labels.pop_first()
            && let Some((&next, _)) = labels.first_key_value()
        {
            // The last label in a cycle is the one that repeats it. Any other has left early.
            while let Some(cycle) = open.filter(|cycle| next > repeat_node(cycles, *cycle)) {
                self.steps.take()?;
                open = cycles.parent(cycle);
                let end = open.map_or(Node::MAX, |parent| repeat_node(cycles, parent));
                if labels.range(..=end).any(|(_, other)| *other != label) {
                    effects.push(Effect::DivergentExit(cycle));
                    let unsettled = self.unsettled_around(open, cycles.header(cycle))?;
                    effects.extend(unsettled.map(Effect::DivergentCycle));
                }
            }
            for &reached in &self.frontiers[node] {
                self.steps.take()?;
                match labels.entry(reached) {
                    Entry::Vacant(entry) => drop(entry.insert(label)),
                    Entry::Occupied(mut entry) if *entry.get() != label => {
                        entry.insert(reached);
                        joins.insert(reached);
                    }
                    Entry::Occupied(_) => {}
                }
            }
        }
        for join in joins {
            effects.push(Effect::Join(join));
            effects.extend(self.unsettled_by(branch, join)?.map(Effect::DivergentCycle));
        }
        Ok(effects)
    }

    /// The outermost irreducible cycle in which the choice of a header decides who meets at `join`.
    fn unsettled_by(&mut self, branch: usize, join: Node) -> Result<Option<CycleId>, OutOfSteps> {
        let cycles = self.cycles;
        let block = self.blocks[place_of(join)];
        let (mut entered, mut common) = (None, cycles.innermost(block));
        while let Some(cycle) = common.filter(|cycle| !cycles.contains(*cycle, branch)) {
            self.steps.take()?;
            (entered, common) = (Some(cycle), cycles.parent(cycle));
        }
        let inside = match self.strictly_dominates(branch, block) {
            true => None,
            false => self.unsettled_around(common, block)?,
        };
        Ok(inside.or(entered.filter(|cycle| !cycles.is_reducible(*cycle))))
    }

    /// The outermost of the irreducible cycles, from `innermost` on, that reach `block` without
    /// their header.
    fn unsettled_around(
        &mut self,
        innermost: Option<CycleId>,
        block: usize,
    ) -> Result<Option<CycleId>, OutOfSteps> {
        let (mut outermost, mut next) = (None, innermost);
        while let Some(cycle) = next
            && !self.cycles.is_reducible(cycle)
            && !self.strictly_dominates(self.cycles.header(cycle), block)
        {
            self.steps.take()?;
            (outermost, next) = (Some(cycle), self.cycles.parent(cycle));
        }
        Ok(outermost)
    }

    fn strictly_dominates(&self, dominator: usize, block: usize) -> bool {
        dominator != block && self.cfg.dominators.dominates(dominator, block)
    }
}

/// The edges into each node.
fn predecessors(cfg: &Cfg, cycles: &Cycles, steps: &mut Steps) -> Result<Adjacency, OutOfSteps> {
    let mut predecessors: Adjacency = vec![Default::default(); node_count(cycles)];
    let mut exits = FxHashSet::default();
    for &from in cycles.order().iter().flatten() {
        for &to in &cfg.successors[from] {
            let node = arrival(cycles, from, to);
            predecessors[node].push(block_node(cycles, from));
            let mut left = cycles.innermost(from);
            while let Some(cycle) = left.filter(|cycle| !cycles.contains(*cycle, to))
                && exits.insert((cycle, node))
            {
                steps.take()?;
                predecessors[node].push(repeat_node(cycles, cycle));
                left = cycles.parent(cycle);
            }
        }
    }
    for place in 0..cycles.order().len() {
        if !predecessors[landing_at(place)].is_empty() {
            predecessors[node_at(place)].push(landing_at(place));
        }
    }
    Ok(predecessors)
}

/// The dominance frontier of each node. A node's predecessors climb the dominator tree, latest
/// first, until they meet: those passed have it in their frontier, and the last is its dominator.
fn frontiers(predecessors: &Adjacency, steps: &mut Steps) -> Result<Adjacency, OutOfSteps> {
    let mut frontiers: Adjacency = vec![Default::default(); predecessors.len()];
    let mut dominators = vec![0; predecessors.len()];
    let mut climbers = BTreeSet::new();
    for (node, predecessors) in predecessors.iter().enumerate() {
        climbers.extend(predecessors.iter().copied());
        while let Some(latest) = climbers.pop_last() {
            dominators[node] = latest;
            if !climbers.is_empty() {
                steps.take()?;
                frontiers[latest].push(node);
                climbers.insert(dominators[latest]);
            }
        }
    }
    Ok(frontiers)
}
