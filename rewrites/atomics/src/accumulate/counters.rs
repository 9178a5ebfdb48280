//! Whether a counter that is compared with a bound in every round must end its loop.

use wavefold_analysis::CycleId;
use wavefold_dialects::{Builder, Gep, phi_inputs, prelude::*};

use super::{loops::Loops, recipe::Recipe, rounds::Rounds};
use crate::Subject;

pub(super) enum End {
    Sure,
    If(StepTest),
}

/// A test of a counter's step, which shows at run time that its loop ends.
#[derive(Clone)]
pub(super) struct StepTest {
    /// The step; then the bound, if the counter may wrap.
    pub inputs: Vec<Value>,
    is_subtracted: bool,
    order: Option<Order>,
}

/// How a counter stands to its bound while the loop goes on.
#[derive(Clone, Copy)]
struct Order {
    is_signed: bool,
    stays_below: bool,
    ends_at_bound: bool,
}

impl StepTest {
    pub fn build(&self, b: &mut Builder, inputs: &[Value]) -> Value {
        let (step, ty) = (inputs[0], b.type_of(inputs[0]));
        let Some(order) = self.order else { return b.icmp_const(ICmp::NE, step, 0) };
        // The counter moves toward the bound, by no more than there are values beyond it.
        let toward_less_one = match order.stays_below == self.is_subtracted {
            true => b.not(step),
            false => b.binary_const(Opcode::Add, step, -1),
        };
        let sign = i128::from(order.is_signed) << (ty.bits(b.ctx).unwrap_or(1) - 1);
        let beyond = b.binary_const(Opcode::Xor, inputs[1], sign ^ -i128::from(order.stays_below));
        b.icmp(ICmp::ULT, toward_less_one, beyond)
    }
}

impl Order {
    fn of(predicate: ICmp, counter_side: usize, outcome: bool) -> Option<Self> {
        use ICmp::*;
        let is_less = matches!(predicate, ULT | ULE | SLT | SLE);
        (!matches!(predicate, EQ | NE)).then_some(Self {
            is_signed: matches!(predicate, SLT | SLE | SGT | SGE),
            stays_below: is_less ^ (counter_side == 1) ^ !outcome,
            ends_at_bound: matches!(predicate, ULT | UGT | SLT | SGT) == outcome,
        })
    }
}

/// A header's phi, and the op that gives its next value on every way back.
struct Counter {
    phi: Value,
    advance: OpPtr,
}

pub(super) struct Counters<'a> {
    pub ctx: &'a Context,
    pub subject: &'a Subject<'a>,
    pub loops: &'a Loops,
    pub cycle: CycleId,
    pub rounds: &'a Rounds<'a>,
}

