//! `raise-retry-loops`: a loop around a compare-and-swap becomes the atomic that it computes.
//!
//! ```text
//! do { seen = *p } while (!cas(p, seen, seen + x))    =>    seen = atomic add p, x
//! ```
//!
//! The loop may do nothing but read the address, compute and try. Then a run in which its first
//! try sees the current value and succeeds is one of its runs, and that is what the atomic does.
//! So the body stays, with the atomic's result for the value seen and no way back to its start.
//! The atomic is as strongly ordered as anything that it replaces.

mod body;
mod exits;
mod operation;
mod rewrite;
mod seams;

use std::{cell::OnceCell, rc::Rc};

use rustc_hash::FxHashMap;
use wavefold_analysis::Cycles;
use wavefold_dialects::{Cfg, prelude::*};
use wavefold_pass::Denormals;
use wavefold_rewrite::{Builder, Match, Miss, Pattern, PatternSet, require};
use wavefold_target::{
    AddressSpace, AtomicAccess, AtomicOperation, AtomicStrategy, AtomicType, MemoryHints, RmwKind,
    Scope,
};

pub(crate) use self::seams::Seams;
use self::{body::Body, exits::Success, operation::Operation};
use crate::{Subject, update::check_not_volatile};

/// The patterns that turn compare-and-swap loops into `gpu.atomic_rmw`.
///
/// They analyse `subject` as it is now: apply them with [`apply_once`](wavefold_rewrite::apply_once).
pub fn retry_loop_patterns<'a>(ctx: &Context, subject: &'a Subject<'a>) -> PatternSet<'a> {
    let cfg = Cfg::new(ctx, subject.function);
    let planner = Planner { subject, cycles: Cycles::new(&cfg), cfg };
    let atomics = subject
        .function
        .ops_among(ctx, Atomic::OPCODES)
        .into_iter()
        .filter_map(|op| Atomic::of(ctx, op));
    let atomics: Vec<_> = atomics.collect();
    let mut raise = RaiseRetryLoop::default();
    for cas in atomics.iter().filter(|atomic| atomic.opcode == Opcode::AtomicCmpxchg) {
        let decision = planner.plan(ctx, *cas).map(Rc::new);
        for read in decision.iter().flat_map(|plan| &plan.reads) {
            raise.decisions.insert(*read, decision.clone());
        }
        raise.decisions.insert(cas.op, decision);
    }
    for atomic in atomics {
        if let Some(Ok(plan)) = raise.decisions.get(&atomic.op) {
            plan.first.get_or_init(|| atomic.op);
        }
    }
    PatternSet::new().with(raise)
}

const PLAIN_LOOP: &str = "let the loop only read the address, compute the new value and retry";

struct Plan {
    cas: Atomic,
    /// The read-modify-writes that only served to read the value, and go with the loop.
    reads: Vec<OpPtr>,
    /// The first of all those in the function. Its turn comes last, when each has had its remark.
    first: OnceCell<OpPtr>,
    /// The loop's blocks, from its header to its latch.
    blocks: Vec<BlockPtr>,
    operation: Operation,
    access: Access,
    success: Success,
}

#[derive(Default)]
struct RaiseRetryLoop {
    decisions: FxHashMap<OpPtr, Match<Rc<Plan>>>,
}

impl Pattern for RaiseRetryLoop {
    const NAME: &'static str = "raise-retry-loops";
    type Root = Atomic;
    type Plan = Rc<Plan>;

    fn check(&self, _: &Context, atomic: Atomic) -> Match<Rc<Plan>> {
        self.decisions.get(&atomic.op).cloned().unwrap_or_else(|| Err(Miss::unrelated()))
    }

    fn rewrite(&self, b: &mut Builder, atomic: Atomic, plan: Rc<Plan>) {
        if plan.first.get() == Some(&atomic.op) {
            rewrite::raise(b, &plan);
        }
    }

    fn explain(&self, _: &Context, atomic: Atomic, plan: &Rc<Plan>) -> Option<Miss> {
        let what =
            if atomic == plan.cas { "the retry loop" } else { "the retry loop that it reads for" };
        Some(Miss::new(format!("{what} became one atomic `{}`", plan.operation.kind.keyword())))
    }
}

struct Planner<'a> {
    subject: &'a Subject<'a>,
    cfg: Cfg,
    cycles: Cycles,
}

