//! What the rules of several topics say.

use pliron::operation::Operation;
use wavefold_dialects::{Builder, prelude::*};
use wavefold_rewrite::{Replacement, Rule};

use crate::matchers::{Matcher, any};

pub(super) const DIFFER: &str = "the values differ";

/// A short rule that spares constant expressions, since what it builds would be an instruction.
pub(super) fn rule<T: Clone + 'static, R: Replacement>(
    name: &'static str,
    matcher: Matcher<'static, T>,
    build: impl Fn(&mut Builder, T) -> R + 'static,
) -> Rule<'static> {
    let instruction = matcher.with_op().then("it is a constant expression", |ctx, (op, bound)| {
        (!op.flags(ctx).contains(Flags::CONSTANT_EXPR)).then_some(bound)
    });
    wavefold_rewrite::rule(name, instruction, build)
}

/// An op whose first two operands are one integer, which it binds.
pub(super) fn twice(op: Matcher<'_, OpPtr>) -> Matcher<'_, Value> {
    op.binary(any(), any()).then(DIFFER, |ctx, (x, y)| (x == y && width(ctx, x) > 0).then_some(x))
}

/// The width of an integer, or of each in a vector of fixed length; otherwise 0.
pub(super) fn width(ctx: &Context, value: Value) -> u32 {
    match value.get_type(ctx).shape(ctx).0 {
        TypeKind::Int(bits) => bits,
        _ => 0,
    }
}

/// The low bits of a number, with their sign.
pub(super) fn signed(value: i128, bits: u32) -> i128 {
    value << (128 - bits) >> (128 - bits)
}

pub(super) fn unsigned(value: i128, bits: u32) -> u128 {
    value as u128 & u128::MAX >> (128 - bits)
}

pub(super) fn swap_operands(ctx: &Context, op: OpPtr, first: usize, second: usize) {
    let (a, b) = (op.operand(ctx, first), op.operand(ctx, second));
    Operation::replace_operand(op, ctx, first, b);
    Operation::replace_operand(op, ctx, second, a);
}

/// Gives the op that has just made `value` these flags.
pub(super) fn with_flags(ctx: &Context, value: Value, flags: Flags) -> Value {
    value.defining_op().expect("an op made it").set_flags(ctx, flags);
    value
}

/// A value that is no constant with no operands.
pub(super) fn variable<'a>() -> Matcher<'a, Value> {
    any().when("both operands are constants", |ctx, x| {
        x.definition(ctx).is_none_or(|(opcode, _)| !opcode.is_literal())
    })
}
