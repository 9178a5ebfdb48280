//! Whether a retry loop ends just when an atomic would be done.
//!
//! The loop's branches may depend only on the success of the try, and on how the values seen and
//! found stand to the operand. So there are a few cases, and each is followed through the loop.

use std::{cell::Cell, cmp};

use pliron::linked_list::LinkedList;
use wavefold_analysis::Term;
use wavefold_dialects::prelude::*;
use wavefold_target::RmwKind;

use self::Standing::{Ahead, Changed, Tied};
use super::{
    body::{Body, MOST_OPS, bits_of, is_plain_load},
    operation::Operation,
};
use crate::purity::{is_debug, is_pure};

/// The old values for which the raised atomic stands for a try that succeeds.
pub(super) enum Success {
    Always,
    /// All of them, though the loop would not have tried where nothing changes.
    AlsoUntried,
    /// `old <predicate> operand`. Any other value ends the loop after a try that fails.
    When(ICmp),
}

/// What the operation does to a value in memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Changed,
    /// Nothing, and the value equals the operand.
    Tied,
    /// Nothing, and the value beats the operand.
    Ahead,
}

const STANDINGS: [Standing; 3] = [Changed, Tied, Ahead];

#[derive(Clone, Copy)]
struct Case {
    seen: Standing,
    /// What the try found, if it failed.
    failure: Option<Standing>,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    LeavesUntried,
    Leaves,
    Repeats,
}

/// `None` if some case ends wrongly, or depends on anything else.
pub(super) fn follow(ctx: &Context, body: &Body, operation: Operation) -> Option<Success> {
    let walk = Walk { ctx, body, operation, first: None, budget: Cell::new(0) };
    let end = |seen, failure| walk.end(Case { seen, failure });

    let mut repeating = Vec::new();
    for found in STANDINGS {
        match end(Changed, Some(found))? {
            End::Repeats => repeating.push(found),
            End::Leaves if found != Changed => {}
            End::Leaves | End::LeavesUntried => return None,
        }
    }
    let tests_after = repeating.len() < STANDINGS.len();
    if tests_after && !walk.enters_only_with(&repeating) {
        return None;
    }
    let mut skips = false;
    for &seen in &repeating {
        let stores_rightly =
            seen != Ahead || !operation.stores_operand || operation.kind == RmwKind::Xchg;
        let fails_alike = |found| end(seen, Some(found)) == end(Changed, Some(found));
        let is_right = match end(seen, None)? {
            End::LeavesUntried => {
                skips = true;
                !tests_after && walk.starts_from_memory()
            }
            End::Leaves => stores_rightly && STANDINGS.into_iter().all(fails_alike),
            End::Repeats => false,
        };
        if !is_right {
            return None;
        }
    }

    use {ICmp::*, RmwKind::*};
    let predicates = [(Max, SLT, SLE), (Min, SGT, SGE), (UMax, ULT, ULE), (UMin, UGT, UGE)];
    let predicates = predicates.into_iter().find(|(kind, ..)| *kind == operation.kind);
    match repeating[..] {
        [Changed, Tied, Ahead] if skips => Some(Success::AlsoUntried),
        [Changed, Tied, Ahead] => Some(Success::Always),
        [Changed] => Some(Success::When(predicates?.1)),
        [Changed, Tied] => Some(Success::When(predicates?.2)),
        _ => None,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Seen,
    Found,
    Operand,
    New,
}

struct Walk<'a> {
    ctx: &'a Context,
    body: &'a Body<'a>,
    operation: Operation,
    /// Before the loop, the value that it will see first.
    first: Option<Value>,
    budget: Cell<usize>,
}

