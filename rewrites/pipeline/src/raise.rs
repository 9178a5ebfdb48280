//! `raise`: LLVM's atomics, casts and known intrinsics become `gpu` and `amdgpu` ops.

use std::any::TypeId;

use pliron::{op::op_cast, operation::Operation, result::Result};
use wavefold_dialects::{
    AtomicForm, OpcodeSet, amdgpu,
    interfaces::{self, AtomicInterface, LdsInterface},
    prelude::*,
};
use wavefold_pass::{Facts, FunctionScope, Pass, PassInfo};
use wavefold_rewrite::{
    AnyOp, Builder, CleanUp, Match, Miss, Pattern, PatternSet, apply_greedily, require,
};
use wavefold_target::{AddressSpace, MemoryHints};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "raise",
    "Turns LLVM's atomics, address-space casts and known intrinsics into gpu and amdgpu ops.",
    &[],
    |_| Box::new(Raise),
);

pub(crate) const NONNULL_CAST: &str = "llvm.amdgcn.addrspacecast.nonnull";

struct Raise;

impl Pass for Raise {
    fn opcodes(&self) -> Option<OpcodeSet> {
        Some(Atomic::OPCODES.union(OpcodeSet::of(&[
            Opcode::AddrSpaceCast,
            Opcode::Call,
            Opcode::Other,
        ])))
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        // One op takes the place of another, which leaves nothing to clean up.
        let mut patterns = llvm_patterns(scope.facts).clean_up(CleanUp::Never);
        // These are tried on every op, so they join only where they can match.
        if scope.opcodes.contains(Opcode::Other) {
            patterns = patterns.and(foreign_patterns(scope.facts));
        }
        Ok(apply_greedily(scope.ctx, scope.function.0, &patterns, scope.remarks).rewrites > 0)
    }
}

/// The patterns of the `raise` pass.
pub fn raise_patterns(facts: &Facts) -> PatternSet<'_> {
    llvm_patterns(facts).and(foreign_patterns(facts))
}

fn foreign_patterns(facts: &Facts) -> PatternSet<'_> {
    PatternSet::new().with(RaiseForeignAtomic(facts.hints)).with(HandLdsAddress).required()
}

fn llvm_patterns(facts: &Facts) -> PatternSet<'_> {
    let patterns = PatternSet::new().with(RaiseAtomic(facts.hints));
    if facts.spir_spaces {
        patterns
    } else {
        patterns.with(RaiseCast).and(wavefold_wave::raise_intrinsics(facts))
    }
}

/// Puts a twin of `atomic` in its place, in the other form.
pub(crate) fn change_form(b: &mut Builder, atomic: Atomic, form: AtomicForm, access: Access) {
    let (ty, operands) = (atomic.value_type(b.ctx), atomic.op.operands(b.ctx));
    let twin = Atomic::create(b.ctx, form, atomic.opcode, access, ty, operands).op;
    let mut attachments = atomic.other_attachments(b.ctx);
    twin.attachments(b.ctx).iter().for_each(|(hint, node)| attachments.set(hint, node.clone()));
    twin.set_attachments(b.ctx, attachments);
    b.append(twin);
    match twin.value(b.ctx) {
        Some(result) => b.replace(atomic.op, result),
        None => b.erase(atomic.op),
    }
}

/// Puts `twin` in the place of a cast, with its name, metadata and standing as a constant.
pub(crate) fn replace_cast(b: &mut Builder, cast: OpPtr, twin: Value) {
    let op = twin.defining_op().expect("a cast is an op");
    op.set_flags(b.ctx, cast.flags(b.ctx) & Flags::CONSTANT_EXPR);
    op.set_attachments(b.ctx, cast.attachments(b.ctx));
    b.replace(cast, twin);
}

fn with_hints(mut access: Access, given: MemoryHints) -> Access {
    if let Some(kind) = access.kind {
        access.hints.no_fine_grained |= given.no_fine_grained;
        access.hints.no_remote |= given.no_remote;
        access.hints.ignore_denormal_mode |= given.ignore_denormal_mode && kind.is_float();
    }
    access
}

