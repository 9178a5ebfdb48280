//! The loops around a branch, and whether it matters which lanes go round them together.

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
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
    /// loops that it can no longer go round, which is harmless if nothing else does either.
    pub fn may_always_take(&self, ctx: &Context, from: usize, to: usize) -> bool {
        self.around(from).all(|cycle| {
            let sources = &self.cfg.predecessors[self.cycles().header(cycle)];
            let mut latches = sources.iter().filter(|it| self.cycles().contains(cycle, **it));
            latches.all(|it| self.cfg.dominators.dominates(from, *it))
                || !self.is_convergent(ctx, cycle)
                || self.goes_round(ctx, cycle, from, to)
        })
    }

    /// Whether this edge leads to the cycle's header with no other edge of its block. It follows the
    /// branches as they are now, since earlier ones may have folded.
    fn goes_round(&self, ctx: &Context, cycle: CycleId, from: usize, to: usize) -> bool {
        let (mut seen, mut waiting) = (FxHashSet::from_iter([from]), vec![to]);
        while let Some(block) = waiting.pop() {
            if block == self.cycles().header(cycle) {
                return true;
            }
            if self.cycles().contains(cycle, block) && seen.insert(block) {
                let targets = self.cfg.blocks[block].deref(ctx).succs(ctx);
                waiting.extend(targets.into_iter().flat_map(|it| self.cfg.number(it)));
            }
        }
        false
    }
}
