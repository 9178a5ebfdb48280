//! Which expansion an atomic gets, and why.

use std::rc::Rc;

use wavefold_dialects::{amdgpu::Cast, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};
use wavefold_target::{
    AddressSpace, AtomicAccess, AtomicOperation, AtomicPlan, AtomicStrategy, RmwKind, Target,
};

use super::{
    build::{attach, copy_at, finish},
    dispatch, plain,
    question::{NAME_THE_CHIP, ONE_BLOCK, Surroundings, UNKNOWN_CHIP},
    retry, word,
};
use crate::spaces;

/// Which atomics that the chip lacks are left for LLVM all the same.
#[derive(Clone, Copy)]
pub(super) struct Exceptions {
    /// Those whose form depends on a chip that is not named.
    pub unknown_chip: bool,
    /// Those whose form depends on hints that they lack.
    pub unknown_hints: bool,
    /// Those that `opt` keeps, though `llc` then fails on them.
    pub unselectable: bool,
}

/// An atomic  =>  the next step that [`Target::plan_atomic`] names for it.
pub(super) struct ExpandAtomic<'a> {
    pub exceptions: Exceptions,
    pub around: Rc<Surroundings<'a>>,
}

pub(super) enum Step {
    /// The operand changes nothing, so the atomic is as good as an add of zero.
    AddZero,
    Planned(AtomicPlan, AtomicAccess),
}

impl Pattern for ExpandAtomic<'_> {
    const NAME: &'static str = "expand-atomic";
    type Root = Atomic;
    type Plan = Step;

    fn check(&self, ctx: &Context, atomic: Atomic) -> Match<Step> {
        let target = &self.around.target;
        let question = self.around.question(ctx, atomic);
        let plan = target.plan_atomic(&question);
        require!(plan.strategy != AtomicStrategy::Native);
        let is_possible = plan.strategy != AtomicStrategy::Unsupported;
        require!(is_possible || spaces::is_poison(ctx, atomic.pointer(ctx)), plan.reason);
        let differs = |chip: Target| chip.plan_atomic(&question).strategy != plan.strategy;
        require!(
            !(self.exceptions.unknown_chip && target.is_generic() && Target::all().any(differs)),
            UNKNOWN_CHIP,
            NAME_THE_CHIP
        );
        require!(
            !self.exceptions.unknown_hints || target.remedies(&question).is_empty(),
            "it is left to LLVM, since its form depends on hints that it may yet get"
        );
        require!(
            !(self.exceptions.unselectable && is_kept_by_llvm(target, &question, plan)),
            "the chip lacks this instruction, and llc 22 will fail on it",
            "without `saturating-sub=keep` it becomes a retry loop"
        );
        let (loops, is_narrow) =
            (plan.strategy == AtomicStrategy::RetryLoop, question.ty.bits() < 32);
        if loops && !is_narrow && changes_nothing(ctx, atomic) {
            return Ok(Step::AddZero);
        }
        let tests =
            matches!(plan.strategy, AtomicStrategy::TestPrivate | AtomicStrategy::TestEverySpace);
        require!(!(loops || tests) || atomic.op.block(ctx).may_split(ctx), ONE_BLOCK);
        Ok(Step::Planned(plan, question))
    }

    fn rewrite(&self, b: &mut Builder, atomic: Atomic, step: Step) {
        let Step::Planned(plan, question) = step else {
            let ty = atomic.value_type(b.ctx);
            let zero = b.int(ty, 0);
            return replace_operation(b, atomic, RmwKind::Add, zero);
        };
        let Surroundings { module, arithmetic, .. } = *self.around;
        match plan.strategy {
            AtomicStrategy::Plain => {
                let result =
                    plain::access(b, &module.layout, atomic, atomic.pointer(b.ctx), arithmetic);
                finish(b, atomic, result);
            }
            AtomicStrategy::NegatedAdd => add_negated(b, atomic),
            AtomicStrategy::ThroughFlat => {
                let flat =
                    spaces::cast(b, atomic.pointer(b.ctx), AddressSpace::Flat, Cast::NonNull);
                let result = copy_at(b, atomic, flat, atomic.other_attachments(b.ctx));
                finish(b, atomic, result);
            }
            AtomicStrategy::TestPrivate => dispatch::test_private(b, &self.around, atomic),
            AtomicStrategy::TestEverySpace => dispatch::test_every_space(b, &self.around, atomic),
            AtomicStrategy::MaskedWord | AtomicStrategy::RetryLoop if question.ty.bits() < 32 => {
                let word_fits = self.around.word_fits(b.ctx, atomic);
                word::expand(b, &module.layout, atomic, arithmetic, word_fits)
            }
            AtomicStrategy::RetryLoop => retry::expand(b, atomic, arithmetic),
            // Only an atomic whose address is poison gets this far.
            _ => {
                let result = atomic.op.value(b.ctx).map(|old| b.poison(old.get_type(b.ctx)));
                finish(b, atomic, result);
            }
        }
    }

    fn explain(&self, _: &Context, _: Atomic, step: &Step) -> Option<Miss> {
        let Step::Planned(plan, question) = step else {
            return Some(Miss::new("became an add of zero, because its operand changes nothing"));
        };
        let outcome = match plan.strategy {
            AtomicStrategy::Plain => "became a plain access",
            AtomicStrategy::NegatedAdd => "became an add of the negated operand",
            AtomicStrategy::ThroughFlat => "goes through a flat pointer",
            AtomicStrategy::MaskedWord => "became an atomic on the enclosing word",
            AtomicStrategy::TestPrivate | AtomicStrategy::TestEverySpace => {
                "got a test of its address space"
            }
            AtomicStrategy::RetryLoop => "became a retry loop",
            _ => return Some(Miss::new("was removed, because its address is poison")),
        };
        let remark = Miss::new(format!("{outcome}, because {}", plan.reason));
        Some(match plan.strategy {
            AtomicStrategy::RetryLoop => remark.with_help(advice(&self.around.target, question)),
            _ => remark,
        })
    }
}

