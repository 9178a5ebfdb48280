//! Which loops are sure to end: those that test a counter against a bound in every round.

use rustc_hash::FxHashSet;
use wavefold_analysis::CycleId;
use wavefold_dialects::{Gep, gpu::Id, phi_inputs, prelude::*};

use super::loops::Loops;
use crate::Subject;

/// How many ops deep a condition or a step is followed.
const DEPTH: u32 = 4;
/// The most edges into a header whose counter is followed.
const MOST_EDGES: usize = 32;

/// The reducible cycles that end, given that each round does.
pub(super) fn ending_loops(ctx: &Context, subject: &Subject, loops: &Loops) -> FxHashSet<CycleId> {
    let (cfg, cycles) = (&loops.cfg, &loops.cycles);
    let ends_at = |&(block, cycle): &(usize, CycleId)| {
        let (branch, edges) =
            (cfg.blocks[block].terminator(ctx), &cfg.predecessors[cycles.header(cycle)]);
        if branch.opcode(ctx) != Opcode::CondBr || edges.len() > MOST_EDGES {
            return false;
        }
        let [if_true, if_false] =
            [0, 1].map(|edge| cycles.contains(cycle, cfg.successors[block][edge]));
        let mut latches = edges.iter().filter(|from| cycles.contains(cycle, **from));
        if_true != if_false
            && latches.all(|latch| cfg.dominators.dominates(block, *latch))
            && Loop { ctx, subject, loops, cycle }.stops(branch.operand(ctx, 0), if_true, DEPTH)
    };
    let ending = loops.blocks().filter(|at| cycles.is_reducible(at.1) && ends_at(at));
    ending.map(|(_, cycle)| cycle).collect()
}

struct Loop<'a> {
    ctx: &'a Context,
    subject: &'a Subject<'a>,
    loops: &'a Loops,
    cycle: CycleId,
}

/// A header's phi, and the op that gives its next value on every way back.
struct Counter {
    phi: Value,
    advance: OpPtr,
    starts: Vec<Value>,
}

