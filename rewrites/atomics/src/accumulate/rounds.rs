//! What would hold in every round of a loop that never ended.
//!
//! Each round would pass the same branches on its way back to the header. Where one of those tests
//! a flag, as after a structured `break`, no round would take an edge that clears the flag.

use wavefold_analysis::CycleId;
use wavefold_dialects::{phi_inputs, prelude::*};

use super::loops::{Edge, Loops, MOST_EDGES};

/// How many ops and phis deep a condition is followed.
const DEPTH: u32 = 6;
/// The most conditions and edges that are kept of one loop.
const MOST_FACTS: usize = 32;
/// How often what one flag tells may uncover another.
const MOST_WALKS: usize = 4;

pub(super) struct Rounds<'a> {
    ctx: &'a Context,
    loops: &'a Loops,
    cycle: CycleId,
    /// Conditions that would have this outcome in every round.
    pub conditions: Vec<(Value, bool)>,
    /// The edges that only a last round takes.
    pub last_edges: Vec<Edge>,
}

impl<'a> Rounds<'a> {
    /// The cycle must be reducible.
    pub fn new(ctx: &'a Context, loops: &'a Loops, cycle: CycleId) -> Self {
        let mut rounds = Self { ctx, loops, cycle, conditions: Vec::new(), last_edges: Vec::new() };
        for _ in 0..MOST_WALKS {
            let known = rounds.last_edges.len();
            rounds.conditions.clear();
            rounds.walk_back();
            if rounds.last_edges.len() == known {
                break;
            }
        }
        rounds
    }

    /// The value that `value` would be a copy of.
    pub fn source(&self, value: Value) -> Value {
        self.loops.source(self.ctx, value, &self.last_edges)
    }

    /// The one value that a phi would get from within the loop.
    pub fn only_input(&self, phi: Value) -> Option<Value> {
        let mut inputs = self.inputs(phi).into_iter().map(|(_, input)| input);
        inputs.next().filter(|first| inputs.all(|other| other == *first))
    }

    /// Nothing, unless the phi is met at most once in a round.
    fn inputs(&self, phi: Value) -> Vec<(Edge, Value)> {
        let is_followed = |block: &BlockPtr| {
            self.loops.innermost(*block) == Some(self.cycle)
                && block.num_preds(self.ctx) <= MOST_EDGES
        };
        let Some(block) = phi.defining_block().filter(is_followed) else { return Vec::new() };
        let inputs = phi_inputs(self.ctx, phi).into_iter();
        let inputs = inputs.filter(|(from, _)| self.may_take((*from, block)));
        inputs.map(|(from, input)| ((from, block), self.source(input))).collect()
    }

    fn may_take(&self, edge: Edge) -> bool {
        self.loops.contains(self.cycle, edge.0) && !self.last_edges.contains(&edge)
    }

    /// Goes from the end of a round to its start, through the blocks that each round passes.
    fn walk_back(&mut self) {
        let Loops { cfg, cycles } = self.loops;
        let header = cycles.header(self.cycle);
        let mut block = header;
        loop {
            let ways_in = cfg.predecessors[block].iter().copied();
            let ways_in: Vec<_> = ways_in
                .filter(|from| self.may_take((cfg.blocks[*from], cfg.blocks[block])))
                .collect();
            let earlier = match (cycles.innermost(block), &ways_in[..]) {
                (Some(inner), _) if inner != self.cycle => {
                    cfg.dominators.parent(cycles.header(inner))
                }
                (_, &[from]) => {
                    let branch = cfg.blocks[from].terminator(self.ctx);
                    if branch.opcode(self.ctx) == Opcode::CondBr {
                        let outcome = cfg.successors[from][0] == block;
                        self.assume(branch.operand(self.ctx, 0), outcome, DEPTH);
                    }
                    Some(from)
                }
                _ => self.loops.common_dominator(ways_in),
            };
            match earlier.filter(|at| *at != header && cycles.contains(self.cycle, *at)) {
                Some(earlier) => block = earlier,
                None => return,
            }
        }
    }

    fn assume(&mut self, condition: Value, outcome: bool, depth: u32) {
        if depth == 0 || self.conditions.len() + self.last_edges.len() >= MOST_FACTS {
            return;
        }
        let (ctx, condition) = (self.ctx, self.source(condition));
        let Some((opcode, op)) = condition.definition(ctx) else {
            self.exclude_edges(condition, !outcome);
            return match self.only_input(condition) {
                Some(input) => self.assume(input, outcome, depth - 1),
                None => self.conditions.push((condition, outcome)),
            };
        };
        let is = |index, truth: bool| op.operand(ctx, index).as_uint(ctx) == Some(truth.into());
        let (operands, outcome): (&[usize], _) = match (opcode, outcome) {
            (Opcode::Xor, _) if is(1, true) => (&[0], !outcome),
            (Opcode::And, true) | (Opcode::Or, false) => (&[0, 1], outcome),
            (Opcode::Select, true) if is(2, false) => (&[0, 1], outcome),
            (Opcode::Select, false) if is(1, true) => (&[0, 2], outcome),
            _ if condition.as_uint(ctx).is_some() => return,
            _ => return self.conditions.push((condition, outcome)),
        };
        operands.iter().for_each(|index| self.assume(op.operand(ctx, *index), outcome, depth - 1));
    }

    /// Notes the edges that give a flag the value that ends the loop.
    fn exclude_edges(&mut self, flag: Value, ending: bool) {
        let inputs = self.inputs(flag);
        let ends = |input: Value| input.as_uint(self.ctx) == Some(ending.into());
        for (edge, _) in &inputs {
            if inputs.iter().all(|(other, input)| other != edge || ends(*input)) {
                self.last_edges.push(*edge);
            }
        }
    }
}
