//! Values taken as plain bits.

use wavefold_dialects::{DataLayout, prelude::*};
use wavefold_rewrite::Builder;

pub(crate) fn shift(b: &mut Builder, direction: Opcode, value: Value, bytes: u64) -> Value {
    if bytes == 0 { value } else { b.binary_const(direction, value, i128::from(bytes) * 8) }
}

/// The low bits of `value`, padded with zeros if need be, as another scalar or vector type.
pub(crate) fn reinterpret(
    b: &mut Builder,
    layout: &DataLayout,
    value: Value,
    to: TypeHandle,
) -> Value {
    let from = b.type_of(value);
    if from == to {
        return value;
    }
    let without_pointers = |ctx: &Context, ty: TypeHandle| match ty.address_space(ctx) {
        Some(space) => ty.with_scalar(ctx, ty::int(ctx, layout.pointer_bits(space))),
        None => ty,
    };
    let (source, goal) = (without_pointers(b.ctx, from), without_pointers(b.ctx, to));
    let mut value = b.cast(Opcode::PtrToInt, value, source);
    let [source_bits, goal_bits] =
        [source, goal].map(|ty| ty.bits(b.ctx).expect("a scalar or a vector") as u32);
    if source_bits != goal_bits {
        let bits = b.bitcast(value, ty::int(b.ctx, source_bits));
        value = b.resize(bits, ty::int(b.ctx, goal_bits));
    }
    let value = b.bitcast(value, goal);
    b.cast(Opcode::IntToPtr, value, to)
}

/// The value of type `ty` that starts at this byte of a word.
pub(crate) fn narrow_word(
    b: &mut Builder,
    layout: &DataLayout,
    word: Value,
    byte: u64,
    ty: TypeHandle,
) -> Value {
    let low = shift(b, Opcode::LShr, word, byte);
    reinterpret(b, layout, low, ty)
}