impl Walk<'_> {
    fn end(&self, case: Case) -> Option<End> {
        let mut has_tried = false;
        for block in self.body.blocks {
            has_tried |= *block == self.body.cas.op.block(self.ctx);
            if !self.body.blocks.contains(&self.taken(block.terminator(self.ctx), case)?) {
                return Some(if has_tried { End::Leaves } else { End::LeavesUntried });
            }
        }
        Some(End::Repeats)
    }

    fn taken(&self, branch: OpPtr, case: Case) -> Option<BlockPtr> {
        self.budget.set(MOST_OPS);
        let index = match branch.opcode(self.ctx) {
            Opcode::Br => 0,
            Opcode::CondBr => usize::from(!self.truth(branch.operand(self.ctx, 0), case)?),
            _ => return None,
        };
        Some(branch.deref(self.ctx).get_successor(index))
    }

    /// Whether a test before the loop keeps out a first value of any other standing.
    fn enters_only_with(&self, allowed: &[Standing]) -> bool {
        let ctx = self.ctx;
        let [(mut branch, first @ Some(_))] = self.body.entries(ctx)[..] else { return false };
        let mut inside = self.body.header();
        if let (Opcode::Br, [guard]) = (branch.opcode(ctx), &branch.block(ctx).preds(ctx)[..]) {
            (inside, branch) = (branch.block(ctx), guard.terminator(ctx));
        }
        let before = Walk { first, budget: Cell::new(0), ..*self };
        let stays_out = |seen| {
            before.taken(branch, Case { seen, failure: None }).is_some_and(|to| to != inside)
        };
        STANDINGS.into_iter().all(|seen| allowed.contains(&seen) || stays_out(seen))
    }

    /// A loop may leave without a try only on a value that it has just read: not on a guess.
    fn starts_from_memory(&self) -> bool {
        let ctx = self.ctx;
        let is_harmless =
            |op: OpPtr| is_plain_load(ctx, op) || is_pure(ctx, op) || is_debug(ctx, op);
        self.body.entries(ctx).into_iter().all(|(branch, first)| {
            let Some(first) = first else { return true };
            let earlier = std::iter::successors(Some(branch), |op| op.deref(ctx).get_prev());
            let read = bits_of(ctx, first).defining_op().filter(|op| self.body.is_read(ctx, *op));
            let mut earlier = earlier.skip(1).take(MOST_OPS);
            read.is_some() && earlier.find(|op| Some(*op) == read || !is_harmless(*op)) == read
        })
    }

    fn truth(&self, condition: Value, case: Case) -> Option<bool> {
        let ctx = self.ctx;
        self.budget.set(self.budget.get().checked_sub(1)?);
        if let Some(constant) = condition.as_uint(ctx) {
            return Some(constant != 0);
        }
        if self.body.member(ctx, condition) == Some(1) {
            return Some(case.failure.is_none());
        }
        let (opcode, op) = condition.definition(ctx)?;
        let operand = |index| self.truth(op.operand(ctx, index), case);
        match opcode {
            Opcode::Freeze => operand(0),
            Opcode::Xor => Some(operand(0)? ^ operand(1)?),
            Opcode::And => Some(operand(0)? & operand(1)?),
            Opcode::Or => Some(operand(0)? | operand(1)?),
            Opcode::Select => operand(if operand(0)? { 1 } else { 2 }),
            Opcode::ICmp => self.comparison(op, case),
            _ => None,
        }
    }

    fn role(&self, value: Value) -> Option<Role> {
        let (ctx, body) = (self.ctx, self.body);
        let is = |other| Term::of(ctx, bits_of(ctx, value)) == Term::of(ctx, bits_of(ctx, other));
        let roles = [
            (is(self.operation.operand(ctx)), Role::Operand),
            (self.first.map_or_else(|| body.is_seen(ctx, value), is), Role::Seen),
            (body.member(ctx, value) == Some(0), Role::Found),
            (is(body.cas.value(ctx)), Role::New),
        ];
        roles.into_iter().find(|(fits, _)| *fits).map(|(_, role)| role)
    }

    fn comparison(&self, compare: OpPtr, case: Case) -> Option<bool> {
        use {ICmp::*, Role::*};
        let [left, right] = [0, 1].map(|index| self.role(compare.operand(self.ctx, index)));
        let (predicate, right) = match right {
            Some(role) => (compare.icmp_predicate(self.ctx), role),
            None => (self.as_test_of_operand(compare)?, Operand),
        };
        let equality =
            |is_equal: bool| matches!(predicate, EQ | NE).then_some(is_equal == (predicate == EQ));
        let standing =
            |role| if role == Found { case.failure.unwrap_or(case.seen) } else { case.seen };
        let order = match (left?, right) {
            (Seen, Found) | (Found, Seen) => return equality(case.failure.is_none()),
            (Seen, New) | (New, Seen) => return equality(case.seen != Changed),
            (value @ (Seen | Found), Operand) => self.order(standing(value))?,
            (Operand, value @ (Seen | Found)) => self.order(standing(value))?.reverse(),
            _ => return None,
        };
        let is_signed = matches!(self.operation.kind, RmwKind::Max | RmwKind::Min);
        match (&predicate, is_signed) {
            (SLT, true) | (ULT, false) => Some(order.is_lt()),
            (SLE, true) | (ULE, false) => Some(order.is_le()),
            (SGT, true) | (UGT, false) => Some(order.is_gt()),
            (SGE, true) | (UGE, false) => Some(order.is_ge()),
            _ => equality(order.is_eq()),
        }
    }

    /// LLVM spells `x >= 5` as `x > 4`. This gives back the predicate for a constant operand.
    fn as_test_of_operand(&self, compare: OpPtr) -> Option<ICmp> {
        let (operand, bound) = (self.operation.operand(self.ctx), compare.operand(self.ctx, 1));
        let signed = || bound.as_int(self.ctx)?.checked_sub(operand.as_int(self.ctx)?);
        let unsigned = || bound.as_uint(self.ctx)?.checked_signed_diff(operand.as_uint(self.ctx)?);
        match compare.icmp_predicate(self.ctx) {
            ICmp::SGT if signed() == Some(-1) => Some(ICmp::SGE),
            ICmp::SLT if signed() == Some(1) => Some(ICmp::SLE),
            ICmp::UGT if unsigned() == Some(-1) => Some(ICmp::UGE),
            ICmp::ULT if unsigned() == Some(1) => Some(ICmp::ULE),
            _ => None,
        }
    }

    /// How a value of this standing compares with the operand of an integer minimum or maximum.
    fn order(&self, standing: Standing) -> Option<cmp::Ordering> {
        let is_integer =
            matches!(self.operation.operand(self.ctx).type_kind(self.ctx), TypeKind::Int(_));
        match self.operation.kind {
            RmwKind::Max | RmwKind::UMax if is_integer => Some(standing.cmp(&Tied)),
            RmwKind::Min | RmwKind::UMin if is_integer => Some(Tied.cmp(&standing)),
            _ => None,
        }
    }
}
