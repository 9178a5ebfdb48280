//! The steps of a ladder, in each of which a lane combines its value with that of another lane.

use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_analysis::{LaneValues, Uniformity};
use wavefold_dialects::{edges, gpu::Combiner, prelude::*};
use wavefold_rewrite::Builder;

use super::{
    origins::{DEPTH, Origin, may_copy_words, origin, words_of},
    permute::Permute,
};
use crate::sources::Sources;

/// The permutes of a function whose pattern is fixed.
pub(super) type Patterns = FxHashMap<OpPtr, (Permute, Sources)>;

/// What a step makes of a lane's own value and the other one.
#[derive(Clone, PartialEq)]
pub(super) enum Join {
    Combine(Combiner),
    /// The minimum or maximum of floats, as a comparison and a select.
    Pick {
        predicate: FCmp,
        compares_own_first: bool,
        picks_own: bool,
    },
}

impl Join {
    pub fn build(&self, b: &mut Builder, flags: Flags, own: Value, other: Value) -> Value {
        let order = |own_first: bool| if own_first { (own, other) } else { (other, own) };
        let joined = match self {
            Self::Combine(combiner) => b.combine(*combiner, own, other),
            Self::Pick { predicate, compares_own_first, picks_own } => {
                let ((left, right), (yes, no)) = (order(*compares_own_first), order(*picks_own));
                let holds = b.fcmp(predicate.clone(), left, right);
                b.select(holds, yes, no)
            }
        };
        joined.defining_op().expect("it was just built").set_flags(b.ctx, flags);
        joined
    }
}

/// `result = join(own, own of the source lane)`.
pub(super) struct Step {
    pub result: Value,
    pub own: Value,
    pub sources: Sources,
    /// The lanes that combine. The others keep their own value.
    pub lanes: u64,
    /// A uniform condition, and the outcome without which the step is skipped.
    pub taken_if: Option<(Value, bool)>,
    /// The blocks before and after it, which differ if it can be skipped.
    pub from: BlockPtr,
    pub to: BlockPtr,
    pub join: Join,
    pub flags: Flags,
    /// One for each word.
    pub permutes: Vec<OpPtr>,
    /// The ops that compute.
    ops: Vec<OpPtr>,
}

pub(super) struct Finder<'a> {
    pub ctx: &'a Context,
    pub patterns: &'a Patterns,
    pub values: &'a LaneValues,
    pub uniformity: &'a Uniformity,
}

