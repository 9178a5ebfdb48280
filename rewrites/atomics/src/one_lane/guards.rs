//! Which ids of a work-item a branch fixes.

use std::cell::{Cell, RefCell};

use wavefold_analysis::Integers;
use wavefold_dialects::{
    Form,
    gpu::{Combiner, Id, Scan},
    prelude::*,
};

use crate::flow::Agreement;

bitflags::bitflags! {
    /// Ids of a work-item in its workgroup. Fixing the lane fixes all three.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub(super) struct Axes: u8 {
        const X = 1;
        const Y = 2;
        const Z = 4;
    }
}

/// The most values that the test of one edge visits.
const SEARCH_LIMIT: u32 = 48;

/// The functions that give an id along the axis in their argument.
const ID_FUNCTIONS: [&str; 4] =
    ["_Z12get_local_idj", "_Z13get_global_idj", "__ockl_get_local_id", "__ockl_get_global_id"];

/// The functions that give each lane of a wave another number.
const LANE_FUNCTIONS: [&str; 6] = [
    "_Z22get_sub_group_local_idv",
    "_Z19get_local_linear_idv",
    "_Z20get_global_linear_idv",
    "__ockl_lane_u32",
    "__ockl_get_local_linear_id",
    "__ockl_get_global_linear_id",
];

/// The axis whose id an op reads.
pub(super) fn axis_of(ctx: &Context, op: OpPtr) -> Option<Axes> {
    let index = match op.form(ctx) {
        Form::Id(id) => {
            [Id::WorkItemX, Id::WorkItemY, Id::WorkItemZ].iter().position(|axis| *axis == id)?
        }
        Form::Plain(Opcode::Call) => {
            let call = Call::of(ctx, op).filter(|call| call.intrinsic(ctx).is_none())?;
            let Callee::Direct(callee) = call.callee(ctx) else { return None };
            ID_FUNCTIONS.iter().find(|name| **name == callee.as_ref())?;
            call.arguments(ctx).first()?.as_uint(ctx)?.try_into().ok()?
        }
        _ => return None,
    };
    Axes::all().iter().nth(index)
}

pub(super) struct Guards<'a> {
    ctx: &'a Context,
    uniformity: &'a Agreement<'a>,
    integers: &'a Integers<'a>,
    wave_size: u128,
    budget: Cell<u32>,
    /// The conditions that were met on the way to the test that is being read.
    met: RefCell<Vec<Value>>,
}

impl<'a> Guards<'a> {
    pub fn new(
        ctx: &'a Context,
        uniformity: &'a Agreement<'a>,
        integers: &'a Integers<'a>,
        wave_size: u32,
    ) -> Self {
        let (budget, met) = Default::default();
        Self { ctx, uniformity, integers, wave_size: wave_size.into(), budget, met }
    }

    /// The ids that are the same in all lanes that take the only edge between two blocks.
    pub fn on_edge(&self, from: BlockPtr, to: BlockPtr) -> Axes {
        self.budget.set(SEARCH_LIMIT);
        let (ctx, branch) = (self.ctx, from.terminator(self.ctx));
        let is_first = branch.deref(ctx).get_successor(0) == to;
        self.met.replace(Vec::from_iter(self.condition_of_entry(from)));
        match branch.opcode(ctx) {
            Opcode::CondBr => self.when(branch.operand(ctx, 0), is_first),
            Opcode::Switch if !is_first => self.told_by(branch.operand(ctx, 0)),
            _ => Axes::empty(),
        }
    }

    /// The same in the lanes where a condition has this outcome.
    pub fn on_outcome(&self, condition: Value, holds: bool) -> Axes {
        self.budget.set(SEARCH_LIMIT);
        self.met.take();
        self.when(condition, holds)
    }

    /// The condition that holds on the only edge into a block.
    fn condition_of_entry(&self, block: BlockPtr) -> Option<Value> {
        let ctx = self.ctx;
        let branch = (block.num_preds(ctx) == 1).then(|| block.preds(ctx)[0].terminator(ctx))?;
        (branch.opcode(ctx) == Opcode::CondBr && branch.deref(ctx).get_successor(0) == block)
            .then(|| branch.operand(ctx, 0))
    }

    fn visit(&self, value: Value) -> Option<(Opcode, OpPtr)> {
        self.budget.set(self.budget.get().checked_sub(1)?);
        value.definition(self.ctx)
    }

