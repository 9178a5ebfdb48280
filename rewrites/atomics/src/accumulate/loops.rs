//! The loops of a function, and what their phis merely pass on.

use std::sync::Arc;

use wavefold_analysis::{CycleId, Cycles};
use wavefold_dialects::{Cfg, phi_inputs, prelude::*};

/// The most edges into a block whose phis are followed.
pub(super) const MOST_EDGES: usize = 32;
/// The most phis that the search for one value's source visits.
const MOST_PHIS: usize = 64;

/// An edge, by the blocks at its ends.
pub(super) type Edge = (BlockPtr, BlockPtr);

pub(super) struct Loops {
    pub cfg: Arc<Cfg>,
    pub cycles: Arc<Cycles>,
}

impl Loops {
    /// Each block that is in a cycle, with the innermost one.
    pub fn blocks(&self) -> impl Iterator<Item = (usize, CycleId)> {
        (0..self.cfg.blocks.len()).filter_map(|block| Some((block, self.cycles.innermost(block)?)))
    }

    /// Each op that is in a cycle, with the innermost one, in program order.
    pub fn ops(&self, ctx: &Context) -> impl Iterator<Item = (OpPtr, CycleId)> {
        self.blocks().flat_map(|(block, cycle)| {
            self.cfg.blocks[block].ops(ctx).into_iter().map(move |op| (op, cycle))
        })
    }

    pub fn innermost(&self, block: BlockPtr) -> Option<CycleId> {
        self.cycles.innermost(self.cfg.number(block)?)
    }

    pub fn contains(&self, cycle: CycleId, block: BlockPtr) -> bool {
        self.cfg.number(block).is_some_and(|block| self.cycles.contains(cycle, block))
    }

    /// The nearest block that dominates all of these.
    pub fn common_dominator(&self, blocks: impl IntoIterator<Item = usize>) -> Option<usize> {
        let dominators = &self.cfg.dominators;
        blocks.into_iter().reduce(|common, block| {
            let mut above = std::iter::successors(Some(common), |at| dominators.parent(*at));
            above.find(|at| dominators.dominates(*at, block)).unwrap_or(common)
        })
    }

    /// The value that `value` is a copy of, in runs that never take the edges in `untaken`.
    /// Structured front ends pass values through a phi at each block that they enter.
    pub fn source(&self, ctx: &Context, mut value: Value, untaken: &[Edge]) -> Value {
        let mut search = Copies { ctx, loops: self, untaken, open: Vec::new(), budget: MOST_PHIS };
        loop {
            let source = search.source(value);
            if source == value {
                return value;
            }
            value = source;
        }
    }
}

struct Copies<'a> {
    ctx: &'a Context,
    loops: &'a Loops,
    untaken: &'a [Edge],
    /// The phis whose inputs are being followed.
    open: Vec<Value>,
    budget: usize,
}

impl Copies<'_> {
    /// A phi whose inputs are all itself or one other value is that value.
    fn source(&mut self, phi: Value) -> Value {
        let Some(block) = phi.defining_block() else { return phi };
        if self.budget == 0
            || self.open.contains(&phi)
            || self.loops.innermost(block).is_none()
            || block.num_preds(self.ctx) > MOST_EDGES
        {
            return phi;
        }
        self.budget -= 1;
        self.open.push(phi);
        let untaken = self.untaken;
        let inputs = phi_inputs(self.ctx, phi).into_iter();
        let inputs = inputs.filter(|(from, _)| !untaken.contains(&(*from, block)));
        let mut others = inputs.map(|(_, input)| self.source(input)).filter(|it| *it != phi);
        let only = others.next().filter(|first| others.all(|other| other == *first));
        self.open.pop();
        only.unwrap_or(phi)
    }
}
