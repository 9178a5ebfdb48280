//! OpenCL leaves an atomic on private memory undefined. Nobody else sees that memory, so a plain
//! access does the same.

use pliron::irbuild::{listener::DummyListener, rewriter::IRRewriter};
use spirv::StorageClass;
use wavefold_analysis::{Memory, Pointers};
use wavefold_dialects::{Convention, prelude::*};
use wavefold_pass::Facts;
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{BuildSpirv, Platform, Program, Routine};

/// Whether a generic pointer can point to the stack: one is made here, or comes from another module.
pub(super) fn has_generic_stack(ctx: &Context, program: &Program) -> bool {
    let platform = &program.platform;
    let is_generic = |value: Value| class(ctx, platform, value) == Some(StorageClass::Generic);
    let exposes = |op: OpPtr| match op.opcode(ctx) {
        Opcode::Alloca => is_generic(op.result(ctx)),
        Opcode::AddrSpaceCast => {
            class(ctx, platform, op.operand(ctx, 0)) == Some(StorageClass::Function)
        }
        _ => false,
    };
    let has_one = |&Routine { symbol, function, .. }: &Routine| {
        let is_exported = symbol.convention == Convention::Callable && !symbol.is_local;
        is_exported && function.parameters(ctx).into_iter().any(is_generic)
            || function.ops(ctx).into_iter().any(exposes)
    };
    program.routines.values().filter(|routine| routine.symbol.is_definition).any(has_one)
}

fn class(ctx: &Context, platform: &Platform, pointer: Value) -> Option<StorageClass> {
    platform.class(pointer.get_type(ctx).scalar(ctx).address_space(ctx)?).ok()
}

pub(super) fn keep_off_stack(
    ctx: &mut Context,
    platform: &Platform,
    function: Function,
    facts: &Facts,
    has_generic_stack: bool,
) {
    let pointers = Pointers::new(function, platform.module, facts);
    let mut rewriter = IRRewriter::<DummyListener>::default();
    for op in function.ops(ctx).into_iter().rev() {
        let Some(atomic) = Atomic::of(ctx, op) else { continue };
        let pointer = atomic.pointer(ctx);
        let memory = pointers.memory(ctx, op, pointer);
        let is_generic = platform.class_of(ctx, pointer) == StorageClass::Generic;
        let b = &mut Builder::before(ctx, &mut rewriter, op);
        let result = match memory {
            Memory::PRIVATE => plain(b, platform, atomic),
            _ if has_generic_stack && memory.contains(Memory::PRIVATE) && is_generic => {
                // A device with one memory calls every pointer private, so we ask the other way.
                let is_global = platform.points_into(b, pointer, StorageClass::CrossWorkgroup);
                let is_local = platform.points_into(b, pointer, StorageClass::Workgroup);
                let is_shared = b.or(is_global, is_local);
                let types = Vec::from_iter(op.value(b.ctx).map(|value| value.get_type(b.ctx)));
                let shared = |b: &mut Builder| {
                    let (access, ty) = (atomic.access(b.ctx), atomic.value_type(b.ctx));
                    let copy = b.atomic(atomic.opcode, access, ty, op.operands(b.ctx));
                    Vec::from_iter(copy.op.value(b.ctx))
                };
                let private = |b: &mut Builder| Vec::from_iter(plain(b, platform, atomic));
                b.if_else(is_shared, types, shared, private).pop()
            }
            _ => continue,
        };
        b.finish(op, result);
    }
}

fn plain(b: &mut Builder, platform: &Platform, atomic: Atomic) -> Option<Value> {
    let (access, ty, pointer) =
        (atomic.access(b.ctx), atomic.value_type(b.ctx), atomic.pointer(b.ctx));
    let align = access.align.unwrap_or_else(|| platform.natural_alignment(b.ctx, ty));
    let flags = if access.volatile { Flags::VOLATILE } else { Flags::empty() };
    let store = |b: &mut Builder, value| b.store(value, pointer, align).set_flags(b.ctx, flags);
    if atomic.opcode == Opcode::AtomicStore {
        store(b, atomic.value(b.ctx));
        return None;
    }
    let old = b.load(ty, pointer, align);
    old.defining_op()?.set_flags(b.ctx, flags);
    if let Some(kind) = access.kind {
        let new = b.apply(kind, old, atomic.value(b.ctx));
        store(b, new);
    } else if atomic.opcode == Opcode::AtomicCmpxchg {
        let is_equal = b.icmp(ICmp::EQ, old, atomic.expected(b.ctx));
        let new = b.select(is_equal, atomic.value(b.ctx), old);
        store(b, new);
        return Some(b.construct(atomic.op.result_type(b.ctx), &[old, is_equal]));
    }
    Some(old)
}
