//! The loops around a branch, and whether it matters which lanes go round them together.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;
use wavefold_analysis::{CycleId, Cycles};
use wavefold_dialects::{Cfg, prelude::*};

/// It looks at nothing until it is asked.
pub(super) struct Loops<'a> {
    cfg: &'a Cfg,
    cycles: OnceCell<Cycles>,
    convergent: RefCell<FxHashMap<CycleId, bool>>,
}

impl<'a> Loops<'a> {
    pub fn new(cfg: &'a Cfg) -> Self {
        Self { cfg, cycles: OnceCell::new(), convergent: RefCell::default() }
    }

    pub fn cycles(&self) -> &Cycles {
        self.cycles.get_or_init(|| Cycles::new(self.cfg))
    }

    /// The cycles that hold a block, from the inside out.
    pub fn around(&self, block: usize) -> impl Iterator<Item = CycleId> {
        std::iter::successors(self.cycles().innermost(block), |it| self.cycles().parent(*it))
    }

    /// The cycles that an edge leaves.
    pub fn left(&self, from: usize, to: usize) -> impl Iterator<Item = CycleId> {
        self.around(from).take_while(move |cycle| !self.cycles().contains(*cycle, to))
    }

    pub fn is_convergent(&self, ctx: &Context, cycle: CycleId) -> bool {
        *self.convergent.borrow_mut().entry(cycle).or_insert_with(|| {
            let mut ops = self.cycles().blocks(cycle).flat_map(|it| self.cfg.blocks[it].ops(ctx));
            ops.any(|op| op.meaning(ctx).convergent)
        })
    }

    /// Whether a block may lose all its edges but this one. What leads only there drops out of the
    /// loops that the edge leaves, which is harmless if they then never go round.
    pub fn may_always_take(&self, ctx: &Context, from: usize, to: usize) -> bool {
        self.left(from, to).all(|cycle| {
            let sources = &self.cfg.predecessors[self.cycles().header(cycle)];
            let mut latches = sources.iter().filter(|it| self.cycles().contains(cycle, **it));
            latches.all(|it| self.cfg.dominators.dominates(from, *it))
                || !self.is_convergent(ctx, cycle)
        })
    }
}