fn advice(target: &Target, question: &AtomicAccess) -> String {
    let remedies: Vec<_> = target.remedies(question).iter().map(ToString::to_string).collect();
    match remedies.is_empty() {
        false => format!("{} would avoid the loop", remedies.join(", or ")),
        true if target.is_generic() => {
            "no chip is named, so only what every chip has is used".into()
        }
        true => format!("no hint or scope avoids the loop on {}", target.name()),
    }
}

/// LLVM 22 takes the global `usub_sat` instruction of gfx10.3 and gfx11 for an LDS one too.
fn is_kept_by_llvm(target: &Target, question: &AtomicAccess, plan: AtomicPlan) -> bool {
    let mut global = *question;
    (global.space, global.hints.no_remote) = (AddressSpace::Global, true);
    question.operation == AtomicOperation::Rmw(RmwKind::USubSat)
        && matches!(question.space, AddressSpace::Lds | AddressSpace::Region)
        && plan.strategy == AtomicStrategy::RetryLoop
        && target.plan_atomic(&global).strategy == AtomicStrategy::Native
}

fn changes_nothing(ctx: &Context, atomic: Atomic) -> bool {
    use RmwKind::*;
    matches!(
        (atomic.access(ctx).kind, atomic.value(ctx).as_int(ctx)),
        (Some(Or | Xor | UMax | USubCond | USubSat), Some(0)) | (Some(And | UMin), Some(-1))
    )
}

/// `old - value`  =>  `old + -value`, which is exact for floats too.
fn add_negated(b: &mut Builder, atomic: Atomic) {
    let (value, ty) = (atomic.value(b.ctx), atomic.value_type(b.ctx));
    let (kind, negated) = match (atomic.access(b.ctx).kind, value.as_int(b.ctx)) {
        (Some(RmwKind::FSub), _) => (RmwKind::FAdd, b.simple(Opcode::FNeg, ty, vec![value])),
        (_, Some(constant)) => (RmwKind::Add, b.int(ty, -constant)),
        (_, None) => {
            let zero = b.int(ty, 0);
            (RmwKind::Add, b.sub(zero, value))
        }
    };
    replace_operation(b, atomic, kind, negated);
}

fn replace_operation(b: &mut Builder, atomic: Atomic, kind: RmwKind, value: Value) {
    let (access, attachments) =
        (atomic.access(b.ctx).with_kind(kind), atomic.other_attachments(b.ctx));
    let old = b.atomic_rmw(access, atomic.pointer(b.ctx), value);
    let old = attach(b, old, attachments);
    b.replace(atomic.op, old);
}
