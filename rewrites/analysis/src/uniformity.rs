//! Which values are the same in all active lanes of a wave.

mod dependences;
mod escapes;
mod members;
mod paths;
mod regions;
mod shortcut;
mod solver;
mod sources;

use std::sync::Arc;

use wavefold_dialects::{Cfg, prelude::*};
use wavefold_pass::{Analysis, Facts, FunctionScope};

pub use self::shortcut::Shortcut;
use self::{
    dependences::{Dependences, Items},
    solver::Divergence,
    sources::Sources,
};
use crate::{CycleId, Cycles};

/// Which values of a function are *uniform*: the same in all active lanes of a wave.
///
/// A value is divergent if it comes from a source such as a lane id, is computed from a divergent
/// value, or merges different values where the sides of a divergent branch meet. A value that is
/// uniform in a cycle is divergent after it if lanes can leave in different iterations, so
/// rewrites ask [`is_uniform_at`](Self::is_uniform_at).
///
/// The answers are for the function as it was. Values made since count as divergent, and so do those
/// in the regions of an op that does not say how it runs them.
#[derive(Clone, Debug)]
pub struct Uniformity {
    cycles: Arc<Cycles>,
    items: Items,
    divergence: Divergence,
    /// By cycle: the innermost one around it, or itself, that lanes leave in different iterations.
    left_apart: Vec<Option<CycleId>>,
    block_numbers: rustc_hash::FxHashMap<BlockPtr, usize>,
}

impl Analysis for Uniformity {
    fn compute(scope: &FunctionScope) -> Self {
        Self::with_cycles(
            scope.ctx,
            scope.function,
            &scope.analysis(),
            scope.analysis(),
            scope.facts,
        )
    }
}

impl Uniformity {
    /// Analyses a function that has a body, in time near linear in its size.
    pub fn new(ctx: &Context, function: Function, cfg: &Cfg, facts: &Facts) -> Self {
        Self::with_cycles(ctx, function, cfg, Arc::new(Cycles::new(cfg)), facts)
    }

    /// The same, for a caller that has the cycles.
    pub fn with_cycles(
        ctx: &Context,
        function: Function,
        cfg: &Cfg,
        cycles: Arc<Cycles>,
        facts: &Facts,
    ) -> Self {
        let sources = Sources::new(ctx, function, facts);
        let items = Items::new(ctx, cfg, &sources);
        let divergence = match sources.has_one_lane() {
            true => Divergence::none(&cycles, &items),
            false => {
                Divergence::solve(cfg, &cycles, &items, Dependences::new(ctx, cfg, &cycles, &items))
            }
        };
        let mut left_apart: Vec<Option<CycleId>> = Vec::new();
        for cycle in cycles.iter() {
            let around = cycles.parent(cycle).and_then(|parent| left_apart[parent.0]);
            left_apart.push(divergence.exits[cycle.0].then_some(cycle).or(around));
        }
        let block_numbers = cfg.blocks.iter().copied().zip(0..).collect();
        Self { cycles, items, divergence, left_apart, block_numbers }
    }

    /// Whether a value is uniform where it is made.
    pub fn is_uniform(&self, value: Value) -> bool {
        self.items.numbers.get(&value).is_some_and(|item| !self.divergence.items[*item])
    }

    /// Whether a value is uniform among the lanes that execute `user` together. It need not be an
    /// operand of `user`, but must dominate it.
    pub fn is_uniform_at(&self, ctx: &Context, value: Value, user: OpPtr) -> bool {
        let Some(&item) = self.items.numbers.get(&value) else { return false };
        let origin = self.items.origins[item];
        let mut around = std::iter::successors(Some(user.block(ctx)), |block| {
            block.deref(ctx).get_parent_block(ctx)
        });
        let user_block = around.find_map(|block| self.block_numbers.get(&block).copied());
        let mixes_iterations = |cycle: CycleId| {
            let Some(user_block) = user_block else { return true };
            self.divergence.cycles[cycle.0] && user_block != origin.block
                || self.left_apart[cycle.0]
                    .is_some_and(|left| !self.cycles.contains(left, user_block))
        };
        origin.constant
            || !self.divergence.items[item]
                && !self.cycles.innermost(origin.block).is_some_and(mixes_iterations)
    }

    /// Whether all lanes leave the block with this number by the same edge.
    pub fn is_uniform_branch(&self, block: usize) -> bool {
        !self.divergence.items[block]
    }

    /// The cycles of the function.
    pub fn cycles(&self) -> &Cycles {
        &self.cycles
    }

    pub(crate) fn is_all_uniform(&self) -> bool {
        !self.divergence.items.contains(&true)
    }

    /// Whether lanes can leave a cycle for the one around it in different iterations.
    pub(crate) fn has_divergent_exit(&self, cycle: CycleId) -> bool {
        self.divergence.exits[cycle.0]
    }

    /// Whether lanes of different iterations can run together in a cycle.
    pub(crate) fn is_divergent_cycle(&self, cycle: CycleId) -> bool {
        self.divergence.cycles[cycle.0]
    }
}
