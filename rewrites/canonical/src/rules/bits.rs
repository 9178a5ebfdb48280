//! Bitwise operations, which on `i1` are the boolean ones, and shifts.

use wavefold_dialects::{Opcode::*, prelude::*};
use wavefold_rewrite::Rule;

use super::words::{DIFFER, rule, twice, width};
use crate::matchers::*;

pub(super) fn rules() -> Vec<Rule<'static>> {
    vec![
        // x & -1  =>  x
        rule("and-all-ones", opcode(&[And]).binary(any(), exactly(-1)), |_, (x, ())| x),
        // x | -1  =>  -1
        rule("or-all-ones", opcode(&[Or]).binary(any(), exactly(-1)), |_, _| -1),
        // x & x  =>  x
        rule("idempotent", twice(opcode(&[And, Or])), |_, x| x),
        // ~x & x  =>  0
        rule("and-complement", and(not(any()), any()).when(DIFFER, |_, (x, y)| x == y), |_, _| 0),
        // ~x | x  =>  -1
        rule(
            "or-complement",
            opcode(&[Or, Xor]).commutative(not(any()), any()).when(DIFFER, |_, (x, y)| x == y),
            |_, _| -1,
        ),
        // (x ^ y) ^ y  =>  x
        rule(
            "xor-twice",
            xor(xor(any(), any()), any()).when(DIFFER, |_, ((_, y), z)| y == z),
            |_, ((x, _), _)| x,
        ),
        absorb("and-absorbs-or", And, Or),
        absorb("or-absorbs-and", Or, And),
        repeat("and-twice", And),
        repeat("or-twice", Or),
        // zext(x) & c  =>  zext(x), if c has all the bits of x.
        rule(
            "mask-extension",
            and(zext(any()).with_value(), uint())
                .when("the mask clears bits", |ctx, ((_, x), mask)| {
                    mask.trailing_ones() >= width(ctx, x)
                }),
            |_, ((extended, _), _)| extended,
        ),
        // -1 >> x  =>  -1
        rule("shift-all-ones", ashr(exactly(-1), any()), |_, _| -1),
        undo_shift("undo-unsigned-shift", LShr, Flags::NUW, Shl),
        undo_shift("undo-signed-shift", AShr, Flags::NSW, Shl),
        undo_shift("undo-exact-shift", Shl, Flags::EXACT, LShr),
        shift_twice("shift-left-twice", Shl),
        shift_twice("shift-right-twice", LShr),
    ]
}

/// (x | y) & x  =>  x
fn absorb(name: &'static str, outer: Opcode, inner: Opcode) -> Rule<'static> {
    let both = opcode(&[outer]).commutative(opcode(&[inner]).commutative(any(), any()), any());
    rule(name, both.when(DIFFER, |_, ((x, _), z)| x == z), |_, (_, x)| x)
}

/// (x & y) & x  =>  x & y
fn repeat(name: &'static str, operation: Opcode) -> Rule<'static> {
    let inner = opcode(&[operation]).commutative(any(), any()).with_value();
    let both = opcode(&[operation]).commutative(inner, any());
    rule(name, both.when(DIFFER, |_, ((_, (x, _)), z)| x == z), |_, ((inner, _), _)| inner)
}

/// (x << y) >> y  =>  x, where the flag says that the first shift lost no bit.
fn undo_shift(name: &'static str, outer: Opcode, flag: Flags, inner: Opcode) -> Rule<'static> {
    let both = opcode(&[outer]).binary(flagged(flag, opcode(&[inner]).binary(any(), any())), any());
    rule(name, both.when(DIFFER, |_, ((_, y), z)| y == z), |_, ((x, _), _)| x)
}

/// (x << c1) << c2  =>  x << (c1 + c2), or 0 once all bits are out.
fn shift_twice(name: &'static str, shift: Opcode) -> Rule<'static> {
    let both = opcode(&[shift]).binary(one_use(opcode(&[shift]).binary(any(), uint())), uint());
    rule(name, both, move |b, ((x, c1), c2)| match c1.saturating_add(c2) {
        places if places < width(b.ctx, x).into() => b.binary_const(shift, x, places as i128),
        _ => b.int(x.get_type(b.ctx), 0),
    })
}
