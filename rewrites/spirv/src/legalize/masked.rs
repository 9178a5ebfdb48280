//! Vector accesses under a mask.

use pliron_llvm::ops::GepIndex;
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};
use wavefold_spirv_dialect::{BuildSpirv, Platform};
use wavefold_target::alignment_after;

use crate::{benefit::EXPAND, intrinsic::stem};

/// Where the elements lie.
#[derive(Clone, Copy, PartialEq)]
enum Places {
    /// As in a vector.
    InOrder,
    /// The enabled ones next to each other.
    Packed,
    /// Each behind its own pointer.
    Scattered,
}

pub(super) struct Masking {
    places: Places,
    is_store: bool,
    /// The mask's place among the arguments. A load's last argument holds the other elements.
    mask: usize,
    align: u64,
    element_bytes: u64,
}

/// A masked access  =>  one for each element, behind a branch on its bit.
pub(super) struct MaskedAccess<'a>(pub &'a Platform<'a>);

impl Pattern for MaskedAccess<'_> {
    const NAME: &'static str = "expand-masked-access";
    type Root = Call;
    type Plan = Masking;

    fn benefit(&self) -> u32 {
        EXPAND
    }

    fn check(&self, ctx: &Context, call: Call) -> Match<Masking> {
        let (places, is_store) = match &*stem(ctx, call)? {
            "masked.load" => (Places::InOrder, false),
            "masked.store" => (Places::InOrder, true),
            "masked.expandload" => (Places::Packed, false),
            "masked.compressstore" => (Places::Packed, true),
            "masked.gather" => (Places::Scattered, false),
            "masked.scatter" => (Places::Scattered, true),
            _ => return Err(Miss::unrelated()),
        };
        const MISTYPED: &str = "the call does not have the types that its callee takes";
        let (x, pointer) = (call.arguments(ctx), usize::from(is_store));
        // Up to LLVM 21 the alignment is a fourth argument, between the pointer and the mask.
        require!(matches!(x.len(), 3 | 4), MISTYPED);
        let mask = pointer + x.len() - 2;
        let ty = x[if is_store { 0 } else { mask + 1 }].get_type(ctx);
        let TypeKind::Vector(element, length) = ty.kind(ctx) else { return Err(MISTYPED.into()) };
        let (address, pointers) = x[pointer].get_type(ctx).shape(ctx);
        require!(
            x[mask].get_type(ctx).shape(ctx) == (TypeKind::Int(1), Some(length))
                && matches!(address, TypeKind::Pointer(_))
                && pointers == (places == Places::Scattered).then_some(length)
                && (is_store || call.op.result_type(ctx) == ty),
            MISTYPED
        );
        let layout = &self.0.module.layout;
        let (bits, whole) =
            layout.bits(ctx, element).zip(layout.of(ctx, element)).ok_or(MISTYPED)?;
        require!(places != Places::InOrder || bits % 8 == 0, "its elements share bytes");
        let align = match x.len() {
            3 => call.signature(ctx).param(pointer).number("align").unwrap_or(1),
            _ => x[mask - 1].as_uint(ctx).ok_or(MISTYPED)? as u64,
        };
        let align = if align == 0 { whole.align } else { align };
        let element_bytes = if places == Places::InOrder { bits / 8 } else { whole.size };
        Ok(Masking { places, is_store, mask, align, element_bytes })
    }

    fn rewrite(&self, b: &mut Builder, call: Call, masking: Masking) {
        let Masking { places, is_store, mask, align, element_bytes } = masking;
        let x = call.arguments(b.ctx);
        let (mut pointer, data) = if is_store { (x[1], x[0]) } else { (x[0], x[mask + 1]) };
        let (mut elements, flags) = (b.elements(data), b.elements(x[mask]));
        for ((index, element), is_enabled) in (0..).zip(&mut elements).zip(flags) {
            let (address, offset) = match places {
                Places::Scattered => (b.extract_element(pointer, index), 0),
                Places::Packed => (pointer, element_bytes),
                Places::InOrder => {
                    let offset = index * element_bytes as u32;
                    (b.byte_offset(pointer, offset, Flags::empty()), offset.into())
                }
            };
            let (align, value) = (alignment_after(align, offset) as u32, *element);
            if is_store {
                b.if_then(is_enabled, Vec::new(), |b| {
                    b.store(value, address, align);
                    Vec::new()
                });
            } else {
                let ty = b.type_of(value);
                *element =
                    b.if_then(is_enabled, vec![value], |b| vec![b.load(ty, address, align)])[0];
            }
            if places == Places::Packed {
                let step = [GepIndex::Value(b.resize(is_enabled, ty::int(b.ctx, 32)))];
                pointer = b.gep(value.get_type(b.ctx), pointer, &step, Flags::empty());
            }
        }
        let result = (!is_store).then(|| b.construct(data.get_type(b.ctx), &elements));
        b.finish(call.op, result);
    }
}
