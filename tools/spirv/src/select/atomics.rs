//! Atomics and fences that have an instruction.

use pliron_llvm::ops as llvm;
use pliron_spirv::{
    ops::*,
    spirv::{MemorySemantics, Scope, StorageClass},
};
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Pattern, require};
use wavefold_target::RmwKind;

use crate::{
    build::BuildSpirv,
    options::{FLOAT_ADD, FLOAT_MIN_MAX},
    platform::Platform,
};

/// Both kinds of memory that work-items share.
pub(super) const SHARED: MemorySemantics =
    MemorySemantics::WORKGROUP_MEMORY.union(MemorySemantics::CROSS_WORKGROUP_MEMORY);

/// The scope for a `syncscope` of AMD's or of SPIR-V's.
pub(crate) fn scope(name: &str) -> Match<Scope> {
    Ok(match name.trim_end_matches("one-as").trim_end_matches('-') {
        "singlethread" | "work_item" => Scope::Invocation,
        "wavefront" | "subgroup" | "sub_group" => Scope::Subgroup,
        "workgroup" | "work_group" => Scope::Workgroup,
        "agent" | "cluster" | "device" => Scope::Device,
        "" | "all_svm_devices" => Scope::CrossDevice,
        _ => return Err(format!("SPIR-V has no scope for `syncscope(\"{name}\")`").into()),
    })
}

pub(crate) fn semantics(ordering: Ordering) -> MemorySemantics {
    match ordering {
        Ordering::Unordered | Ordering::Monotonic => MemorySemantics::empty(),
        Ordering::Acquire => MemorySemantics::ACQUIRE,
        Ordering::Release => MemorySemantics::RELEASE,
        Ordering::AcqRel => MemorySemantics::ACQUIRE_RELEASE,
        Ordering::SeqCst => MemorySemantics::SEQUENTIALLY_CONSISTENT,
    }
}

type Update = fn(&mut Context, TypeHandle, Value, Scope, MemorySemantics, Value) -> OpPtr;

fn update(platform: &Platform, kind: RmwKind) -> Option<Update> {
    macro_rules! by {
        ($op:ty) => {
            Some(|ctx, ty, pointer, scope, semantics, value| {
                <$op>::new(ctx, ty, pointer, scope, semantics, value).get_operation()
            })
        };
    }
    let allows = |extension| platform.options.allows(extension);
    match kind {
        RmwKind::Xchg => by!(AtomicExchangeOp),
        RmwKind::Add => by!(AtomicIAddOp),
        RmwKind::Sub => by!(AtomicISubOp),
        RmwKind::And => by!(AtomicAndOp),
        RmwKind::Or => by!(AtomicOrOp),
        RmwKind::Xor => by!(AtomicXorOp),
        RmwKind::Min => by!(AtomicSMinOp),
        RmwKind::Max => by!(AtomicSMaxOp),
        RmwKind::UMin => by!(AtomicUMinOp),
        RmwKind::UMax => by!(AtomicUMaxOp),
        RmwKind::FAdd | RmwKind::FSub if allows(FLOAT_ADD) => by!(ext::AtomicFAddOp),
        RmwKind::FMin if allows(FLOAT_MIN_MAX) => by!(ext::AtomicFMinOp),
        RmwKind::FMax if allows(FLOAT_MIN_MAX) => by!(ext::AtomicFMaxOp),
        _ => None,
    }
}

/// Whether a read-modify-write of 32 or 64 bits needs no retry loop.
pub(crate) fn has_instruction(
    ctx: &Context,
    platform: &Platform,
    kind: RmwKind,
    ty: TypeHandle,
) -> bool {
    update(platform, kind).is_some() && (kind == RmwKind::Xchg || ty.shape(ctx).1.is_none())
}

pub(super) struct AtomicAccess<'a>(pub &'a Platform<'a>);

impl AtomicAccess<'_> {
    /// An ordering, with the memory that it applies to.
    fn semantics(
        &self,
        access: &Access,
        ordering: Ordering,
        class: StorageClass,
    ) -> MemorySemantics {
        // AMD's orderings cover every address space, unless the scope says otherwise.
        let covers_all = self.0.is_amdgpu && !access.scope.ends_with("one-as");
        let memory = match class {
            _ if covers_all && ordering > Ordering::Monotonic => SHARED,
            StorageClass::CrossWorkgroup => MemorySemantics::CROSS_WORKGROUP_MEMORY,
            StorageClass::Workgroup => MemorySemantics::WORKGROUP_MEMORY,
            _ => SHARED,
        };
        semantics(ordering) | memory
    }
}