    /// The ids that are fixed where `condition` has this outcome.
    fn when(&self, condition: Value, holds: bool) -> Axes {
        let ctx = self.ctx;
        let Some((opcode, op)) = self.visit(condition) else { return Axes::empty() };
        let operand = |index| op.operand(ctx, index);
        let is = |index, truth: bool| operand(index).as_uint(ctx) == Some(truth.into());
        let both = |left, right| {
            if holds {
                self.met.borrow_mut().extend([operand(left), operand(right)]);
            }
            self.when(operand(left), holds) | self.when(operand(right), holds)
        };
        match (opcode, holds) {
            (Opcode::Elect, true) => Axes::all(),
            (Opcode::InverseBallot, true) if operand(0).as_uint(ctx) == Some(1) => Axes::all(),
            (Opcode::Freeze, _) => self.when(operand(0), holds),
            (Opcode::Xor, _) if is(1, true) => self.when(operand(0), !holds),
            (Opcode::And, true) | (Opcode::Or, false) => both(0, 1),
            (Opcode::Select, true) if is(2, false) => both(0, 1),
            (Opcode::Select, false) if is(1, true) => both(0, 2),
            // What we build before a retry loop: few lanes have a NaN.
            (Opcode::Or, true) if self.tests_for_nan(operand(0)) => self.when(operand(1), true),
            (Opcode::ICmp, _) => match (op.icmp_predicate(ctx), holds) {
                (ICmp::EQ, true) | (ICmp::NE, false) => self.when_equal(op),
                (ICmp::ULT | ICmp::SLT, true) if is(1, true) => self.when_zero(operand(0)),
                (ICmp::UGT | ICmp::SGT, false) if is(1, false) => self.when_zero(operand(0)),
                _ => Axes::empty(),
            },
            _ => Axes::empty(),
        }
    }

    fn tests_for_nan(&self, condition: Value) -> bool {
        let compare = condition.defined_by(self.ctx, Opcode::FCmp);
        compare.is_some_and(|compare| compare.fcmp_predicate(self.ctx) == FCmp::UNO)
    }

    fn when_equal(&self, compare: OpPtr) -> Axes {
        let [left, right] = [0, 1].map(|index| compare.operand(self.ctx, index));
        if right.as_uint(self.ctx) == Some(0) {
            return self.when_zero(left);
        }
        self.beside_uniform(compare).map_or(Axes::empty(), |other| self.told_by(other))
    }

    fn when_zero(&self, value: Value) -> Axes {
        if let Some([counted]) = self.call_of(value, "llvm.ctpop").as_deref() {
            return self.visit(value).map_or(Axes::empty(), |_| self.when_zero(*counted));
        }
        match self.visit(value) {
            Some((Opcode::And, op)) if self.keeps_active_lanes_below(op) => Axes::all(),
            Some((Opcode::Or, op)) => {
                self.when_zero(op.operand(self.ctx, 0)) | self.when_zero(op.operand(self.ctx, 1))
            }
            _ => self.told_by(value),
        }
    }

    /// `ballot & ((1 << lane) - 1)`, which LLVM spells `ballot & ~(-1 << lane)`.
    fn keeps_active_lanes_below(&self, and: OpPtr) -> bool {
        let ctx = self.ctx;
        let is_below = |mask: Value| {
            let (first, shifted) = match mask.definition(ctx) {
                Some((Opcode::Xor, op)) if op.operand(ctx, 1).as_int(ctx) == Some(-1) => (-1, op),
                Some((Opcode::Add, op)) if op.operand(ctx, 1).as_int(ctx) == Some(-1) => (1, op),
                _ => return false,
            };
            shifted.operand(ctx, 0).defined_by(ctx, Opcode::Shl).is_some_and(|shift| {
                shift.operand(ctx, 0).as_int(ctx) == Some(first)
                    && self.told_by(shift.operand(ctx, 1)).is_all()
            })
        };
        (0..2).any(|side| {
            is_below(and.operand(ctx, side)) && self.holds_active_lanes(and.operand(ctx, 1 - side))
        })
    }

    /// One operand of a binary op, if the other is uniform.
    fn beside_uniform(&self, op: OpPtr) -> Option<Value> {
        let [left, right] = [0, 1].map(|index| op.operand(self.ctx, index));
        let is_uniform = |value| self.uniformity.is_uniform_at(self.ctx, value, op);
        if is_uniform(right) { Some(left) } else { is_uniform(left).then_some(right) }
    }

