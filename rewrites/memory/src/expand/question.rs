//! An atomic op, in the terms in which the target is asked about it.

use std::cell::OnceCell;

use wavefold_analysis::{Memory, Object, Pointers};
use wavefold_dialects::{Attachments, Md, ModuleInfo, Symbol, SymbolKind, prelude::*};
use wavefold_pass::{Denormals, Facts};
use wavefold_target::{
    AddressSpace, AtomicAccess, AtomicOperation, AtomicType, MemoryHints, Scope, Target,
};

use super::arithmetic::Arithmetic;
use crate::{
    apertures::{Callers, Denial},
    spaces,
};

/// The metadata that lists, as half-open ranges, the spaces that a flat address is not in.
const EXCLUDED_SPACES: &str = "noalias.addrspace";

pub(super) const UNKNOWN_CHIP: &str = "it is left to LLVM, since its form depends on the chip";
pub(super) const NAME_THE_CHIP: &str = "name the chip";
pub(super) const ONE_BLOCK: &str = "it needs a branch, and its region must have only one block";

/// What holds for every atomic of a function.
pub(super) struct Surroundings<'a> {
    pub module: &'a ModuleInfo,
    pub target: Target,
    pub arithmetic: Arithmetic,
    pointers: Pointers<'a>,
    has_global_variables: OnceCell<bool>,
    pub denial: Denial,
    flushes_denormals: bool,
    /// LLVM reads this older attribute as all three hints on each float atomic.
    unsafe_float_atomics: bool,
}

impl<'a> Surroundings<'a> {
    pub fn of(
        ctx: &Context,
        function: Function,
        module: &'a ModuleInfo,
        facts: &Facts,
        callers: Callers,
    ) -> Self {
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
            pointers: Pointers::new(function, module, facts),
            has_global_variables: OnceCell::new(),
            denial: Denial::of(function, facts, callers),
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
            spaces::space(ctx, atomic.pointer(ctx)),
        );
        let mut question = AtomicAccess::new(operation, ty, space);
        question.scope = access.known_scope().unwrap_or(Scope::System);
        question.hints = access.hints;
        if self.unsafe_float_atomics && access.kind.is_some_and(|kind| kind.is_float()) {
            question.hints =
                MemoryHints { no_fine_grained: true, no_remote: true, ignore_denormal_mode: true };
        }
        question.alignment = access.align.map_or(question.alignment, u64::from);
        question.result_is_used = atomic.op.value(ctx).is_some_and(|old| old.has_users(ctx));
        question.flushes_denormals = self.flushes_denormals;
        question.may_be_private =
            space == AddressSpace::Flat && self.may_be_in(ctx, atomic, AddressSpace::Private);
        question
    }

    pub fn atomic_type(&self, ctx: &Context, ty: TypeHandle) -> AtomicType {
        let bits =
            self.module.layout.bits(ctx, ty).and_then(|bits| bits.try_into().ok()).unwrap_or(0);
        match ty.shape(ctx) {
            (TypeKind::Int(_), None) => AtomicType::Int(bits),
            (TypeKind::Float(FloatKind::Float), None) => AtomicType::F32,
            (TypeKind::Float(FloatKind::Double), None) => AtomicType::F64,
            (TypeKind::Float(FloatKind::Half), Some(2)) => AtomicType::V2F16,
            (TypeKind::Float(FloatKind::BFloat), Some(2)) => AtomicType::V2BF16,
            _ => AtomicType::Other(bits),
        }
    }

    /// Whether LLVM sees no object that the atomic may reach, and so none that is less than a word.
    pub fn word_fits(&self, ctx: &Context, atomic: Atomic) -> bool {
        let origin = self.pointers.origin(ctx, atomic.pointer(ctx));
        // The host may pass the address of a variable.
        let is_global = |(_, symbol): (_, &Symbol)| {
            symbol.kind == SymbolKind::Variable
                && symbol.address_space <= AddressSpace::Global.number()
        };
        origin.is_from_host
            && (matches!(origin.object, Object::Parameter { noalias: true, .. })
                || !self.has_global_variables.get_or_init(|| self.module.symbols().any(is_global)))
    }

    /// Whether the metadata of a flat atomic lets its address be in `space`.
    pub fn may_be_in(&self, ctx: &Context, atomic: Atomic, space: AddressSpace) -> bool {
        Memory::allowed_to(ctx, atomic.op, self.module).contains(space.into())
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
