//! The ways out of a loop, on each of which every accumulator is issued.

use rustc_hash::FxHashSet;
use wavefold_analysis::CycleId;
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Match, require};

use super::loops::Loops;
use crate::edit::Slot;

/// A loop with this many ways out takes any number of accumulators.
const FEW_WAYS: usize = 4;
/// Another takes a second and further ones up to this many copies of their atomics.
const MOST_COPIES: usize = 64;

#[derive(Clone)]
pub(super) struct Exits {
    pub edges: Vec<Slot>,
    /// The nearest block that every way out passes.
    pub last_common: Option<usize>,
    /// The blocks that the edges lead to.
    ways: usize,
    accumulators: usize,
}

impl Exits {
    pub fn of(ctx: &Context, loops: &Loops, cycle: CycleId) -> Self {
        let Loops { cfg, cycles } = loops;
        let leaving = |block: usize| {
            let edges = cfg.successors[block].iter().enumerate();
            edges.filter(|(_, to)| !cycles.contains(cycle, **to)).map(move |edge| (block, edge.0))
        };
        let exits: Vec<_> = cycles.blocks(cycle).flat_map(leaving).collect();
        let targets: FxHashSet<_> = exits.iter().map(|it| cfg.successors[it.0][it.1]).collect();
        Self {
            edges: exits.iter().map(|it| (cfg.blocks[it.0].terminator(ctx), it.1)).collect(),
            last_common: loops.common_dominator(exits.iter().map(|exit| exit.0)),
            ways: targets.len(),
            accumulators: 0,
        }
    }

    /// Takes one more accumulator, unless the code would grow with their product.
    pub fn admit(&mut self) -> Match<()> {
        let Self { ways, accumulators, .. } = *self;
        require!(
            ways <= FEW_WAYS || accumulators == 0 || (accumulators + 1) * ways <= MOST_COPIES,
            format!("each of the loop's {ways} ways out would need a copy of yet another atomic"),
            "let the ways out meet in one block"
        );
        self.accumulators += 1;
        Ok(())
    }
}