    /// The ids that are the same in two lanes of a wave where `value` is.
    fn told_by(&self, value: Value) -> Axes {
        let ctx = self.ctx;
        let Some((opcode, op)) = self.visit(value) else { return Axes::empty() };
        if let Some(axis) = axis_of(ctx, op) {
            return axis;
        }
        let right = || self.integers.of(ctx, op.operand(ctx, 1));
        let keeps_first = match opcode {
            Opcode::LaneRank => return Axes::all(),
            Opcode::Id if op.props::<Id>(ctx) == Id::Lane => return Axes::all(),
            Opcode::Call if self.numbers_lanes(value) => return Axes::all(),
            Opcode::Scan if self.ranks_lanes(op) => return Axes::all(),
            Opcode::Or if !op.flags(ctx).contains(Flags::DISJOINT) => false,
            Opcode::Add | Opcode::Sub | Opcode::Xor | Opcode::Or | Opcode::Mul => {
                return self
                    .beside_uniform(op)
                    .map_or_else(|| self.told_by_flat_id(op), |id| self.told_by(id));
            }
            Opcode::ZExt | Opcode::SExt | Opcode::Freeze => true,
            Opcode::Trunc => value.get_type(ctx).bits(ctx) >= Some(8),
            Opcode::Shl => right().as_constant().is_some_and(|by| by <= 20),
            Opcode::And => !right().ones() & (self.wave_size - 1) == 0,
            Opcode::URem | Opcode::SRem => right().min() >= self.wave_size,
            _ => false,
        };
        if keeps_first { self.told_by(op.operand(ctx, 0)) } else { Axes::empty() }
    }

    /// `x + width * y`.
    fn told_by_flat_id(&self, sum: OpPtr) -> Axes {
        let ctx = self.ctx;
        let terms = [0, 1].map(|index| sum.operand(ctx, index));
        let is_scaled =
            |term: &Value| matches!(term.definition(ctx), Some((Opcode::Mul | Opcode::Shl, _)));
        let [left, right] = terms.map(|term| self.told_by(term));
        let is_flat_id = matches!(sum.opcode(ctx), Opcode::Add | Opcode::Or)
            && terms.iter().any(is_scaled)
            && !(left.is_empty() || right.is_empty() || left.intersects(right));
        if is_flat_id { left | right } else { Axes::empty() }
    }

    fn call_of(&self, value: Value, intrinsic: &str) -> Option<Vec<Value>> {
        let call = Call::of(self.ctx, value.defining_op()?)?;
        call.is_intrinsic(self.ctx, intrinsic).then(|| call.arguments(self.ctx))
    }

    /// Whether `value` counts the lanes, or the active lanes, below this one.
    fn numbers_lanes(&self, value: Value) -> bool {
        let call = value.defining_op().and_then(|op| Call::of(self.ctx, op));
        if let Some(Callee::Direct(callee)) = call.map(|call| call.callee(self.ctx))
            && LANE_FUNCTIONS.contains(&callee.as_ref())
        {
            return true;
        }
        let high = self.call_of(value, "llvm.amdgcn.mbcnt.hi");
        let low = match high.as_deref() {
            Some(&[mask, low]) if self.holds_active_lanes(mask) => low,
            _ => value,
        };
        let arguments = self.call_of(low, "llvm.amdgcn.mbcnt.lo");
        matches!(arguments.as_deref(), Some(&[mask, _]) if self.holds_active_lanes(mask))
    }

    /// Whether a scan counts the lanes that met a condition on the way here.
    fn ranks_lanes(&self, scan: OpPtr) -> bool {
        let flag = scan.operand(self.ctx, 0).defined_by(self.ctx, Opcode::ZExt);
        scan.props::<Scan>(self.ctx).combiner == Combiner::Add
            && flag.is_some_and(|flag| self.met.borrow().contains(&flag.operand(self.ctx, 0)))
    }

    /// Whether `mask` is all ones, or a half of the mask of active lanes.
    fn holds_active_lanes(&self, mask: Value) -> bool {
        use Opcode::{Ballot, Bitcast, ExtractElement, LShr, Trunc, ZExt};
        let ctx = self.ctx;
        let is_true = |condition: Value| {
            let frozen = condition.defined_by(ctx, Opcode::Freeze);
            let condition = frozen.map_or(condition, |freeze| freeze.operand(ctx, 0));
            condition.as_uint(ctx) == Some(1) || self.met.borrow().contains(&condition)
        };
        match self.visit(mask) {
            Some((Trunc | ZExt | LShr | Bitcast | ExtractElement, op)) => {
                self.holds_active_lanes(op.operand(ctx, 0))
            }
            Some((_, op)) if op.form(ctx) == Form::Plain(Ballot) => is_true(op.operand(ctx, 0)),
            _ => mask.as_int(ctx) == Some(-1) || self.call_of(mask, "llvm.read_register").is_some(),
        }
    }
}