impl Finder<'_> {
    pub fn step(&self, op: OpPtr) -> Option<Step> {
        let mut step = match op.opcode(self.ctx) {
            Opcode::Select => self.pick(op).or_else(|| self.in_some_lanes(op))?,
            _ => self.combination(op).filter(|step| !self.is_selected(step))?,
        };
        let members = step.ops.iter().copied().collect();
        let is_private =
            |permute: &OpPtr| self.feeds_only(permute.result(self.ctx), &members, DEPTH);
        if !step.permutes.iter().all(is_private) {
            return None;
        }
        self.take_in_branch(&mut step);
        Some(step)
    }

    /// Widens a step to `if (uniform) { own = step(own) }`, where that is what stands around it.
    fn take_in_branch(&self, step: &mut Step) -> Option<()> {
        let (ctx, arm) = (self.ctx, step.from);
        let [head] = arm.preds(ctx)[..] else { return None };
        let [leave] = step.result.users(ctx)[..] else { return None };
        let branch = head.terminator(ctx);
        if (branch.opcode(ctx), leave.opcode(ctx)) != (Opcode::CondBr, Opcode::Br)
            || leave.block(ctx) != arm
        {
            return None;
        }
        let (join, ways) = (edges(ctx, leave)[0].target, edges(ctx, branch));
        let skip = ways.iter().find(|edge| edge.target == join)?;
        let index = leave.operands(ctx).iter().position(|operand| *operand == step.result)?;
        let (condition, kept) =
            (branch.operand(ctx, 0), branch.operand(ctx, skip.operands.start + index));
        let is_own = |word| origin(ctx, kept, word) == origin(ctx, step.own, word);
        if join.num_preds(ctx) != 2
            || !(0..step.permutes.len() as u32).all(is_own)
            || !self.uniformity.is_uniform_at(ctx, condition, branch)
        {
            return None;
        }
        (step.own, step.result) = (kept, join.deref(ctx).get_argument(index));
        (step.from, step.to) = (head, join);
        step.taken_if = Some((condition, ways[0].target == arm));
        step.ops.push(branch);
        Some(())
    }

    /// `combine(own, other)`, or `combine(own, select(lanes, other, 0))` if 0 changes nothing.
    fn combination(&self, op: OpPtr) -> Option<Step> {
        let (ctx, combiner) = (self.ctx, combiner_of(self.ctx, op)?);
        let [left, right] = op.operands(ctx)[..] else { return None };
        let ignores_zero =
            matches!(combiner, Combiner::Add | Combiner::Or | Combiner::Xor | Combiner::UMax);
        [(left, right), (right, left)].into_iter().find_map(|(own, other)| {
            let Some(select) = other.defined_by(ctx, Opcode::Select).filter(|_| ignores_zero)
            else {
                return self.exchange(op, own, other, Join::Combine(combiner));
            };
            let (lanes, other) = self.arm(select, |arm| arm.as_uint(ctx) == Some(0))?;
            let step = self.exchange(op, own, other, Join::Combine(combiner))?;
            (select.result(ctx).users(ctx).len() == 1).then(|| Step {
                lanes,
                ops: vec![select, op],
                ..step
            })
        })
    }

    /// `select(lanes, combine(own, other), own)`.
    fn in_some_lanes(&self, select: OpPtr) -> Option<Step> {
        let mut inner =
            (1..3).filter_map(|arm| self.combination(select.operand(self.ctx, arm).defining_op()?));
        inner.find_map(|mut step| {
            let (lanes, combined) = self.arm(select, |arm| arm == step.own)?;
            let is_step = combined == step.result && combined.users(self.ctx).len() == 1;
            step.ops.push(select);
            is_step.then(|| Step {
                result: select.result(self.ctx),
                lanes: lanes & step.lanes,
                ..step
            })
        })
    }

    fn is_selected(&self, step: &Step) -> bool {
        matches!(step.result.users(self.ctx)[..], [user]
            if user.opcode(self.ctx) == Opcode::Select && self.in_some_lanes(user).is_some())
    }

    /// Of a select whose outcome is known in each lane, and of which one arm is the rest: the lanes
    /// that take the other arm, and that arm.
    fn arm(&self, select: OpPtr, is_rest: impl Fn(Value) -> bool) -> Option<(u64, Value)> {
        let [condition, yes, no] = select.operands(self.ctx)[..] else { return None };
        let [taking, leaving] =
            [true, false].map(|outcome| self.values.lanes_where(condition, outcome));
        let arms = [(no, taking, yes), (yes, leaving, no)];
        let (_, lanes, arm) = arms.into_iter().find(|(rest, ..)| is_rest(*rest))?;
        (taking & leaving == 0).then_some((lanes, arm))
    }

    fn pick(&self, select: OpPtr) -> Option<Step> {
        let ctx = self.ctx;
        let [condition, yes, no] = select.operands(ctx)[..] else { return None };
        let comparison =
            condition.defined_by(ctx, Opcode::FCmp).filter(|_| condition.users(ctx).len() == 1)?;
        let compared = comparison.operands(ctx);
        [(yes, no), (no, yes)].into_iter().find_map(|(own, other)| {
            let compares_own_first = compared == [own, other];
            let predicate = comparison.fcmp_predicate(ctx);
            let join = Join::Pick { predicate, compares_own_first, picks_own: own == yes };
            let step = self.exchange(select, own, other, join)?;
            (compares_own_first || compared == [other, own])
                .then(|| Step { ops: vec![comparison, select], ..step })
        })
    }

    /// The step of `op`, if each word of `other` is that of `own` after a permute, all alike.
    fn exchange(&self, op: OpPtr, own: Value, other: Value, join: Join) -> Option<Step> {
        let ctx = self.ctx;
        let moved = |word| {
            let Origin::Word(result, part) = origin(ctx, other, word) else { return None };
            let (permute, sources) = self.patterns.get(&result.defining_op()?)?;
            (origin(ctx, permute.value(ctx), part) == origin(ctx, own, word))
                .then_some((permute.op, *sources))
        };
        let words: Vec<_> = (0..words_of(ctx, own)?).map(moved).collect::<Option<_>>()?;
        let &(first, sources) = words.first()?;
        let is_alike =
            words.iter().all(|word| word.1 == sources && word.0.block(ctx) == first.block(ctx));
        is_alike.then(|| Step {
            result: op.result(ctx),
            own,
            sources,
            lanes: u64::MAX,
            taken_if: None,
            from: first.block(ctx),
            to: first.block(ctx),
            join,
            flags: op.flags(ctx),
            permutes: words.iter().map(|word| word.0).collect(),
            ops: vec![op],
        })
    }

    pub fn follows(&self, step: &Step, before: &Step) -> bool {
        let ctx = self.ctx;
        let members = step.ops.iter().chain(&step.permutes).copied().collect();
        let is_passed = |word| origin(ctx, step.own, word) == origin(ctx, before.result, word);
        step.join == before.join
            && step.own.get_type(ctx) == before.result.get_type(ctx)
            && (0..step.permutes.len() as u32).all(is_passed)
            && self.feeds_only(before.result, &members, DEPTH)
    }

    fn feeds_only(&self, value: Value, members: &FxHashSet<OpPtr>, depth: u32) -> bool {
        value.users(self.ctx).into_iter().all(|user| {
            members.contains(&user)
                || depth > 0
                    && may_copy_words(user.opcode(self.ctx))
                    && self.feeds_only(user.result(self.ctx), members, depth - 1)
        })
    }
}

fn combiner_of(ctx: &Context, op: OpPtr) -> Option<Combiner> {
    use Combiner::*;
    const INTRINSICS: [(&str, Combiner); 8] = [
        ("llvm.smin", SMin),
        ("llvm.smax", SMax),
        ("llvm.umin", UMin),
        ("llvm.umax", UMax),
        ("llvm.minnum", FMin),
        ("llvm.maxnum", FMax),
        ("llvm.minimum", FMinimum),
        ("llvm.maximum", FMaximum),
    ];
    Some(match op.opcode(ctx) {
        Opcode::Add => Add,
        Opcode::Mul => Mul,
        Opcode::And => And,
        Opcode::Or => Or,
        Opcode::Xor => Xor,
        Opcode::FAdd => FAdd,
        Opcode::FMul => FMul,
        _ => {
            let call = Call::of(ctx, op)?;
            INTRINSICS.into_iter().find(|(stem, _)| call.is_intrinsic(ctx, stem))?.1
        }
    })
}
