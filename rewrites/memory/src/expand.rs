//! `expand-atomics`: each atomic becomes what the chip can carry out.

mod dispatch;
mod plain;
mod question;
mod retry;
mod word;

use pliron::{input_err, result::Result};
use wavefold_dialects::{Attachments, ModuleInfo, OpcodeSet, amdgpu::Cast, prelude::*};
use wavefold_pass::{Facts, FunctionScope, ModuleScope, OptionInfo, Options, Pass, PassInfo};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, PatternSet, apply_greedily, require};
use wavefold_target::{
    AddressSpace, AtomicAccess, AtomicOperation, AtomicPlan, AtomicStrategy, RmwKind, Target,
};

use self::{question::Surroundings, retry::Arithmetic};
pub use self::{retry::retry_loop, word::masked_word};
use crate::{aperture_users::ApertureUsers, pointers};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "expand-atomics",
    "Turns atomics that the chip lacks into retry loops, word-sized atomics, tests of the address space or plain accesses.",
    &[
        OptionInfo::new(
            "unknown",
            &["expand", "leave"],
            "What becomes of an atomic that a chip, a hint or a denormal mode given later could spare its expansion.",
        ),
        OptionInfo::new(
            "saturating-sub",
            &["keep", "retry"],
            "What becomes of usub_sat in LDS on gfx10.3 and gfx11, which LLVM 22 keeps but cannot compile.",
        ),
    ],
    ExpandAtomics::create,
);

/// Which atomics that the chip lacks are left for LLVM all the same.
#[derive(Clone, Copy)]
struct Exceptions {
    unknown: bool,
    saturating_sub: bool,
}

struct ExpandAtomics {
    exceptions: Exceptions,
    aperture_users: ApertureUsers,
}

impl ExpandAtomics {
    fn create(options: &Options) -> Box<dyn Pass> {
        let exceptions = Exceptions {
            unknown: options.get("unknown") == "leave",
            saturating_sub: options.get("saturating-sub") == "keep",
        };
        Box::new(Self { exceptions, aperture_users: ApertureUsers::default() })
    }
}

/// The patterns of `expand-atomics` for one function, for [`apply_greedily`].
///
/// They expand every atomic that the chip lacks, and decline one that cannot be done. Before gfx9,
/// only the pass also clears the `"amdgpu-no-*"` attributes that a test of the space outdates.
pub fn expansion_patterns<'a>(
    ctx: &Context,
    function: Function,
    module: &'a ModuleInfo,
    facts: &Facts,
) -> PatternSet<'a> {
    let exceptions = Exceptions { unknown: false, saturating_sub: false };
    PatternSet::new()
        .with(ExpandAtomic { exceptions, around: Surroundings::of(ctx, function, module, facts) })
}

fn may_test_a_space(ctx: &Context, function: Function, module: &ModuleInfo, facts: &Facts) -> bool {
    let around = Surroundings::of(ctx, function, module, facts);
    let mut atomics =
        function.ops_among(ctx, Atomic::OPCODES).into_iter().filter_map(|op| Atomic::of(ctx, op));
    atomics.any(|atomic| dispatch::may_test_spaces(&facts.target, &around.question(ctx, atomic)))
}

impl Pass for ExpandAtomics {
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        self.aperture_users = ApertureUsers::find(scope, may_test_a_space)?;
        Ok(())
    }

    fn opcodes(&self) -> Option<OpcodeSet> {
        self.aperture_users.is_empty().then_some(Atomic::OPCODES)
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        if scope.facts.spirv {
            return Ok(false);
        }
        let around = Surroundings::of(scope.ctx, scope.function, scope.module, scope.facts);
        let (mut has_work, mut tests_spaces) = (false, false);
        let atomics = scope.function.ops_among(scope.ctx, Atomic::OPCODES);
        for atomic in atomics.into_iter().filter_map(|op| Atomic::of(scope.ctx, op)) {
            let question = around.question(scope.ctx, atomic);
            let plan = around.target.plan_atomic(&question);
            if plan.strategy == AtomicStrategy::Unsupported
                && !pointers::is_poison(scope.ctx, atomic.pointer(scope.ctx))
            {
                return refuse(scope, atomic, &question, plan);
            }
            has_work |= plan.strategy != AtomicStrategy::Native;
            tests_spaces |= dispatch::may_test_spaces(&around.target, &question);
        }
        let mut changed = self.aperture_users.admit_inputs(scope, tests_spaces);
        if has_work {
            let patterns =
                PatternSet::new().with(ExpandAtomic { exceptions: self.exceptions, around });
            changed |=
                apply_greedily(scope.ctx, scope.function.0, &patterns, scope.remarks).rewrites > 0;
        }
        Ok(changed)
    }
}

