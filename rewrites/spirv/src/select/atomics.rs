//! Atomics and fences that have an instruction.

use spirv::{MemorySemantics, Scope, StorageClass};
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, require};
use wavefold_spirv_dialect::{
    BuildSpirv, Core, Platform, operands,
    options::{FLOAT_ADD, FLOAT_MIN_MAX},
};
use wavefold_target::RmwKind;

use crate::access::is_writable;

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

fn update(platform: &Platform, kind: RmwKind) -> Option<Core> {
    let allows = |extension| platform.options.allows(extension);
    Some(match kind {
        RmwKind::Xchg => Core::AtomicExchange,
        RmwKind::Add => Core::AtomicIAdd,
        RmwKind::Sub => Core::AtomicISub,
        RmwKind::And => Core::AtomicAnd,
        RmwKind::Or => Core::AtomicOr,
        RmwKind::Xor => Core::AtomicXor,
        RmwKind::Min => Core::AtomicSMin,
        RmwKind::Max => Core::AtomicSMax,
        RmwKind::UMin => Core::AtomicUMin,
        RmwKind::UMax => Core::AtomicUMax,
        RmwKind::FAdd | RmwKind::FSub if allows(FLOAT_ADD) => Core::AtomicFAddEXT,
        RmwKind::FMin if allows(FLOAT_MIN_MAX) => Core::AtomicFMinEXT,
        RmwKind::FMax if allows(FLOAT_MIN_MAX) => Core::AtomicFMaxEXT,
        _ => return None,
    })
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

/// An ordering, with the memory that it applies to.
fn ordered(
    platform: &Platform,
    access: &Access,
    ordering: Ordering,
    class: StorageClass,
) -> MemorySemantics {
    // AMD's orderings cover every address space, unless the scope says otherwise.
    let covers_all = platform.is_amdgpu && !access.scope.ends_with("one-as");
    let memory = match class {
        _ if covers_all && ordering > Ordering::Monotonic => SHARED,
        StorageClass::CrossWorkgroup => MemorySemantics::CROSS_WORKGROUP_MEMORY,
        StorageClass::Workgroup => MemorySemantics::WORKGROUP_MEMORY,
        _ => SHARED,
    };
    semantics(ordering) | memory
}

pub(super) fn check(ctx: &Context, platform: &Platform, op: OpPtr) -> Match<()> {
    let atomic = Atomic::of(ctx, op).expect("an atomic");
    let (access, ty) = (atomic.access(ctx), atomic.value_type(ctx));
    let class = platform.class_of(ctx, atomic.pointer(ctx));
    require!(is_writable(class), "constant memory cannot be written");
    require!(!platform.is_narrow_pointer(ctx, ty), "this pointer takes 4 bytes only on AMD");
    let bits = platform.module.layout.bits(ctx, ty).unwrap_or_default();
    require!(matches!(bits, 32 | 64), format!("SPIR-V has no atomics of {bits} bits"));
    require!(
        access.align.is_none_or(|align| u64::from(align) * 8 >= bits),
        "an atomic must be aligned to its size"
    );
    scope(&access.scope).map(drop)
}

pub(super) fn access(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    let atomic = Atomic::of(b.ctx, op).expect("an atomic");
    let (access, ty) = (atomic.access(b.ctx), atomic.value_type(b.ctx));
    let scope = match scope(&access.scope).expect("it was checked") {
        // OpenCL has this scope only for fences. The workgroup's is the one that every device has.
        Scope::Invocation => Scope::Workgroup,
        scope => scope,
    };
    let class = platform.class_of(b.ctx, atomic.pointer(b.ctx));
    let order = ordered(platform, &access, access.ordering, class);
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

    match (atomic.opcode, access.kind) {
        (Opcode::AtomicLoad, _) => {
            let old = b.emit(Core::AtomicLoad, cell, operands![pointer, scope, order]);
            Some(from_cell(b, old))
        }
        (Opcode::AtomicStore, _) => {
            let value = to_cell(b, atomic.value(b.ctx));
            b.perform(Core::AtomicStore, operands![pointer, scope, order, value]);
            None
        }
        (_, Some(kind)) => {
            let mut value = to_cell(b, atomic.value(b.ctx));
            if kind == RmwKind::FSub {
                value = b.simple(Opcode::FNeg, cell, vec![value]);
            }
            let update = update(platform, kind).expect("other kinds become loops");
            let old = b.emit(update, cell, operands![pointer, scope, order, value]);
            Some(from_cell(b, old))
        }
        (_, None) => {
            let failure = access.failure.unwrap_or(access.ordering.on_failure());
            let equal = ordered(platform, &access, covering(access.ordering, failure), class);
            let unequal = ordered(platform, &access, failure, class);
            let (new, expected) =
                (to_cell(b, atomic.value(b.ctx)), to_cell(b, atomic.expected(b.ctx)));
            let operands = operands![pointer, scope, equal, unequal, new, expected];
            let old = b.emit(Core::AtomicCompareExchange, cell, operands);
            let members = [from_cell(b, old), b.icmp(ICmp::EQ, old, expected)];
            Some(b.construct(atomic.op.result_type(b.ctx), &members))
        }
    }
}

/// In SPIR-V, a compare-and-swap may not order more when it fails than when it succeeds.
fn covering(success: Ordering, failure: Ordering) -> Ordering {
    match (success, failure) {
        (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
        _ => success.max(failure),
    }
}

pub(super) fn check_fence(ctx: &Context, _: &Platform, op: OpPtr) -> Match<()> {
    scope(&Access::of_fence(ctx, op).scope).map(drop)
}

pub(super) fn fence(b: &mut Builder, _: &Platform, op: OpPtr) -> Option<Value> {
    let access = Access::of_fence(b.ctx, op);
    let scope = scope(&access.scope).expect("it was checked");
    b.perform(Core::MemoryBarrier, operands![scope, semantics(access.ordering) | SHARED]);
    None
}
