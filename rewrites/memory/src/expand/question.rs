//! An atomic op, in the terms in which the target is asked about it.

use wavefold_dialects::{Attachments, Md, ModuleInfo, prelude::*};
use wavefold_pass::{Denormals, Facts};
use wavefold_target::{
    AddressSpace, AtomicAccess, AtomicOperation, AtomicType, MemoryHints, Scope, Target,
};

use super::Arithmetic;
use crate::pointers;

/// The metadata that lists, as half-open ranges, the spaces that a flat address is not in.
const EXCLUDED_SPACES: &str = "noalias.addrspace";

/// What holds for every atomic of a function.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub module: &'a ModuleInfo,
    pub target: Target,
    pub arithmetic: Arithmetic,
    flushes_denormals: bool,
    /// LLVM reads this older attribute as all three hints on each float atomic.
    unsafe_float_atomics: bool,
}

impl<'a> Surroundings<'a> {
    pub fn of(ctx: &Context, function: Function, module: &'a ModuleInfo, facts: &Facts) -> Self {
        let attribute = |key| function.attribute(ctx, key).unwrap_or_default();
        let mode = ["denormal-fp-math-f32", "denormal-fp-math"]
            .into_iter()
            .map(attribute)
            .find(|mode| !mode.is_empty());
        // The hardware keeps the sign of what it flushes.
        let drops_sign = mode.is_some_and(|mode| mode.starts_with("positive-zero"));
        Self {
            module,
            target: facts.target,
            arithmetic: if facts.strictfp && !facts.stock {
                Arithmetic::Strict
            } else {
                Arithmetic::Ordinary
            },
            flushes_denormals: facts.f32_denormals == Denormals::Flushed && !drops_sign,
            unsafe_float_atomics: &*attribute("amdgpu-unsafe-fp-atomics") == "true",
        }
    }

    pub fn question(&self, ctx: &Context, atomic: Atomic) -> AtomicAccess {
        let access = atomic.access(ctx);
        let operation = match (access.kind, atomic.opcode) {
            (Some(kind), _) => AtomicOperation::Rmw(kind),
            (None, Opcode::AtomicLoad) => AtomicOperation::Load,
            (None, Opcode::AtomicStore) => AtomicOperation::Store,
            (None, _) => AtomicOperation::CompareAndSwap,
        };
        let (ty, space) = (
            self.atomic_type(ctx, atomic.value_type(ctx)),
            pointers::space(ctx, atomic.pointer(ctx)),
        );
        let mut question = AtomicAccess::new(operation, ty, space);
        question.scope = access.known_scope().unwrap_or(Scope::System);
        question.hints = access.hints;
        if self.unsafe_float_atomics && access.kind.is_some_and(|kind| kind.is_float()) {
            question.hints =
                MemoryHints { no_fine_grained: true, no_remote: true, ignore_denormal_mode: true };
        }
        question.alignment = access.align.map_or(question.alignment, u64::from);
        question.result_is_used =
            atomic.op.value(ctx).is_some_and(|old| !old.users(ctx).is_empty());
        question.flushes_denormals = self.flushes_denormals;
        question.may_be_private =
            space == AddressSpace::Flat && self.may_be_in(ctx, atomic, AddressSpace::Private);
        question
    }

    fn atomic_type(&self, ctx: &Context, ty: TypeHandle) -> AtomicType {
        let bits =
            self.module.layout.bits(ctx, ty).and_then(|bits| bits.try_into().ok()).unwrap_or(0);
        match ty.shape(ctx) {
            (TypeKind::Int(_) | TypeKind::Pointer(_), None) => AtomicType::Int(bits),
            (TypeKind::Float(FloatKind::Float), None) => AtomicType::F32,
            (TypeKind::Float(FloatKind::Double), None) => AtomicType::F64,
            (TypeKind::Float(FloatKind::Half), Some(2)) => AtomicType::V2F16,
            (TypeKind::Float(FloatKind::BFloat), Some(2)) => AtomicType::V2BF16,
            _ => AtomicType::Other(bits),
        }
    }

    /// Whether the metadata of a flat atomic lets its address be in `space`.
    pub fn may_be_in(&self, ctx: &Context, atomic: Atomic, space: AddressSpace) -> bool {
        let number = space.number();
        let bounds = atomic
            .op
            .metadata(ctx, EXCLUDED_SPACES)
            .and_then(|node| self.module.metadata.integers(&node));
        // A range may wrap around.
        let holds = |&[start, end]: &[i64; 2]| {
            number.wrapping_sub(start as u32) < (end as u32).wrapping_sub(start as u32)
        };
        !bounds.unwrap_or_default().as_chunks().0.iter().any(holds)
    }

    /// The metadata of a flat atomic, now also saying that its address is not private.
    pub fn excluding_private(&self, ctx: &Context, atomic: Atomic) -> Attachments {
        let excluded = [AddressSpace::Global, AddressSpace::Lds]
            .into_iter()
            .filter(|space| !self.may_be_in(ctx, atomic, *space));
        let numbers =
            excluded.chain([AddressSpace::Private]).map(|space| i64::from(space.number()));
        let bounds = numbers.flat_map(|number| [Md::Int(32, number), Md::Int(32, number + 1)]);
        let mut attachments = atomic.other_attachments(ctx);
        attachments.set(EXCLUDED_SPACES, Md::Tuple(bounds.collect()));
        attachments
    }

    /// The metadata of a flat atomic, for a copy of it in a known space.
    pub fn in_known_space(&self, ctx: &Context, atomic: Atomic) -> Attachments {
        let mut attachments = atomic.other_attachments(ctx);
        attachments.retain(|kind| kind != EXCLUDED_SPACES);
        attachments
    }
}
