//! Accesses of scalars and vectors that are more than one instruction.

use std::rc::Rc;

use wavefold_dialects::{DataLayout, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};
use wavefold_target::{AddressSpace, Piece};

use super::access::{MOST_BYTES, Plain, Surroundings, TOO_LARGE, VOLATILE};
use crate::{
    bits::{reinterpret, shift},
    spaces::space_of,
};

/// An access  =>  the pieces that [`Target::split_access`](wavefold_target::Target::split_access)
/// names. Together they touch the same bytes.
pub(super) struct SplitAccess<'a>(pub Rc<Surroundings<'a>>);

impl Pattern for SplitAccess<'_> {
    const NAME: &'static str = "split-access";
    type Root = Plain;
    type Plan = Vec<Piece>;

    fn check(&self, ctx: &Context, access: Plain) -> Match<Vec<Piece>> {
        let question = self.0.question(ctx, access).ok_or_else(Miss::unrelated)?;
        require!(!self.0.target.is_one_instruction(&question));
        require!(!access.is_volatile(ctx), VOLATILE);
        require!(
            !question.space.is_buffer(),
            "a buffer checks the bounds of each instruction, so pieces would mean something else"
        );
        require!(
            !space_of(ctx, access.value_type(ctx)).is_some_and(AddressSpace::is_buffer),
            "a buffer pointer cannot be taken apart"
        );
        require!(question.bytes <= MOST_BYTES, TOO_LARGE);
        Ok(self.0.target.split_access(&question))
    }

    fn rewrite(&self, b: &mut Builder, access: Plain, pieces: Vec<Piece>) {
        let (layout, ty) = (self.0.layout, access.value_type(b.ctx));
        let carrier = Carrier::of(b.ctx, layout, ty, &pieces);
        if access.is_store {
            let whole = reinterpret(b, layout, access.op.operand(b.ctx, 0), carrier.ty);
            for piece in &pieces {
                let part = carrier.take(b, layout, whole, piece);
                access.store_part(b, layout, piece.offset, part);
            }
            return b.erase(access.op);
        }
        let whole = pieces.iter().fold(None, |whole, piece| {
            let part = access.load_part(b, layout, piece.offset, carrier.piece_type(b.ctx, piece));
            Some(carrier.put(b, layout, whole, part, piece))
        });
        let value = reinterpret(b, layout, whole.expect("an access has a piece"), ty);
        b.replace(access.op, value);
    }
}

/// The type in which a value is taken apart: a vector whose elements no piece cuts, or an integer.
struct Carrier {
    ty: TypeHandle,
    /// The size of the vector's elements.
    element_bytes: Option<u64>,
}

impl Carrier {
    /// Elements are never merged, since one that is poison would spoil its neighbours.
    fn of(ctx: &Context, layout: &DataLayout, ty: TypeHandle, pieces: &[Piece]) -> Self {
        let bytes: u64 = pieces.iter().map(|piece| piece.bytes).sum();
        let element_bits = layout.bits(ctx, ty.scalar(ctx)).expect("a scalar");
        let is_vector = ty.scalar(ctx) != ty;
        // A wide integer is a vector of words here, which spares it shifts of its whole width.
        let divisor = pieces.iter().fold(element_bits / 8, |sizes, piece| sizes | piece.bytes);
        let unit = 1 << divisor.trailing_zeros();
        if !element_bits.is_multiple_of(8) || (!is_vector && unit < 4) {
            return Self { ty: ty::int(ctx, bytes as u32 * 8), element_bytes: None };
        }
        if unit * 8 == element_bits {
            return Self { ty, element_bytes: Some(unit) };
        }
        let unit = unit.min(4);
        Self {
            ty: ty::vector(ctx, ty::int(ctx, unit as u32 * 8), (bytes / unit) as u32),
            element_bytes: Some(unit),
        }
    }

    fn piece_type(&self, ctx: &Context, piece: &Piece) -> TypeHandle {
        match self.element_bytes {
            Some(unit) if unit == piece.bytes => self.ty.scalar(ctx),
            Some(unit) => ty::vector(ctx, self.ty.scalar(ctx), (piece.bytes / unit) as u32),
            None if piece.bytes > 8 => ty::vector(ctx, ty::int(ctx, 32), piece.bytes as u32 / 4),
            None => ty::int(ctx, piece.bytes as u32 * 8),
        }
    }

    fn take(&self, b: &mut Builder, layout: &DataLayout, whole: Value, piece: &Piece) -> Value {
        let Some(unit) = self.element_bytes else {
            let low = shift(b, Opcode::LShr, whole, piece.offset);
            return reinterpret(b, layout, low, self.piece_type(b.ctx, piece));
        };
        let (first, count) = ((piece.offset / unit) as i32, (piece.bytes / unit) as i32);
        if count == 1 {
            return b.extract_element(whole, first as u32);
        }
        let none = b.poison(self.ty);
        b.shuffle_vector(whole, none, (first..first + count).collect())
    }

    fn put(
        &self,
        b: &mut Builder,
        layout: &DataLayout,
        whole: Option<Value>,
        part: Value,
        piece: &Piece,
    ) -> Value {
        let Some(unit) = self.element_bytes else {
            let wide = reinterpret(b, layout, part, self.ty);
            let placed = shift(b, Opcode::Shl, wide, piece.offset);
            return whole.map_or(placed, |whole| b.or(whole, placed));
        };
        let (first, count) = ((piece.offset / unit) as u32, (piece.bytes / unit) as u32);
        let whole = whole.unwrap_or_else(|| b.poison(self.ty));
        (0..count).fold(whole, |whole, index| {
            let element = if count == 1 { part } else { b.extract_element(part, index) };
            b.insert_element(whole, element, first + index)
        })
    }
}
