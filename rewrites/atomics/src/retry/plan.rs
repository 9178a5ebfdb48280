//! Whether a retry loop becomes one atomic.

use wavefold_analysis::{CycleId, Memory};
use wavefold_dialects::prelude::*;
use wavefold_pass::Denormals;
use wavefold_rewrite::{Match, Miss, require};
use wavefold_target::{
    AddressSpace, AtomicAccess, AtomicOperation, AtomicStrategy, AtomicType, MemoryHints, RmwKind,
    Scope,
};

use super::{
    body::{self, Body},
    exits::{self, Success},
    operation::{self, Operation},
};
use crate::{Subject, flow::Flow, update::check_not_volatile};

pub(super) struct Plan {
    /// The read-modify-writes that only served to read the value, and go with the loop.
    pub reads: Vec<OpPtr>,
    /// The loop's blocks, from its header to its latch.
    pub blocks: Vec<BlockPtr>,
    pub operation: Operation,
    pub access: Access,
    pub success: Success,
}

pub(super) struct Planner<'a> {
    pub subject: &'a Subject<'a>,
    pub flow: Flow,
}

impl Planner<'_> {
    pub fn cycle(&self, ctx: &Context, cas: Atomic) -> Match<CycleId> {
        let block = self.flow.cfg.number(cas.op.block(ctx));
        block.and_then(|block| self.flow.cycles.innermost(block)).ok_or_else(Miss::unrelated)
    }

    /// The blocks of the loop around `cas`, if that only reads the address, computes and retries.
    pub fn ring(&self, ctx: &Context, cas: Atomic) -> Match<Vec<BlockPtr>> {
        let cycle = self.cycle(ctx, cas)?;
        self.subject.check_optimizable()?;
        check_not_volatile(cas.access(ctx).volatile)?;
        let blocks = body::ring(ctx, &self.flow.cfg, &self.flow.cycles, cycle)?;
        let body = Body::new(ctx, cas, &blocks);
        body.check(ctx)?;
        self.check_loads(ctx, &body)?;
        Ok(blocks)
    }

    pub fn plan(&self, ctx: &Context, cas: Atomic) -> Match<Plan> {
        let blocks = self.ring(ctx, cas)?;
        let body = Body::new(ctx, cas, &blocks);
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
        require!(
            !operation.compares_floats,
            "a comparison of floats treats NaNs and signed zeros unlike any atomic",
            "use `fmin` or `fmax`"
        );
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
        require!(
            matches!(success, Success::Always) || !self.needs_a_loop(ctx, cas, operation, &access),
            "the atomic would become a loop again on this chip, without the early exit",
            "give it a narrower scope, or promise that the memory is not fine-grained"
        );
        let reads = body.reading_updates(ctx);
        Ok(Plan { reads, blocks, operation, access, success })
    }

    /// The loop's other loads go before the atomic, so they would miss the updates of other lanes.
    fn check_loads(&self, ctx: &Context, body: &Body) -> Match<()> {
        let cas = body.cas;
        let cell =
            self.subject.pointers.place(ctx, cas.op, cas.pointer(ctx), Some(cas.value_type(ctx)));
        let loads = body.fixed.iter().filter(|op| op.opcode(ctx) == Opcode::Load);
        let mut places = loads.filter_map(|load| self.subject.pointers.place_read(ctx, *load));
        require!(
            places.all(|place| !place.may_overlap(&cell)
                || place.is_scoped_apart(&cell, self.subject.module)),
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
        // LDS instructions on `float` follow the function's mode.
        ty.kind(ctx) == TypeKind::Float(FloatKind::Float)
            && !facts.spirv
            && (Memory::stated(ctx, cas.pointer(ctx), facts) == Memory::LDS
                || self.needs_a_loop(ctx, cas, operation, access))
    }

    /// Whether the chip lacks an instruction for the raised atomic.
    fn needs_a_loop(
        &self,
        ctx: &Context,
        cas: Atomic,
        operation: Operation,
        access: &Access,
    ) -> bool {
        let facts = self.subject.facts;
        let space = cas.pointer(ctx).get_type(ctx).address_space(ctx);
        let Some(space) = space.and_then(AddressSpace::from_number).filter(|_| !facts.spirv) else {
            return false;
        };
        let ty = operation.operand(ctx).get_type(ctx);
        let bits = self.subject.module.layout.bits(ctx, ty).unwrap_or(0) as u32;
        let ty = match ty.kind(ctx) {
            TypeKind::Float(FloatKind::Float) => AtomicType::F32,
            TypeKind::Float(FloatKind::Double) => AtomicType::F64,
            TypeKind::Int(_) | TypeKind::Pointer(_) => AtomicType::Int(bits),
            _ => AtomicType::Other(bits),
        };
        let mut raised = AtomicAccess::new(AtomicOperation::Rmw(operation.kind), ty, space);
        raised.scope = access.known_scope().unwrap_or(Scope::System);
        (raised.hints, raised.result_is_used, raised.may_be_private) = (access.hints, false, false);
        facts.target.plan_atomic(&raised).strategy == AtomicStrategy::RetryLoop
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
