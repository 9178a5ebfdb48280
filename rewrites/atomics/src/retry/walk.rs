//! Follows one case through a retry loop.
//!
//! The loop's branches may depend only on the success of the try, and on how the values seen and
//! found stand to the operand. So there are a few cases, and each has one way through the loop.

use std::{cell::Cell, cmp};

use pliron::linked_list::LinkedList;
use wavefold_analysis::Term;
use wavefold_dialects::prelude::*;
use wavefold_target::RmwKind;

use self::Standing::{Ahead, Changed, Tied, Unordered};
use super::{
    body::{Body, MOST_OPS, bits_of},
    operation::Operation,
};

/// What the operation does to a value in memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Changed,
    /// Nothing, and the value equals the operand.
    Tied,
    /// Nothing, and the value beats the operand.
    Ahead,
    /// The value is a NaN.
    Unordered,
}

#[derive(Clone, Copy)]
pub(super) struct Case {
    pub seen: Standing,
    /// What the try found, if it failed.
    pub failure: Option<Standing>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    LeavesUntried,
    Leaves,
    Repeats,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Seen,
    Found,
    Operand,
    New,
}

pub(super) struct Walk<'a> {
    ctx: &'a Context,
    body: &'a Body<'a>,
    operation: Operation,
    /// The standings that are told apart. Only with `Unordered` are comparisons of floats followed.
    pub standings: &'static [Standing],
    /// Before the loop, the value that it will see first.
    first: Option<Value>,
    budget: Cell<usize>,
}

impl<'a> Walk<'a> {
    pub fn new(
        ctx: &'a Context,
        body: &'a Body<'a>,
        operation: Operation,
        with_nans: bool,
    ) -> Self {
        let standings = &[Changed, Tied, Ahead, Unordered][..3 + usize::from(with_nans)];
        Self { ctx, body, operation, standings, first: None, budget: Cell::new(0) }
    }

    /// `None` if the way depends on anything else.
    pub fn end(&self, seen: Standing, failure: Option<Standing>) -> Option<End> {
        let mut has_tried = false;
        for block in self.body.blocks {
            has_tried |= *block == self.body.cas.op.block(self.ctx);
            let next = self.taken(block.terminator(self.ctx), Case { seen, failure })?;
            if !self.body.blocks.contains(&next) {
                return Some(if has_tried { End::Leaves } else { End::LeavesUntried });
            }
        }
        Some(End::Repeats)
    }

    /// The standings that the next round may see.
    pub fn next_standings(&self, case: Case) -> Vec<Standing> {
        match self.body.carried(self.ctx).and_then(|next| self.role(next, case)) {
            Some(Role::Seen) => vec![case.seen],
            Some(Role::Found) => vec![case.failure.unwrap_or(case.seen)],
            _ => self.standings.to_vec(),
        }
    }

    /// The standings that a test before the loop lets the first value have.
    pub fn first_standings(&self) -> Vec<Standing> {
        let (ctx, mut standings) = (self.ctx, self.standings.to_vec());
        let [(mut branch, first @ Some(_))] = self.body.entries(ctx)[..] else { return standings };
        let mut inside = self.body.header();
        if let (Opcode::Br, [guard]) = (branch.opcode(ctx), &branch.block(ctx).preds(ctx)[..]) {
            (inside, branch) = (branch.block(ctx), guard.terminator(ctx));
        }
        let before = Walk { first, budget: Cell::new(0), ..*self };
        standings.retain(|&seen| {
            before.taken(branch, Case { seen, failure: None }).is_none_or(|to| to == inside)
        });
        standings
    }

    /// A loop may leave without a try only on a value that it has just read: not on a guess.
    pub fn starts_from_memory(&self) -> bool {
        let ctx = self.ctx;
        let is_harmless = |op: OpPtr| op.meaning(ctx).is_removable() || op.is_debug(ctx);
        self.body.entries(ctx).into_iter().all(|(branch, first)| {
            let Some(first) = first else { return true };
            let earlier = std::iter::successors(Some(branch), |op| op.deref(ctx).get_prev());
            let read = bits_of(ctx, first).defining_op().filter(|op| self.body.is_read(ctx, *op));
            let mut earlier = earlier.skip(1).take(MOST_OPS);
            read.is_some() && earlier.find(|op| Some(*op) == read || !is_harmless(*op)) == read
        })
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
            Opcode::ICmp => self.integer_comparison(op, case),
            Opcode::FCmp if self.standings.contains(&Unordered) => self.float_comparison(op, case),
            _ => None,
        }
    }

    fn role(&self, value: Value, case: Case) -> Option<Role> {
        let (ctx, body) = (self.ctx, self.body);
        let value = body.after_try(ctx, value, case.failure.is_none());
        let is = |other| Term::of(ctx, value) == Term::of(ctx, bits_of(ctx, other));
        let roles = [
            (is(self.operation.operand(ctx)), Role::Operand),
            (self.first.map_or_else(|| body.is_seen(ctx, value), is), Role::Seen),
            (body.member(ctx, value) == Some(0), Role::Found),
            (is(body.cas.value(ctx)), Role::New),
        ];
        roles.into_iter().find(|(fits, _)| *fits).map(|(_, role)| role)
    }

    fn integer_comparison(&self, compare: OpPtr, case: Case) -> Option<bool> {
        use {ICmp::*, Role::*};
        let [left, right] = [0, 1].map(|index| self.role(compare.operand(self.ctx, index), case));
        let (predicate, right) = match right {
            Some(role) => (compare.icmp_predicate(self.ctx), role),
            None => (self.as_test_of_operand(compare)?, Operand),
        };
        let equality =
            |is_equal: bool| matches!(predicate, EQ | NE).then_some(is_equal == (predicate == EQ));
        let is_integer = !self.operation.kind.is_float()
            && matches!(self.operation.operand(self.ctx).type_kind(self.ctx), TypeKind::Int(_));
        let order = match (left?, right) {
            (Seen, Found) | (Found, Seen) => return equality(case.failure.is_none()),
            (Seen, New) | (New, Seen) if !self.standings.contains(&Unordered) => {
                return equality(case.seen != Changed);
            }
            (left, right) => self.order(left, right, case).filter(|_| is_integer)??,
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

    fn float_comparison(&self, compare: OpPtr, case: Case) -> Option<bool> {
        use FCmp::*;
        let [left, right] = [0, 1].map(|index| self.role(compare.operand(self.ctx, index), case));
        let (order, predicate) =
            (self.order(left?, right?, case)?, compare.fcmp_predicate(self.ctx));
        let test = match predicate {
            OLT | ULT => cmp::Ordering::is_lt,
            OLE | ULE => cmp::Ordering::is_le,
            OGT | UGT => cmp::Ordering::is_gt,
            OGE | UGE => cmp::Ordering::is_ge,
            _ => return None,
        };
        Some(order.map_or(matches!(predicate, ULT | ULE | UGT | UGE), test))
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

    /// How a value from memory and the operand of a minimum or maximum compare, if the two are those.
    /// A NaN has no order.
    fn order(&self, left: Role, right: Role, case: Case) -> Option<Option<cmp::Ordering>> {
        let standing = match (left, right) {
            (Role::Seen, Role::Operand) | (Role::Operand, Role::Seen) => case.seen,
            (Role::Found, Role::Operand) | (Role::Operand, Role::Found) => {
                case.failure.unwrap_or(case.seen)
            }
            _ => return None,
        };
        let rises = self.operation.is_maximum()? == (right == Role::Operand);
        let order = if rises { standing.cmp(&Tied) } else { Tied.cmp(&standing) };
        Some((standing != Unordered).then_some(order))
    }
}