impl Counters<'_> {
    /// Why `condition` cannot have this outcome in every round for ever.
    pub fn end(&self, condition: Value, outcome: bool) -> Option<End> {
        let compare = condition.defined_by(self.ctx, Opcode::ICmp)?;
        (0..2).find_map(|side| self.counts_out(compare, side, outcome))
    }

    /// Whether a condition only compares a counter with a bound.
    pub fn only_counts(&self, condition: Value) -> bool {
        let compare = condition.defined_by(self.ctx, Opcode::ICmp);
        let counts = |compare, side| {
            self.compared(compare, side).is_some_and(|(counter, _)| self.is_steady(&counter))
        };
        compare.is_some_and(|compare| counts(compare, 0) || counts(compare, 1))
    }

    /// Whether each round adds the same, so that nothing that the loop reads goes into the counter.
    fn is_steady(&self, counter: &Counter) -> bool {
        let Counter { phi, advance } = *counter;
        if advance.opcode(self.ctx) != Opcode::Gep {
            return self.step(counter).is_some();
        }
        let mut indices = advance.operands(self.ctx).into_iter().skip(1);
        self.operand(advance, 0) == phi && indices.all(|index| self.is_invariant(index))
    }

    fn operand(&self, op: OpPtr, index: usize) -> Value {
        self.rounds.source(op.operand(self.ctx, index))
    }

    fn is_invariant(&self, value: Value) -> bool {
        Recipe::of(self.ctx, self.subject, self.loops, self.cycle, &[value]).is_some()
    }

    /// The counter on one side, and the bound on the other.
    fn compared(&self, compare: OpPtr, side: usize) -> Option<(Counter, Value)> {
        let (tested, bound) = (self.operand(compare, side), self.operand(compare, 1 - side));
        let narrow = match tested.definition(self.ctx) {
            Some((Opcode::ZExt | Opcode::SExt, cast)) => self.operand(cast, 0),
            _ => tested,
        };
        Some((self.counter(narrow)?, bound)).filter(|_| self.is_invariant(bound))
    }

    fn counts_out(&self, compare: OpPtr, side: usize, outcome: bool) -> Option<End> {
        let ctx = self.ctx;
        let (counter, bound) = self.compared(compare, side)?;
        // A counter that moves, and is poison once it wraps, must leave before that.
        let never_wraps =
            counter.advance.flags(ctx).intersects(Flags::NSW | Flags::NUW | Flags::INBOUNDS);
        if counter.advance.opcode(ctx) == Opcode::Gep {
            let offset = Gep(counter.advance).offset(ctx, &self.subject.module.layout)?;
            let moves = self.operand(counter.advance, 0) == counter.phi
                && offset.scaled.is_empty()
                && offset.constant as i32 != 0;
            return (moves && never_wraps).then_some(End::Sure);
        }
        let step = self.step(&counter).filter(|step| step.as_uint(ctx) != Some(0))?;
        let is_subtracted = counter.advance.opcode(ctx) == Opcode::Sub;
        let test = |inputs, order| End::If(StepTest { inputs, is_subtracted, order });
        if never_wraps {
            let moves = self.subject.integers.at(ctx, step, counter.advance).is_nonzero();
            return Some(if moves { End::Sure } else { test(vec![step], None) });
        }

        let TypeKind::Int(bits @ ..=64) = bound.type_kind(ctx) else { return None };
        if step.get_type(ctx) != bound.get_type(ctx) {
            return None;
        }
        let predicate = compare.icmp_predicate(ctx);
        let order = Order::of(predicate.clone(), side, outcome);
        if let Some(zeros) = step.as_uint(ctx).map(u128::trailing_zeros) {
            // A counter that wraps takes every value that differs from its start by a multiple of
            // the power of two in its step. So it meets any run of that many values that end the loop.
            let lands = || self.lands_on(&counter, bound, zeros);
            let meets = match order {
                None => (predicate == ICmp::EQ) == outcome || lands(),
                Some(order) => {
                    let beyond = bound.as_uint(ctx).map_or(0, |bound| {
                        let from_lowest = bound ^ (u128::from(order.is_signed) << (bits - 1));
                        if order.stays_below { (1 << bits) - 1 - from_lowest } else { from_lowest }
                    });
                    beyond + u128::from(order.ends_at_bound) >= 1 << zeros
                        || (order.ends_at_bound && lands())
                }
            };
            if meets || bound.as_uint(ctx).is_some() {
                return meets.then_some(End::Sure);
            }
        }
        order.map(|order| test(vec![step, bound], Some(order)))
    }

    /// The counter whose value before or after its step is `value`.
    fn counter(&self, value: Value) -> Option<Counter> {
        let header = self.loops.cfg.blocks[self.loops.cycles.header(self.cycle)];
        let candidates = value.defining_op().map_or(vec![value], |op| op.operands(self.ctx));
        let phis = candidates.into_iter().take(2).map(|it| self.rounds.source(it));
        phis.filter(|phi| phi.defining_block() == Some(header)).find_map(|phi| {
            let next = self.rounds.only_input(phi).filter(|next| [phi, *next].contains(&value))?;
            Some(Counter { phi, advance: next.defining_op()? })
        })
    }

    /// What an integer counter gains or loses in each round.
    fn step(&self, &Counter { phi, advance }: &Counter) -> Option<Value> {
        let is_counter = |index| self.operand(advance, index) == phi;
        let step = match advance.opcode(self.ctx) {
            Opcode::Add | Opcode::Sub if is_counter(0) => self.operand(advance, 1),
            Opcode::Add if is_counter(1) => self.operand(advance, 0),
            _ => return None,
        };
        self.is_invariant(step).then_some(step)
    }

    fn lands_on(&self, counter: &Counter, bound: Value, zeros: u32) -> bool {
        let inputs = phi_inputs(self.ctx, counter.phi).into_iter();
        let starts = inputs.filter(|(from, _)| !self.loops.contains(self.cycle, *from));
        starts
            .map(|(_, start)| start)
            .chain([bound])
            .all(|it| self.subject.integers.of(self.ctx, it).trailing_zeros() >= zeros)
    }
}
