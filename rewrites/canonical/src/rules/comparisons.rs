//! Comparisons of integers.

use ICmp::{EQ, NE, SGE, SGT, SLE, SLT, UGE, UGT, ULE, ULT};
use wavefold_analysis::Known;
use wavefold_dialects::{Builder, prelude::*};
use wavefold_rewrite::Rule;

use super::words::{DIFFER, rule, signed, unsigned, variable, width};
use crate::matchers::*;

pub(super) fn rules() -> Vec<Rule<'static>> {
    vec![
        // c < x  =>  x > c
        rule("compare-with-constant", icmp(literal(), variable()), |b, (predicate, c, x)| {
            b.icmp(swapped(predicate), x, c)
        }),
        // x <= x  =>  true
        rule(
            "compare-with-self",
            icmp(any(), any())
                .when(DIFFER, |ctx, (_, x, y)| x == y && x.type_kind(ctx) != TypeKind::Other),
            |_, (predicate, ..)| matches!(predicate, EQ | SGE | SLE | UGE | ULE),
        ),
        // x >= 0  =>  true, without a sign; and so where a mask or an extension bounds x.
        rule(
            "compare-out-of-range",
            icmp(any(), uint()).then("both outcomes are possible", |ctx, (predicate, x, c)| {
                bounds(ctx, x).compare(predicate, Known::constant(width(ctx, x), c))
            }),
            |_, outcome| outcome,
        ),
        // x != false  =>  x
        rule(
            "compare-boolean",
            equality(any(), int())
                .when("it compares no booleans", |ctx, (_, x, _)| width(ctx, x) == 1),
            |b, (predicate, x, c)| not_if(b, (predicate == EQ) == (c == 0), x),
        ),
        // zext(x) == c  =>  x == trunc(c), if that loses nothing.
        rule(
            "compare-extension",
            equality(opcode(&[Opcode::ZExt, Opcode::SExt]).operand(0, any()), int()).when(
                "the constant is out of range",
                |ctx, (_, (extension, x), c)| match extension.opcode(ctx) {
                    Opcode::ZExt => unsigned(c, width(ctx, x)) as i128 == c,
                    _ => signed(c, width(ctx, x)) == c,
                },
            ),
            |b, (predicate, (_, x), c)| b.icmp_const(predicate, x, c),
        ),
        // x - y == 0  =>  x == y
        rule(
            "compare-difference",
            equality(one_use(opcode(&[Opcode::Sub, Opcode::Xor]).binary(any(), any())), exactly(0)),
            |b, (predicate, (x, y), ())| b.icmp(predicate, x, y),
        ),
        // (x ? c1 : c2) == c1  =>  x
        rule(
            "compare-choice",
            equality(select(any(), int(), int()), int())
                .with_value()
                .when("one condition chooses whole vectors", |ctx, (it, (_, (x, ..), _))| {
                    it.get_type(ctx) == x.get_type(ctx)
                }),
            |b, (_, (predicate, (x, c1, c2), c))| match [c1, c2]
                .map(|it| (it == c) == (predicate == EQ))
            {
                [if_true, if_false] if if_true == if_false => {
                    b.int(x.get_type(b.ctx), if_true.into())
                }
                [_, if_false] => not_if(b, if_false, x),
            },
        ),
        // !(x < y)  =>  x >= y
        rule("negate-comparison", not(one_use(icmp(any(), any()))), |b, (predicate, x, y)| {
            b.icmp(inverse(predicate), x, y)
        }),
    ]
}

fn equality<'a, A: Clone + 'a, B: Clone + 'a>(
    left: Matcher<'a, A>,
    right: Matcher<'a, B>,
) -> Matcher<'a, (ICmp, A, B)> {
    icmp(left, right)
        .when("it asks for an order", |_, (predicate, ..)| matches!(predicate, EQ | NE))
}

fn not_if(b: &mut Builder, negates: bool, value: Value) -> Value {
    if negates { b.not(value) } else { value }
}

/// What the op that makes an integer of up to 128 bits shows of it.
fn bounds(ctx: &Context, value: Value) -> Known {
    let bits = width(ctx, value);
    let Some((opcode, op)) = value.definition(ctx) else { return Known::any(bits) };
    match opcode {
        Opcode::ZExt => Known::any(width(ctx, op.operand(ctx, 0))).resize(bits),
        Opcode::And | Opcode::Or | Opcode::URem | Opcode::LShr => {
            let right = op.operand(ctx, 1).as_uint(ctx).map(|it| Known::constant(bits, it));
            right.map_or(Known::any(bits), |it| Known::any(bits).binary(opcode, Flags::empty(), it))
        }
        _ => Known::any(bits),
    }
}

fn swapped(predicate: ICmp) -> ICmp {
    other_of(predicate, [(SLT, SGT), (SLE, SGE), (ULT, UGT), (ULE, UGE)])
}

fn inverse(predicate: ICmp) -> ICmp {
    other_of(predicate, [(EQ, NE), (SLT, SGE), (SLE, SGT), (ULT, UGE), (ULE, UGT)])
}

fn other_of<const N: usize>(predicate: ICmp, pairs: [(ICmp, ICmp); N]) -> ICmp {
    let mut both_ways = pairs.into_iter().flat_map(|(a, b)| [(a.clone(), b.clone()), (b, a)]);
    both_ways.find(|(it, _)| *it == predicate).map_or(predicate, |(_, other)| other)
}
