//! What the active lanes contribute to one atomic, and what each gets back from it.

use wavefold_dialects::{
    gpu::{Combiner, Id, Shuffle},
    prelude::*,
};
use wavefold_rewrite::Builder;
use wavefold_target::RmwKind;

use super::order::Order;

/// How the operands of the active lanes merge.
#[derive(Clone, Copy)]
pub(super) struct Sharing {
    pub kind: RmwKind,
    /// Whether all lanes have the same operand.
    pub is_uniform: bool,
    pub result_is_used: bool,
    pub wave_size: Option<u32>,
    pub order: Order,
}

pub(super) struct Shares {
    /// True in the lowest active lane.
    pub leader: Value,
    /// The operand that does the work of all lanes.
    pub total: Value,
    /// The operand that does the work of the lanes below this one, if the result is used.
    pub before: Option<Value>,
}

impl Sharing {
    pub fn describe(self) -> &'static str {
        match (self.is_uniform, self.kind, self.result_is_used) {
            (true, ..) => "the operand is uniform, so a ballot is enough",
            (_, RmwKind::Xchg, _) => "it stores the last lane's operand",
            (.., true) => "a scan merges the operands",
            (.., false) => "a reduction merges the operands",
        }
    }

    pub fn shares(self, b: &mut Builder, operand: Value) -> Shares {
        let (total, before) = match Combiner::for_atomic(self.kind) {
            Some(combiner @ (Combiner::Add | Combiner::Xor | Combiner::FAdd))
                if self.is_uniform =>
            {
                return self.counted(b, combiner, operand);
            }
            // The other operations give the same however often they repeat.
            _ if self.is_uniform => (operand, self.result_is_used.then_some(operand)),
            Some(combiner) if self.result_is_used => {
                let (before, total) = b.exclusive_scan(combiner, operand);
                (total, Some(before))
            }
            Some(combiner) => (b.reduce(combiner, operand), None),
            None => self.exchanged(b, operand),
        };
        Shares { leader: b.elect(), total, before }
    }

    /// Builds `atomic` for the lanes that issue it, and returns what they found if that is used.
    pub fn issue_if(
        self,
        b: &mut Builder,
        issues: Value,
        operand: Value,
        atomic: impl FnOnce(&mut Builder) -> Value,
    ) -> Option<Value> {
        let ty = b.type_of(operand);
        let lost = Vec::from_iter(self.result_is_used.then(|| b.poison(ty)));
        let issue = |b: &mut Builder| Vec::from_iter(self.result_is_used.then_some(atomic(b)));
        self.order.around(b, |b| b.if_then(issues, lost, |b| issue(b)).pop())
    }

    /// This lane's old value, from the one that the leader got.
    pub fn old_value(self, b: &mut Builder, leader: Value, first: Value, before: Value) -> Value {
        let old = b.apply(self.kind, first, before);
        // No float leaves every other unchanged, and zero times infinity is NaN.
        let leader_has_identity = match self.kind {
            RmwKind::Add | RmwKind::Sub | RmwKind::Xor => true,
            kind => !self.is_uniform && !kind.is_float() && kind != RmwKind::Xchg,
        };
        if leader_has_identity { old } else { b.select(leader, first, old) }
    }

    fn counted(self, b: &mut Builder, combiner: Combiner, operand: Value) -> Shares {
        let rank = self.result_is_used.then(|| b.lane_rank());
        // On AMD's chips an elect shares the rank, and knows the safe way to test it.
        let leader = match rank.filter(|_| self.wave_size.is_none()) {
            Some(rank) => b.icmp_const(ICmp::EQ, rank, 0),
            None => b.elect(),
        };
        let count = b.lane_count();
        let total = repeated(b, combiner, operand, count);
        Shares { leader, total, before: rank.map(|rank| repeated(b, combiner, operand, rank)) }
    }

    /// Memory ends with the last lane's operand, and each lane finds that of the lane before it.
    fn exchanged(self, b: &mut Builder, operand: Value) -> (Value, Option<Value>) {
        let (last, previous) = match self.wave_size {
            Some(bits) => {
                let yes = b.bool(true);
                let active = b.ballot(yes, bits);
                let previous = self.result_is_used.then(|| {
                    let below = lanes_below(b, active);
                    highest_lane(b, below)
                });
                (highest_lane(b, active), previous)
            }
            None => {
                let lane = b.id(Id::Lane);
                let (previous, last) = b.exclusive_scan(Combiner::UMax, lane);
                (last, self.result_is_used.then_some(previous))
            }
        };
        let before = previous.map(|lane| b.shuffle(Shuffle::Index, operand, lane));
        (b.read_lane(operand, last), before)
    }
}

/// `operand`, combined with itself to `times` copies.
fn repeated(b: &mut Builder, combiner: Combiner, operand: Value, times: Value) -> Value {
    let ty = b.type_of(operand);
    if combiner.is_float() {
        let times = b.cast(Opcode::UIToFP, times, ty.scalar(b.ctx));
        let times = broadcast(b, times, ty);
        return b.binary(Opcode::FMul, operand, times);
    }
    let times =
        if combiner == Combiner::Xor { b.binary_const(Opcode::And, times, 1) } else { times };
    let times = b.resize(times, ty.scalar(b.ctx));
    let times = broadcast(b, times, ty);
    if operand.as_uint(b.ctx) == Some(1) { times } else { b.mul(operand, times) }
}

fn broadcast(b: &mut Builder, scalar: Value, ty: TypeHandle) -> Value {
    let (_, Some(length)) = ty.shape(b.ctx) else { return scalar };
    let empty = b.poison(ty);
    (0..length).fold(empty, |vector, index| b.insert_element(vector, scalar, index))
}

/// The bits of `mask` below this lane. Bit 0 is always set, so that there is a highest.
fn lanes_below(b: &mut Builder, mask: Value) -> Value {
    let (ty, lane) = (b.type_of(mask), b.id(Id::Lane));
    let (all, lane) = (b.int(ty, -1), b.resize(lane, ty));
    let from_here = b.shl(all, lane);
    let below = b.not(from_here);
    let below = b.and(mask, below);
    b.binary_const(Opcode::Or, below, 1)
}

/// The number of the highest bit of a mask that is not empty.
fn highest_lane(b: &mut Builder, mask: Value) -> Value {
    let (ty, word, never_zero) = (b.type_of(mask), b.int_type(32), b.bool(true));
    let above = b.overloaded("llvm.ctlz", ty, &[mask, never_zero]);
    let above = b.resize(above, word);
    let top = ty.bits(b.ctx).expect("a mask is an integer") - 1;
    b.binary_const(Opcode::Xor, above, top.into())
}
