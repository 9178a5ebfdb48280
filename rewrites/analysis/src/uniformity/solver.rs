//! Spreads divergence from its sources until nothing changes.

use wavefold_dialects::{Adjacency, Cfg, interfaces::Lanes};

use super::{
    dependences::{Dependences, Item, Items},
    escapes::Escapes,
    paths::{Effect, OutOfSteps, Paths, node_count},
};
use crate::{CycleId, Cycles};

/// What is divergent.
#[derive(Clone, Debug)]
pub(super) struct Divergence {
    /// By item.
    pub items: Vec<bool>,
    /// By cycle: lanes may leave it in different iterations.
    pub exits: Vec<bool>,
    /// By cycle: lanes of different iterations may run together in it.
    pub cycles: Vec<bool>,
}

impl Divergence {
    pub fn none(cycles: &Cycles, items: &Items) -> Self {
        let by_cycle = vec![false; cycles.iter().len()];
        Self { items: vec![false; items.origins.len()], exits: by_cycle.clone(), cycles: by_cycle }
    }

    pub fn solve(cfg: &Cfg, cycles: &Cycles, items: &Items, dependences: Dependences) -> Self {
        let sources =
            items.origins.iter().enumerate().filter(|(_, origin)| origin.lanes == Lanes::Divergent);
        let mut solver = Solver {
            cycles,
            items,
            users: dependences.users,
            merged: dependences.merged,
            escapes: Escapes::new(dependences.escapes),
            found: Self::none(cycles, items),
            pending: sources.map(|(item, _)| item).collect(),
            branches: Vec::new(),
        };
        solver.spread();
        if !solver.branches.is_empty() && solver.follow_branches(cfg).is_err() {
            solver.assume_the_worst();
        }
        solver.found
    }
}

struct Solver<'a> {
    cycles: &'a Cycles,
    items: &'a Items,
    users: Adjacency,
    merged: Adjacency,
    escapes: Escapes<Item>,
    found: Divergence,
    pending: Vec<Item>,
    /// The divergent branches whose effects are still to be found.
    branches: Vec<usize>,
}

impl Solver<'_> {
    fn spread(&mut self) {
        while let Some(item) = self.pending.pop() {
            if !std::mem::replace(&mut self.found.items[item], true) {
                self.pending.extend(self.users[item].drain(..));
                if item < self.items.in_block.len() && self.cycles.place(item).is_some() {
                    self.branches.push(item);
                }
            }
        }
    }

    fn follow_branches(&mut self, cfg: &Cfg) -> Result<(), OutOfSteps> {
        let mut paths = Paths::new(cfg, self.cycles)?;
        while let Some(branch) = self.branches.pop() {
            paths.diverge(branch)?.into_iter().for_each(|effect| self.apply(effect));
            self.spread();
        }
        Ok(())
    }

    /// Applies every effect that any branch could have.
    fn assume_the_worst(&mut self) {
        (0..node_count(self.cycles)).for_each(|node| self.apply(Effect::Join(node)));
        for cycle in self.cycles.iter() {
            self.apply(match self.cycles.is_reducible(cycle) {
                true => Effect::DivergentExit(cycle),
                false => Effect::DivergentCycle(cycle),
            });
        }
        self.spread();
    }

    fn apply(&mut self, effect: Effect) {
        match effect {
            Effect::Join(node) => self.pending.extend(self.merged[node].drain(..)),
            Effect::DivergentExit(cycle) => {
                self.found.exits[cycle.0] = true;
                self.pending.extend(self.escapes.take(self.cycles.span(cycle)));
            }
            Effect::DivergentCycle(cycle) => self.taint_cycle(cycle),
        }
    }

    /// A result that is always uniform stays so where it is made, but may be mixed up by its use.
    fn taint_cycle(&mut self, cycle: CycleId) {
        let mut places = self.cycles.span(cycle);
        while let Some(place) = places.next() {
            let Some(block) = self.cycles.order()[place] else { continue };
            let inner = self.cycles.innermost(block).expect("the block is in the cycle");
            if self.cycles.header(inner) == block
                && std::mem::replace(&mut self.found.cycles[inner.0], true)
            {
                places.start = self.cycles.span(inner).end;
                continue;
            }
            for item in self.items.in_block[block].clone() {
                match self.items.origins[item].lanes {
                    Lanes::Uniform => self.pending.extend(self.users[item].drain(..)),
                    _ => self.pending.push(item),
                }
            }
        }
    }
}
