//! `select` and `freeze`. A select hides poison in the arm that it does not take, so it never
//! becomes an `and` or an `or`.

use pliron::operation::Operation;
use wavefold_dialects::prelude::*;
use wavefold_rewrite::Rule;

use super::words::{DIFFER, rule, swap_operands, width};
use crate::matchers::*;

pub(super) fn rules() -> Vec<Rule<'static>> {
    vec![
        // true ? x : y  =>  x
        rule(
            "select-by-constant",
            select(int(), any(), any()),
            |_, (c, x, y)| if c == 0 { y } else { x },
        ),
        // c ? x : x  =>  x
        rule(
            "select-same",
            select(any(), any(), any()).when(DIFFER, |_, (_, x, y)| x == y),
            |_, (_, x, _)| x,
        ),
        // c ? x : poison  =>  x. Not so for `undef`, since x may be poison.
        rule("select-or-poison", select(any(), any(), poison()), |_, (_, x, ())| x),
        rule("select-poison-or", select(any(), poison(), any()), |_, (_, (), y)| y),
        // !c ? x : y  =>  c ? y : x
        rule(
            "select-by-negation",
            select(not(any()), any(), any()).with_op(),
            |b, (op, (c, ..))| {
                Operation::replace_operand(op, b.ctx, 0, c);
                swap_operands(b.ctx, op, 1, 2);
                let mut metadata = op.attachments(b.ctx);
                metadata.retain(|kind| kind != "prof");
                op.set_attachments(b.ctx, metadata);
            },
        ),
        // c ? 1 : 0  =>  zext(c)
        rule("select-one-or-zero", by_element(1, 0), |b, (c, ty)| b.cast(Opcode::ZExt, c, ty)),
        // c ? false : true  =>  !c
        rule(
            "select-false-or-true",
            by_element(0, 1).when("it chooses no booleans", |ctx, (c, ty)| c.get_type(ctx) == ty),
            |b, (c, _)| b.not(c),
        ),
        // c ? c : false  =>  c, and c ? true : c  =>  c
        rule(
            "select-condition-or-false",
            select(any(), any(), exactly(0)).when(DIFFER, |_, (c, x, ())| c == x),
            |_, (c, ..)| c,
        ),
        rule(
            "select-true-or-condition",
            select(any(), exactly(1), any()).when(DIFFER, |_, (c, (), y)| c == y),
            |_, (c, ..)| c,
        ),
        // c ? (c ? x : y) : z  =>  c ? x : z
        rule(
            "select-again-if-true",
            select(any(), select(any(), any(), any()), any())
                .when(DIFFER, |_, (c, (d, ..), _)| c == d),
            |b, (c, (_, x, _), z)| b.select(c, x, z),
        ),
        rule(
            "select-again-if-false",
            select(any(), any(), select(any(), any(), any()))
                .when(DIFFER, |_, (c, _, (d, ..))| c == d),
            |b, (c, x, (.., z))| b.select(c, x, z),
        ),
        // x == y ? x : y  =>  y. Equal pointers may still reach different objects.
        rule(
            "select-among-equals",
            select(icmp(any(), any()), any(), any()).then(
                "it does not choose between the integers that it compares",
                |ctx, ((predicate, a, b), x, y)| match predicate {
                    _ if width(ctx, x) == 0 || (a, b) != (x, y) && (b, a) != (x, y) => None,
                    ICmp::EQ => Some(y),
                    ICmp::NE => Some(x),
                    _ => None,
                },
            ),
            |_, value| value,
        ),
        // freeze(freeze(x))  =>  freeze(x)
        rule("freeze-twice", freeze(freeze(any()).with_value()), |_, (frozen, _)| frozen),
    ]
}

/// A choice between two constants with a condition for each element. It binds that and the type.
fn by_element(if_true: i128, if_false: i128) -> Matcher<'static, (Value, TypeHandle)> {
    let choice = select(any(), exactly(if_true), exactly(if_false)).with_value();
    choice.then("one condition chooses whole vectors", |ctx, (it, (c, ..))| {
        let ty = it.get_type(ctx);
        (ty.shape(ctx).1 == c.get_type(ctx).shape(ctx).1).then_some((c, ty))
    })
}
