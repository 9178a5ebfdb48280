//! Sums, products and quotients, and what holds of several integer operations alike.

use wavefold_dialects::{Opcode::*, prelude::*};
use wavefold_rewrite::Rule;

use super::words::{
    DIFFER, rule, signed, swap_operands, twice, unsigned, variable, width, with_flags,
};
use crate::matchers::*;

const ALL: [Opcode; 13] = [Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor];

pub(super) fn rules() -> Vec<Rule<'static>> {
    vec![
        // x + poison  =>  poison
        rule("poison-operand", opcode(&ALL).commutative(poison(), any()), |_, _| {
            wavefold_dialects::Constant::Poison
        }),
        // c + x  =>  x + c
        rule(
            "constant-to-the-right",
            opcode(&[Add, Mul, And, Or, Xor, FAdd, FMul]).binary(literal(), variable()).with_op(),
            |b, (op, _)| swap_operands(b.ctx, op, 0, 1),
        ),
        // x + 0  =>  x
        rule(
            "neutral-zero",
            opcode(&[Add, Sub, Or, Xor, Shl, LShr, AShr]).binary(any(), exactly(0)),
            |_, (x, ())| x,
        ),
        // x * 1  =>  x
        rule("neutral-one", opcode(&[Mul, UDiv, SDiv]).binary(any(), exactly(1)), |_, (x, ())| x),
        // x * 0  =>  0
        rule("absorbing-zero", opcode(&[Mul, And]).binary(any(), exactly(0)), |_, _| 0),
        // 0 / x  =>  0
        rule(
            "zero-on-the-left",
            opcode(&[UDiv, SDiv, URem, SRem, Shl, LShr, AShr]).binary(exactly(0), any()),
            |_, _| 0,
        ),
        // x % 1  =>  0
        rule("remainder-by-one", opcode(&[URem, SRem]).binary(any(), exactly(1)), |_, _| 0),
        // x - x  =>  0
        rule("cancel-self", twice(opcode(&[Sub, Xor, URem, SRem])), |_, _| 0),
        // x / x  =>  1, since 0 / 0 is undefined.
        rule("divide-by-self", twice(opcode(&[UDiv, SDiv])), |_, _| 1),
        // (x + y) - y  =>  x
        rule(
            "subtract-addend",
            sub(add(any(), any()), any()).when(DIFFER, |_, ((_, y), z)| y == z),
            |_, ((x, _), _)| x,
        ),
        // (x - y) + y  =>  x
        rule(
            "add-subtrahend",
            add(sub(any(), any()), any()).when(DIFFER, |_, ((_, y), z)| y == z),
            |_, ((x, _), _)| x,
        ),
        // x - (x - y)  =>  y
        rule(
            "subtract-difference",
            sub(any(), sub(any(), any())).when(DIFFER, |_, (x, (z, _))| x == z),
            |_, (_, (_, y))| y,
        ),
        // x - c  =>  x + -c. That overflows alike, unless c is its own negation.
        rule("subtract-constant", sub(any(), int()).with_op(), |b, (op, (x, c))| {
            let negated = signed(c.wrapping_neg(), width(b.ctx, x));
            let sum = b.binary_const(Add, x, negated);
            with_flags(
                b.ctx,
                sum,
                if negated == c { Flags::empty() } else { op.flags(b.ctx) & Flags::NSW },
            )
        }),
        // (x + c1) + c2  =>  x + (c1 + c2), with the flags that all three sums can bear.
        rule(
            "add-constants",
            opcode(&[Add]).binary(one_use(add(any(), int()).with_op()), int()).with_op(),
            |b, (outer, ((inner, (x, c1)), c2))| {
                let (bits, mut flags) = (width(b.ctx, x), outer.flags(b.ctx) & inner.flags(b.ctx));
                let c = signed(c1.wrapping_add(c2), bits);
                flags.set(Flags::NSW, flags.contains(Flags::NSW) && c1.checked_add(c2) == Some(c));
                let sum = b.binary_const(Add, x, c);
                with_flags(b.ctx, sum, flags & (Flags::NSW | Flags::NUW))
            },
        ),
        regroup("multiply-constants", Mul, i128::wrapping_mul),
        regroup("and-constants", And, |c1, c2| c1 & c2),
        regroup("or-constants", Or, |c1, c2| c1 | c2),
        regroup("xor-constants", Xor, |c1, c2| c1 ^ c2),
        // (x * y) / y  =>  x, if the product does not wrap.
        rule(
            "divide-by-factor",
            udiv(flagged(Flags::NUW, mul(any(), any())), any())
                .when(DIFFER, |_, ((_, y), z)| y == z),
            |_, ((x, _), _)| x,
        ),
        // (x % c1) % c2  =>  x % c1, if that is below c2.
        rule(
            "small-remainder",
            urem(urem(any(), int()).with_value(), uint())
                .when("the first divisor is larger", |ctx, ((x, (_, c1)), c2)| {
                    unsigned(c1, width(ctx, x)) <= c2
                }),
            |_, ((x, _), _)| x,
        ),
    ]
}

/// (x ∘ c1) ∘ c2  =>  x ∘ (c1 ∘ c2)
fn regroup(
    name: &'static str,
    operation: Opcode,
    combine: fn(i128, i128) -> i128,
) -> Rule<'static> {
    let inner = one_use(opcode(&[operation]).binary(any(), int()));
    rule(name, opcode(&[operation]).binary(inner, int()), move |b, ((x, c1), c2)| {
        b.binary_const(operation, x, combine(c1, c2))
    })
}