impl Planner<'_> {
    fn plan(&self, ctx: &Context, cas: Atomic) -> Match<Plan> {
        let cycle =
            self.cfg.number(cas.op.block(ctx)).and_then(|block| self.cycles.innermost(block));
        let cycle = cycle.ok_or_else(Miss::unrelated)?;
        self.subject.check_optimizable()?;
        check_not_volatile(cas.access(ctx).volatile)?;
        let blocks = body::ring(ctx, &self.cfg, &self.cycles, cycle)?;
        let body = Body::new(ctx, cas, &blocks);
        body.check(ctx)?;
        self.check_loads(ctx, &body)?;

        let mut readings = operation::readings(ctx, &body)?.into_iter();
        let (operation, success) = readings
            .find_map(|operation| Some((operation, exits::follow(ctx, &body, operation)?)))
            .ok_or_else(|| {
                Miss::new(
                    "the loop does not end just when its update is done or would change nothing",
                )
                .with_help(
                    "retry until the compare-and-swap succeeds, and compare bits, not floats",
                )
            })?;
        let access = raised_access(ctx, &body, operation.kind, self.subject.facts.hints)?;
        require!(
            !(self.subject.facts.stock
                && matches!(operation.kind, RmwKind::FMaximum | RmwKind::FMinimum)),
            "pliron-llvm has no atomic for this operation"
        );
        self.subject.check_float_environment(operation.kind)?;
        require!(
            !operation.kind.is_float() || self.treats_denormals_alike(ctx, cas, operation, &access),
            "the loop flushes denormals, and the atomic instruction may not",
            "keep denormals in this function, or write the atomic yourself"
        );
        let reads = body.reading_updates(ctx);
        Ok(Plan { cas, reads, first: OnceCell::new(), blocks, operation, access, success })
    }

    /// The loop's other loads go before the atomic, so they would miss the updates of other lanes.
    fn check_loads(&self, ctx: &Context, body: &Body) -> Match<()> {
        let cas = body.cas;
        let cell = self.subject.place(ctx, cas.op, cas.pointer(ctx), Some(cas.value_type(ctx)));
        let loads = body.fixed.iter().filter(|op| op.opcode(ctx) == Opcode::Load);
        let mut places = loads.filter_map(|load| self.subject.place_read(ctx, *load));
        require!(
            places.all(|place| !place.may_overlap(&cell) || place.is_scoped_apart(&cell)),
            "another load in the loop may read the address that it updates",
            "load the operand before the loop, or mark its pointer `noalias`, as `restrict` does"
        );
        Ok(())
    }

    /// An atomic without the hint to ignore the mode keeps denormals wherever the function does.
    /// Where the function flushes them, only a loop or an instruction that flushes too will do.
    fn treats_denormals_alike(
        &self,
        ctx: &Context,
        cas: Atomic,
        operation: Operation,
        access: &Access,
    ) -> bool {
        let facts = self.subject.facts;
        let ty = operation.operand(ctx).get_type(ctx);
        let is_f32 = ty.shape(ctx).0 == TypeKind::Float(FloatKind::Float);
        if (if is_f32 { facts.f32_denormals } else { facts.other_denormals }) == Denormals::Ieee {
            return true;
        }
        let space =
            cas.pointer(ctx).get_type(ctx).address_space(ctx).and_then(AddressSpace::from_number);
        let (Some(space), TypeKind::Float(FloatKind::Float), false) =
            (space, ty.kind(ctx), facts.spirv)
        else {
            return false;
        };
        let mut if_kept =
            AtomicAccess::new(AtomicOperation::Rmw(operation.kind), AtomicType::F32, space);
        if_kept.scope = access.known_scope().unwrap_or(Scope::System);
        if_kept.result_is_used = false;
        if_kept.hints = access.hints;
        // LDS instructions on `float` follow the function's mode.
        space == AddressSpace::Lds
            || facts.target.plan_atomic(&if_kept).strategy == AtomicStrategy::RetryLoop
    }
}

fn raised_access(ctx: &Context, body: &Body, kind: RmwKind, given: MemoryHints) -> Match<Access> {
    let tried = body.cas.access(ctx);
    let mut access = tried.with_kind(kind);
    access.hints.no_fine_grained |= given.no_fine_grained;
    access.hints.no_remote |= given.no_remote;
    access.hints.ignore_denormal_mode = false;
    access.ordering = strongest(access.ordering, tried.failure.unwrap_or(Ordering::Monotonic));
    for read in body.reads.iter().filter_map(|read| Atomic::of(ctx, *read)) {
        let read = read.access(ctx);
        require!(
            read.ordering <= Ordering::Monotonic || read.scope == access.scope,
            "the loop's read synchronizes in another scope than its compare-and-swap",
            "make the read relaxed"
        );
        access.ordering = strongest(access.ordering, read.ordering);
    }
    Ok(access)
}

fn strongest(left: Ordering, right: Ordering) -> Ordering {
    match (left.min(right), left.max(right)) {
        (Ordering::Acquire, Ordering::Release) => Ordering::AcqRel,
        (_, stronger) => stronger,
    }
}