impl Loop<'_> {
    /// Whether `condition` cannot have this outcome in every round for ever.
    fn stops(&self, condition: Value, outcome: bool, depth: u32) -> bool {
        let ctx = self.ctx;
        let Some((opcode, op)) = condition.definition(ctx).filter(|_| depth > 0) else {
            return false;
        };
        let is = |index, truth: bool| op.operand(ctx, index).as_uint(ctx) == Some(truth.into());
        let stops = |index, outcome| self.stops(op.operand(ctx, index), outcome, depth - 1);
        match (opcode, outcome) {
            (Opcode::Xor, _) if is(1, true) => stops(0, !outcome),
            (Opcode::And, true) | (Opcode::Or, false) => stops(0, outcome) || stops(1, outcome),
            (Opcode::Select, true) if is(2, false) => stops(0, true) || stops(1, true),
            (Opcode::Select, false) if is(1, true) => stops(0, false) || stops(2, false),
            (Opcode::ICmp, _) => (0..2).any(|side| self.counts_out(op, side, outcome)),
            _ => false,
        }
    }

    fn counts_out(&self, compare: OpPtr, side: usize, outcome: bool) -> bool {
        let ctx = self.ctx;
        let (tested, bound) = (compare.operand(ctx, side), compare.operand(ctx, 1 - side));
        let narrow = match tested.definition(ctx) {
            Some((Opcode::ZExt | Opcode::SExt, cast)) => cast.operand(ctx, 0),
            _ => tested,
        };
        let Some(counter) = self.counter(narrow) else { return false };
        self.loops.is_invariant(ctx, bound, self.cycle)
            && (self.never_wraps(&counter)
                || (narrow == tested && self.meets(&counter, compare, side, outcome)))
    }

    /// The counter whose value before or after its step is `value`.
    fn counter(&self, value: Value) -> Option<Counter> {
        let ctx = self.ctx;
        let header = self.loops.cfg.blocks[self.loops.cycles.header(self.cycle)];
        let candidates = value.defining_op().map_or(vec![value], |op| op.operands(ctx));
        candidates.into_iter().filter(|phi| phi.defining_block() == Some(header)).find_map(|phi| {
            let (back, entering): (Vec<_>, Vec<_>) = phi_inputs(ctx, phi)
                .into_iter()
                .partition(|(from, _)| self.loops.contains(self.cycle, *from));
            let next = back.first()?.1;
            let (advance, starts) =
                (next.defining_op()?, entering.into_iter().map(|(_, start)| start).collect());
            let is_counter =
                back.iter().all(|(_, passed)| *passed == next) && [phi, next].contains(&value);
            is_counter.then_some(Counter { phi, advance, starts })
        })
    }

    /// What an integer counter gains or loses in each round.
    fn step(&self, counter: &Counter) -> Option<Value> {
        let step = match (counter.advance.opcode(self.ctx), &counter.advance.operands(self.ctx)[..])
        {
            (Opcode::Add | Opcode::Sub, &[from, step]) | (Opcode::Add, &[step, from])
                if from == counter.phi =>
            {
                step
            }
            _ => return None,
        };
        self.loops.is_invariant(self.ctx, step, self.cycle).then_some(step)
    }

    /// A counter that moves, and is poison once it wraps, must leave before that.
    fn never_wraps(&self, counter: &Counter) -> bool {
        let (ctx, advance) = (self.ctx, counter.advance);
        let moves = if advance.opcode(ctx) == Opcode::Gep {
            let offset = Gep(advance).offset(ctx, &self.subject.module.layout);
            advance.operand(ctx, 0) == counter.phi
                && offset.is_some_and(|by| by.scaled.is_empty() && by.constant as i32 != 0)
        } else {
            self.step(counter).is_some_and(|step| self.is_nonzero(step, DEPTH))
        };
        moves && advance.flags(ctx).intersects(Flags::NSW | Flags::NUW | Flags::INBOUNDS)
    }

    /// A counter that wraps takes every value that differs from its start by a multiple of the
    /// power of two in its step. So it meets any run of that many values that end the loop.
    fn meets(&self, counter: &Counter, compare: OpPtr, side: usize, outcome: bool) -> bool {
        use ICmp::*;
        let (ctx, bound) = (self.ctx, compare.operand(self.ctx, 1 - side));
        let step = self.step(counter).and_then(|step| step.as_uint(ctx)).filter(|step| *step != 0);
        let (Some(step), TypeKind::Int(bits @ ..=64)) = (step, bound.type_kind(ctx)) else {
            return false;
        };
        let zeros = step.trailing_zeros();
        let (is_signed, is_less, is_strict) = match compare.icmp_predicate(ctx) {
            predicate @ (EQ | NE) if (predicate == EQ) == outcome => return true,
            EQ | NE => return self.lands_on(counter, bound, zeros),
            ULT => (false, true, true),
            ULE => (false, true, false),
            UGT => (false, false, true),
            UGE => (false, false, false),
            SLT => (true, true, true),
            SLE => (true, true, false),
            SGT => (true, false, true),
            SGE => (true, false, false),
        };
        let (stays_below, ends_at_bound) = (is_less ^ (side == 1) ^ !outcome, is_strict == outcome);
        let beyond = bound.as_uint(ctx).map_or(0, |bound| {
            let from_lowest = bound ^ (u128::from(is_signed) << (bits - 1));
            if stays_below { (1 << bits) - 1 - from_lowest } else { from_lowest }
        });
        beyond + u128::from(ends_at_bound) >= 1 << zeros
            || (ends_at_bound && self.lands_on(counter, bound, zeros))
    }

    fn lands_on(&self, counter: &Counter, bound: Value, zeros: u32) -> bool {
        counter.starts.iter().chain([&bound]).all(|value| self.trailing_zeros(*value) >= zeros)
    }

    /// How many low bits are sure to be zero.
    fn trailing_zeros(&self, value: Value) -> u32 {
        let ctx = self.ctx;
        let constant = |op: OpPtr| op.operand(ctx, 1).as_uint(ctx);
        let zeros = match value.definition(ctx) {
            Some((Opcode::And | Opcode::Mul, op)) => constant(op).map(u128::trailing_zeros),
            Some((Opcode::Shl, op)) => constant(op).map(|by| by as u32),
            _ => value.as_uint(ctx).map(u128::trailing_zeros),
        };
        zeros.unwrap_or(0)
    }

    fn is_nonzero(&self, value: Value, depth: u32) -> bool {
        let ctx = self.ctx;
        let Some((opcode, op)) = value.definition(ctx).filter(|_| depth > 0) else { return false };
        let nonzero = |index| self.is_nonzero(op.operand(ctx, index), depth - 1);
        let calls = |stem| Call::of(ctx, op).is_some_and(|call| call.is_intrinsic(ctx, stem));
        let never_wraps = op.flags(ctx).intersects(Flags::NSW | Flags::NUW);
        match opcode {
            Opcode::ZExt | Opcode::SExt => nonzero(0),
            Opcode::Or => nonzero(0) || nonzero(1),
            Opcode::Add if op.flags(ctx).contains(Flags::NUW) => nonzero(0) || nonzero(1),
            Opcode::Shl if never_wraps => nonzero(0),
            Opcode::Mul if never_wraps => nonzero(0) && nonzero(1),
            Opcode::Call if calls("llvm.umax") => nonzero(0) || nonzero(1),
            Opcode::Id => op.props::<Id>(ctx) == Id::WaveSize,
            Opcode::Load | Opcode::Call => {
                let range = op
                    .metadata(ctx, "range")
                    .and_then(|range| self.subject.module.metadata.integers(&range));
                // A range whose end is below its start wraps around.
                matches!(range.as_deref(), Some(&[low, high]) if 0 < low && !(1..=low).contains(&high))
            }
            _ => value.as_uint(ctx).is_some_and(|constant| constant != 0),
        }
    }
}