fn refuse(
    scope: &FunctionScope,
    atomic: Atomic,
    question: &AtomicAccess,
    plan: AtomicPlan,
) -> Result<bool> {
    let ctx = &*scope.ctx;
    let kind = atomic.access(ctx).kind.map(|kind| format!(" {}", kind.keyword()));
    input_err!(
        atomic.op.location(ctx),
        "{}: cannot carry out `{}{}` on {} in the {} space: {}",
        scope.module.display_name(&scope.function.identifier(ctx)),
        atomic.opcode.keyword(),
        kind.unwrap_or_default(),
        atomic.value_type(ctx).spelling(ctx),
        question.space,
        plan.reason
    )
}

/// An atomic  =>  the next step that [`Target::plan_atomic`] names for it.
struct ExpandAtomic<'a> {
    exceptions: Exceptions,
    around: Surroundings<'a>,
}

enum Step {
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
        require!(is_possible || pointers::is_poison(ctx, atomic.pointer(ctx)), plan.reason);
        if self.exceptions.unknown {
            let differs = |chip: Target| chip.plan_atomic(&question).strategy != plan.strategy;
            require!(
                !(target.is_generic() && Target::all().any(differs)),
                "it is left to LLVM, since its form depends on the chip",
                "name the chip"
            );
            require!(
                target.remedies(&question).is_empty(),
                "it is left to LLVM, since its form depends on hints that it may yet get"
            );
        }
        require!(
            !(self.exceptions.saturating_sub && is_kept_by_llvm(target, &question, plan)),
            "the chip lacks this instruction, and llc 22 will fail on it",
            "`expand-atomics{saturating-sub=retry}` makes it a retry loop"
        );
        let loops_on_word = plan.strategy == AtomicStrategy::RetryLoop && question.ty.bits() >= 32;
        Ok(if loops_on_word && changes_nothing(ctx, atomic) {
            Step::AddZero
        } else {
            Step::Planned(plan, question)
        })
    }

    fn rewrite(&self, b: &mut Builder, atomic: Atomic, step: Step) {
        let Step::Planned(plan, question) = step else {
            let ty = atomic.value_type(b.ctx);
            let zero = b.int(ty, 0);
            return replace_operation(b, atomic, RmwKind::Add, zero);
        };
        let Surroundings { module, arithmetic, .. } = self.around;
        match plan.strategy {
            AtomicStrategy::Plain => {
                let result =
                    plain::access(b, &module.layout, atomic, atomic.pointer(b.ctx), arithmetic);
                finish(b, atomic, result);
            }
            AtomicStrategy::NegatedAdd => add_negated(b, atomic),
            AtomicStrategy::ThroughFlat => {
                let flat =
                    pointers::cast(b, atomic.pointer(b.ctx), AddressSpace::Flat, Cast::NonNull);
                let result = copy_at(b, atomic, flat, atomic.other_attachments(b.ctx));
                finish(b, atomic, result);
            }
            AtomicStrategy::TestPrivate => dispatch::test_private(b, &self.around, atomic),
            AtomicStrategy::TestEverySpace => dispatch::test_every_space(b, &self.around, atomic),
            AtomicStrategy::MaskedWord | AtomicStrategy::RetryLoop if question.ty.bits() < 32 => {
                word::expand(b, &module.layout, atomic, arithmetic)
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

/// The same atomic at another address, with this metadata.
fn copy_at(
    b: &mut Builder,
    atomic: Atomic,
    pointer: Value,
    attachments: Attachments,
) -> Option<Value> {
    let mut operands = atomic.op.operands(b.ctx);
    operands[atomic.pointer_index()] = pointer;
    let copy = b.atomic(atomic.opcode, atomic.access(b.ctx), atomic.value_type(b.ctx), operands);
    copy.op.set_attachments(b.ctx, attachments);
    copy.op.value(b.ctx)
}

fn attach(b: &Builder, result: Value, attachments: Attachments) -> Value {
    result.defining_op().expect("the result of an access").set_attachments(b.ctx, attachments);
    result
}

/// The result of a compare-and-swap.
fn pair(b: &mut Builder, old: Value, replaced: Value) -> Value {
    let fields = vec![b.type_of(old), b.type_of(replaced)];
    let empty = b.poison(ty::structure(b.ctx, fields, false));
    let half = b.insert_value(empty, old, 0);
    b.insert_value(half, replaced, 1)
}

fn finish(b: &mut Builder, atomic: Atomic, result: Option<Value>) {
    match result {
        Some(result) => b.replace(atomic.op, result),
        None => b.erase(atomic.op),
    }
}
