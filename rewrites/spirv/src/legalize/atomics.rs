//! Atomics that have no instruction, by the expansions of `expand-atomics`.

use spirv::StorageClass;
use wavefold_dialects::prelude::*;
use wavefold_memory::{masked_word, retry_loop};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};
use wavefold_spirv_dialect::{BuildSpirv, Platform};

use crate::{benefit::EXPAND, select::has_instruction};

pub(super) enum Expansion {
    /// Nothing writes constant memory, so any load of it is atomic.
    PlainLoad,
    MaskedWord,
    RetryLoop,
}

pub(super) struct ExpandAtomic<'a>(pub &'a Platform<'a>);

impl Pattern for ExpandAtomic<'_> {
    const NAME: &'static str = "expand-atomic";
    type Root = Atomic;
    type Plan = Expansion;

    fn benefit(&self) -> u32 {
        EXPAND
    }

    fn check(&self, ctx: &Context, atomic: Atomic) -> Match<Expansion> {
        let (access, ty) = (atomic.access(ctx), atomic.value_type(ctx));
        if self.0.class_of(ctx, atomic.pointer(ctx)) == StorageClass::UniformConstant {
            require!(atomic.opcode == Opcode::AtomicLoad);
            return Ok(Expansion::PlainLoad);
        }
        let bits = self.0.module.layout.bits(ctx, ty).unwrap_or_default();
        require!(access.align.is_none_or(|align| u64::from(align) * 8 >= bits));
        match (bits, access.kind) {
            (8 | 16, _) => Ok(Expansion::MaskedWord),
            (32 | 64, Some(kind)) if !has_instruction(ctx, self.0, kind, ty) => {
                Ok(Expansion::RetryLoop)
            }
            _ => Err(Miss::unrelated()),
        }
    }

    fn rewrite(&self, b: &mut Builder, atomic: Atomic, expansion: Expansion) {
        match expansion {
            Expansion::MaskedWord => masked_word(b, &self.0.module.layout, atomic),
            Expansion::RetryLoop => retry_loop(b, atomic),
            Expansion::PlainLoad => {
                let align = atomic.access(b.ctx).align.unwrap_or(1);
                let value = b.load(atomic.value_type(b.ctx), atomic.pointer(b.ctx), align);
                b.finish(atomic.op, Some(value));
            }
        }
    }
}
