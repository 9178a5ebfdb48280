//! Narrow loads that can be scalar loads if they read a little more.

use std::rc::Rc;

use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};

use super::access::{Plain, Surroundings, VOLATILE};
use crate::bits::{narrow_word, reinterpret};

/// `load i8 p`  =>  `trunc (load i32 p)`, where the whole wave reads memory that never changes.
/// The wider load stays in one aligned block, so it cannot fault, and no store can race with it.
pub(super) struct WidenLoad<'a>(pub Rc<Surroundings<'a>>);

pub(super) struct Widening {
    bytes: u64,
    alignment: u64,
    /// How far the narrow load is into its word.
    skipped: u64,
}

impl Pattern for WidenLoad<'_> {
    const NAME: &'static str = "widen-load";
    type Root = Plain;
    type Plan = Widening;

    fn benefit(&self) -> u32 {
        2
    }

    fn check(&self, ctx: &Context, load: Plain) -> Match<Widening> {
        let target = &self.0.target;
        let mut question = self.0.question(ctx, load).ok_or_else(Miss::unrelated)?;
        let mut ideal = question;
        (ideal.is_uniform_load, ideal.alignment) = (true, 64);
        require!(!load.is_store && target.widened_load_bytes(&ideal).is_some());
        require!(load.value_type(ctx).address_space(ctx).is_none());
        require!(!load.is_volatile(ctx), VOLATILE);
        require!(question.is_uniform_load, "its address differs between lanes");
        require!(
            question.space.is_read_only(),
            "`!invariant.load` does not keep the bytes beside it from changing",
            "load from the constant space"
        );

        let mut skipped = 0;
        if question.alignment < 4
            && let Some(byte) = self
                .0
                .integers
                .of(ctx, load.pointer(ctx))
                .remainder(4)
                .filter(|byte| byte + question.bytes <= 4)
        {
            (skipped, question.alignment) = (byte, 4);
        }
        let bytes = target.widened_load_bytes(&question).ok_or_else(|| {
            Miss::new("a wider load might reach another page").with_help("state a larger alignment")
        })?;
        require!(
            self.0.pointers.origin(ctx, load.pointer(ctx)).is_from_host,
            "LLVM may come to see that a wider load passes the end of its object"
        );
        Ok(Widening { bytes, alignment: question.alignment, skipped })
    }

    fn rewrite(
        &self,
        b: &mut Builder,
        load: Plain,
        Widening { bytes, alignment, skipped }: Widening,
    ) {
        let (layout, ty, word) = (self.0.layout, load.value_type(b.ctx), b.int_type(32));
        let wide_type = match ty.kind(b.ctx) {
            _ if bytes == 4 => word,
            TypeKind::Vector(element, _) if matches!(element.bits(b.ctx), Some(32 | 64)) => {
                ty::vector(b.ctx, element, (bytes * 8 / element.bits(b.ctx).unwrap_or(32)) as u32)
            }
            _ => ty::vector(b.ctx, word, bytes as u32 / 4),
        };
        let start =
            b.byte_offset(load.pointer(b.ctx), (skipped as u32).wrapping_neg(), Flags::empty());
        let wide = b.load(wide_type, start, alignment as u32);
        // What holds for the loaded bytes need not hold for their neighbours.
        let mut attachments = load.attachments_of_part(b.ctx);
        attachments.retain(|kind| !matches!(kind, "alias.scope" | "noalias"));
        wide.defining_op().expect("a load").set_attachments(b.ctx, attachments);

        let value = match ty.kind(b.ctx) {
            _ if bytes == 4 => narrow_word(b, layout, wide, skipped, ty),
            TypeKind::Vector(element, length) if element == wide_type.scalar(b.ctx) => {
                let none = b.poison(wide_type);
                b.shuffle_vector(wide, none, (0..length as i32).collect())
            }
            _ => reinterpret(b, layout, wide, ty),
        };
        b.replace(load.op, value);
    }

    fn explain(&self, _: &Context, _: Plain, widening: &Widening) -> Option<Miss> {
        Some(Miss::new(format!(
            "reads {} bytes, so that it can be one scalar load",
            widening.bytes
        )))
    }
}
