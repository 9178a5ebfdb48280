//! The atomic operation that a retry loop's new value stands for.

use wavefold_analysis::Term;
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Match, Miss};
use wavefold_target::RmwKind;

use super::body::{Body, bits_of};

const INTRINSICS: [(&str, RmwKind); 8] = [
    ("llvm.smax", RmwKind::Max),
    ("llvm.smin", RmwKind::Min),
    ("llvm.umax", RmwKind::UMax),
    ("llvm.umin", RmwKind::UMin),
    ("llvm.maxnum", RmwKind::FMax),
    ("llvm.minnum", RmwKind::FMin),
    ("llvm.maximum", RmwKind::FMaximum),
    ("llvm.minimum", RmwKind::FMinimum),
];

#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub kind: RmwKind,
    /// The op and the place of the operand, which a rewrite of another loop may replace.
    slot: (OpPtr, usize),
    /// Whether the loop stores the operand itself, and leaves the comparison to its branches.
    pub stores_operand: bool,
    /// Whether it selects by a comparison of floats, which no atomic does.
    pub compares_floats: bool,
}

impl Operation {
    pub fn operand(self, ctx: &Context) -> Value {
        self.slot.0.operand(ctx, self.slot.1)
    }

    /// `None` unless it is a minimum or a maximum that passes over NaNs.
    pub fn is_maximum(self) -> Option<bool> {
        match self.kind {
            RmwKind::Max | RmwKind::UMax | RmwKind::FMax => Some(true),
            RmwKind::Min | RmwKind::UMin | RmwKind::FMin => Some(false),
            _ => None,
        }
    }
}

/// The operations that the loop may be. Its branches decide among them.
pub(super) fn readings(ctx: &Context, body: &Body) -> Match<Vec<Operation>> {
    let new = body.cas.value(ctx);
    if body.is_fixed(ctx, new) {
        use RmwKind::*;
        let kinds = [Xchg, Max, Min, UMax, UMin, FMax, FMin];
        return Ok(kinds
            .map(|kind| Operation {
                kind,
                slot: (body.cas.op, 2),
                stores_operand: true,
                compares_floats: kind.is_float(),
            })
            .into());
    }
    let unknown = || {
        Miss::new("the new value is not one atomic operation on the value seen").with_help(
            "add, subtract, mask, or take the minimum or maximum with a value from before the loop",
        )
    };
    let op = bits_of(ctx, new).defining_op().ok_or_else(unknown)?;
    let (kind, op, first) = binary(ctx, op).ok_or_else(unknown)?;
    let takes = |seen: usize, operand: usize| {
        body.is_seen(ctx, op.operand(ctx, seen)) && body.is_fixed(ctx, op.operand(ctx, operand))
    };
    let commutes = !matches!(kind, RmwKind::Sub | RmwKind::FSub);
    let fits_atomic = kind.is_float() || matches!(op.result_type(ctx).kind(ctx), TypeKind::Int(_));
    let place = [(first, first + 1), (first + 1, first)].into_iter().find(|&(seen, operand)| {
        fits_atomic && (commutes || seen == first) && takes(seen, operand)
    });
    let (_, place) = place.ok_or_else(unknown)?;
    let compares_floats = kind.is_float() && op.opcode(ctx) == Opcode::Select && {
        let compare = op.operand(ctx, 0).defining_op().map_or(Flags::empty(), |it| it.flags(ctx));
        !((compare | op.flags(ctx)).contains(Flags::NNAN) && op.flags(ctx).contains(Flags::NSZ))
    };
    Ok(vec![Operation { kind, slot: (op, place), stores_operand: false, compares_floats }])
}

/// What an op computes, the op that holds the two inputs, and the place of the first.
fn binary(ctx: &Context, op: OpPtr) -> Option<(RmwKind, OpPtr, usize)> {
    let kind = match op.opcode(ctx) {
        Opcode::Xor if op.operand(ctx, 1).as_int(ctx) == Some(-1) => {
            match op.operand(ctx, 0).defined_by(ctx, Opcode::And) {
                Some(and) => return Some((RmwKind::Nand, and, 0)),
                None => RmwKind::Xor,
            }
        }
        Opcode::Add => RmwKind::Add,
        Opcode::Sub => RmwKind::Sub,
        Opcode::And => RmwKind::And,
        Opcode::Or => RmwKind::Or,
        Opcode::Xor => RmwKind::Xor,
        Opcode::FAdd => RmwKind::FAdd,
        Opcode::FSub => RmwKind::FSub,
        Opcode::Select => return selected(ctx, op).map(|kind| (kind, op, 1)),
        _ => {
            let calls = |stem| Call::of(ctx, op).is_some_and(|call| call.is_intrinsic(ctx, stem));
            return INTRINSICS.iter().find(|(stem, _)| calls(stem)).map(|(_, kind)| (*kind, op, 0));
        }
    };
    Some((kind, op, 0))
}

/// The minimum or maximum that a `select` of its comparison's operands is.
fn selected(ctx: &Context, select: OpPtr) -> Option<RmwKind> {
    use RmwKind::{FMax, FMin, Max, Min, UMax, UMin};
    let Some((opcode @ (Opcode::ICmp | Opcode::FCmp), compare)) =
        select.operand(ctx, 0).definition(ctx)
    else {
        return None;
    };
    let [left, right] = [0, 1].map(|index| Term::of(ctx, compare.operand(ctx, index)));
    let arms = [1, 2].map(|index| Term::of(ctx, select.operand(ctx, index)));
    let (as_written, swapped) = if opcode == Opcode::ICmp {
        match compare.icmp_predicate(ctx) {
            ICmp::SGT | ICmp::SGE => (Max, Min),
            ICmp::SLT | ICmp::SLE => (Min, Max),
            ICmp::UGT | ICmp::UGE => (UMax, UMin),
            ICmp::ULT | ICmp::ULE => (UMin, UMax),
            ICmp::EQ | ICmp::NE => return None,
        }
    } else {
        match compare.fcmp_predicate(ctx) {
            FCmp::OGT | FCmp::OGE | FCmp::UGT | FCmp::UGE => (FMax, FMin),
            FCmp::OLT | FCmp::OLE | FCmp::ULT | FCmp::ULE => (FMin, FMax),
            _ => return None,
        }
    };
    match &arms {
        [first, second] if (first, second) == (&left, &right) => Some(as_written),
        [first, second] if (first, second) == (&right, &left) => Some(swapped),
        _ => None,
    }
}