impl Pattern for AtomicAccess<'_> {
    const NAME: &'static str = "select-atomic";
    type Root = Atomic;
    type Plan = Scope;

    fn check(&self, ctx: &Context, atomic: Atomic) -> Match<Scope> {
        let (access, ty) = (atomic.access(ctx), atomic.value_type(ctx));
        let class = self.0.class_of(ctx, atomic.pointer(ctx));
        require!(
            !matches!(class, StorageClass::UniformConstant | StorageClass::Input),
            "constant memory cannot be written"
        );
        require!(!self.0.is_narrow_pointer(ctx, ty), "this pointer takes 4 bytes only on AMD");
        let bits = self.0.module.layout.bits(ctx, ty).unwrap_or_default();
        require!(matches!(bits, 32 | 64), format!("SPIR-V has no atomics of {bits} bits"));
        require!(
            access.align.is_none_or(|align| u64::from(align) * 8 >= bits),
            "an atomic must be aligned to its size"
        );
        scope(&access.scope)
    }

    fn rewrite(&self, b: &mut Builder, atomic: Atomic, scope: Scope) {
        let (platform, access, ty) = (self.0, atomic.access(b.ctx), atomic.value_type(b.ctx));
        let class = platform.class_of(b.ctx, atomic.pointer(b.ctx));
        let order = self.semantics(&access, access.ordering, class);
        // Only float arithmetic works on floats. Everything else moves an integer of the same size.
        let bits = platform.module.layout.bits(b.ctx, ty).expect("it was checked") as u32;
        let cell = if access.kind.is_some_and(RmwKind::is_float) { ty } else { b.int_type(bits) };
        let pointer = platform.view(b, atomic.pointer(b.ctx), cell);
        let to_cell = |b: &mut Builder, value| {
            let number = platform.as_number(b, value);
            b.bitcast(number, cell)
        };
        let from_cell = |b: &mut Builder, old| match ty.kind(b.ctx) {
            TypeKind::Pointer(_) => platform.number_as(b, old, ty),
            _ => b.bitcast(old, ty),
        };

        let result = match (atomic.opcode, access.kind) {
            (Opcode::AtomicLoad, _) => {
                let old = b.make_value(|ctx| AtomicLoadOp::new(ctx, cell, pointer, scope, order));
                Some(from_cell(b, old))
            }
            (Opcode::AtomicStore, _) => {
                let value = to_cell(b, atomic.value(b.ctx));
                b.make(|ctx| AtomicStoreOp::new(ctx, pointer, scope, order, value));
                None
            }
            (_, Some(kind)) => {
                let mut value = to_cell(b, atomic.value(b.ctx));
                if kind == RmwKind::FSub {
                    value = b.simple(Opcode::FNeg, cell, vec![value]);
                }
                let update = update(platform, kind).expect("other kinds become loops");
                let op = update(b.ctx, cell, pointer, scope, order, value);
                let old = b.append_value(op);
                Some(from_cell(b, old))
            }
            (_, None) => {
                let failure = access.failure.unwrap_or(access.ordering.on_failure());
                let equal = self.semantics(&access, covering(access.ordering, failure), class);
                let unequal = self.semantics(&access, failure, class);
                let (new, expected) =
                    (to_cell(b, atomic.value(b.ctx)), to_cell(b, atomic.expected(b.ctx)));
                let old = b.make_value(|ctx| {
                    AtomicCompareExchangeOp::new(
                        ctx, cell, pointer, scope, equal, unequal, new, expected,
                    )
                });
                let members = [from_cell(b, old), b.icmp(ICmp::EQ, old, expected)];
                Some(b.construct(atomic.op.result_type(b.ctx), &members))
            }
        };
        b.finish(atomic.op, result);
    }
}

/// In SPIR-V, a compare-and-swap may not order more when it fails than when it succeeds.
fn covering(success: Ordering, failure: Ordering) -> Ordering {
    match (success, failure) {
        (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
        _ => success.max(failure),
    }
}

pub(super) struct Fence;

impl Pattern for Fence {
    const NAME: &'static str = "select-fence";
    type Root = llvm::FenceOp;
    type Plan = (Scope, Ordering);

    fn check(&self, ctx: &Context, root: llvm::FenceOp) -> Match<Self::Plan> {
        let access = Access::of_fence(ctx, root.get_operation());
        Ok((scope(&access.scope)?, access.ordering))
    }

    fn rewrite(&self, b: &mut Builder, root: llvm::FenceOp, (scope, ordering): Self::Plan) {
        b.make(|ctx| MemoryBarrierOp::new(ctx, scope, semantics(ordering) | SHARED));
        b.finish(root.get_operation(), None);
    }
}