/// `atomicrmw` and its kin  =>  `gpu.atomic_rmw` and its kin, with the hints that the caller gave.
struct RaiseAtomic(MemoryHints);

impl Pattern for RaiseAtomic {
    const NAME: &'static str = "raise-atomic";
    type Root = Atomic;
    type Plan = ();

    fn check(&self, ctx: &Context, atomic: Atomic) -> Match<()> {
        require!(atomic.form(ctx) == AtomicForm::Llvm);
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, atomic: Atomic, (): ()) {
        let access = with_hints(atomic.access(b.ctx), self.0);
        change_form(b, atomic, AtomicForm::Gpu, access);
    }
}

/// `addrspacecast`, or its `nonnull` intrinsic  =>  `amdgpu.cast`.
struct RaiseCast;

impl Pattern for RaiseCast {
    const NAME: &'static str = "raise-cast";
    type Root = AnyOp;
    type Plan = amdgpu::Cast;

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::of(&[Opcode::AddrSpaceCast, Opcode::Call]).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<amdgpu::Cast> {
        let Some(call) = Call::of(ctx, op) else {
            require!(!op.is::<amdgpu::CastOp>(ctx));
            return Ok(amdgpu::Cast::MaybeNull);
        };
        require!(call.is_intrinsic(ctx, NONNULL_CAST));
        require!(op.operand(ctx, 0).get_type(ctx) != op.result_type(ctx));
        Ok(amdgpu::Cast::NonNull)
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, nullness: amdgpu::Cast) {
        let cast = Operation::new(
            b.ctx,
            amdgpu::CastOp::get_concrete_op_info(),
            vec![op.result_type(b.ctx)],
            op.operands(b.ctx),
            Vec::new(),
            0,
        );
        cast.set_props(b.ctx, nullness);
        let cast = b.append_value(cast);
        replace_cast(b, op, cast);
    }
}

/// An op with the [`AtomicInterface`]  =>  `gpu.atomic_rmw`.
struct RaiseForeignAtomic(MemoryHints);

impl Pattern for RaiseForeignAtomic {
    const NAME: &'static str = "raise-foreign-atomic";
    type Root = AnyOp;
    type Plan = Access;

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Access> {
        let foreign = Operation::get_op_dyn(op, ctx);
        let access =
            op_cast::<dyn AtomicInterface>(&*foreign).ok_or_else(Miss::unrelated)?.access(ctx);
        require!(interfaces::lds_variable_of(ctx, op).is_none());
        require!(
            access.kind.is_some(),
            "its access names no operation",
            "make it with `Access::rmw`"
        );
        require!(op.deref(ctx).get_num_results() <= 1, "it has more results than the old value");
        Ok(with_hints(access, self.0))
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, access: Access) {
        let foreign = Operation::get_op_dyn(op, b.ctx);
        let (pointer, value) =
            op_cast::<dyn AtomicInterface>(&*foreign).expect("checked").pointer_and_value(b);
        let old = b.atomic_rmw(access, pointer, value);
        match op.value(b.ctx) {
            Some(_) => b.replace(op, old),
            None => b.erase(op),
        }
    }
}

/// An op with the [`LdsInterface`] gets the address of its variable, which packing can then replace.
struct HandLdsAddress;

impl Pattern for HandLdsAddress {
    const NAME: &'static str = "hand-lds-address";
    type Root = AnyOp;
    type Plan = Identifier;

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Identifier> {
        interfaces::lds_variable_of(ctx, op).ok_or_else(Miss::unrelated)
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, variable: Identifier) {
        let address = b.address_of(variable, AddressSpace::Lds.number());
        let foreign = Operation::get_op_dyn(op, b.ctx);
        op_cast::<dyn LdsInterface>(&*foreign).expect("checked").use_address(b, address);
    }
}
