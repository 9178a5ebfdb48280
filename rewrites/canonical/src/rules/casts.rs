//! Casts of casts, and of constants.

use wavefold_dialects::{Builder, prelude::*};
use wavefold_rewrite::Rule;

use super::words::{rule, width};
use crate::matchers::*;
use Opcode::{Bitcast, SExt, Trunc, ZExt};

pub(super) fn rules() -> Vec<Rule<'static>> {
    vec![
        // sext(zext(x))  =>  zext(x), whose sign is clear.
        rule("extend-zext", opcode(&[ZExt, SExt]).unary(zext(any())).with_op(), recast(ZExt)),
        rule("extend-sext", sext(sext(any())).with_op(), recast(SExt)),
        rule("truncate-twice", trunc(trunc(any())).with_op(), recast(Trunc)),
        // trunc(zext(x))  =>  x, or one cast of it.
        rule(
            "truncate-extension",
            trunc(opcode(&[ZExt, SExt]).operand(0, any()))
                .with_value()
                .when("its length is not fixed", |ctx, (it, _)| width(ctx, it) > 0),
            |b, (it, (extension, x))| {
                let widens = width(b.ctx, it) > width(b.ctx, x);
                b.cast(if widens { extension.opcode(b.ctx) } else { Trunc }, x, it.get_type(b.ctx))
            },
        ),
        restore("zext-restores", ZExt, Flags::NUW),
        restore("sext-restores", SExt, Flags::NSW),
        rule("bitcast-twice", bitcast(bitcast(any())).with_op(), recast(Bitcast)),
        rule(
            "bitcast-to-same",
            bitcast(any())
                .with_value()
                .when("the types differ", |ctx, (it, x)| it.get_type(ctx) == x.get_type(ctx)),
            |_, (_, x)| x,
        ),
        // bitcast(c)  =>  the constant with those bits.
        rule(
            "bitcast-constant",
            bitcast(literal()).with_value().then("it casts no plain number", |ctx, (it, c)| {
                let bits = match Constant::of(ctx, c)? {
                    Constant::Float(bits) if c.get_type(ctx).bits(ctx)? <= 64 => bits,
                    _ => c.as_uint(ctx)?,
                };
                match it.type_kind(ctx) {
                    TypeKind::Int(width) => Some(Constant::int(width, bits as i128)),
                    // Stock pliron-llvm cannot hold every NaN.
                    TypeKind::Float(kind) if kind.bits() <= 64 && !is_nan(kind, bits) => {
                        Some(Constant::Float(bits))
                    }
                    _ => None,
                }
            }),
            |_, constant| constant,
        ),
    ]
}

/// One cast from the innermost operand to the root's type.
fn recast(cast: Opcode) -> impl Fn(&mut Builder, (OpPtr, Value)) -> Value {
    move |b, (root, x)| b.cast(cast, x, root.result_type(b.ctx))
}

/// zext(trunc(x))  =>  x, where the flag says that no bit was lost.
fn restore(name: &'static str, extension: Opcode, flag: Flags) -> Rule<'static> {
    let both = opcode(&[extension]).unary(flagged(flag, trunc(any()))).with_value();
    rule(
        name,
        both.when("the types differ", |ctx, (it, x)| it.get_type(ctx) == x.get_type(ctx)),
        |_, (_, x)| x,
    )
}

fn is_nan(kind: FloatKind, bits: u128) -> bool {
    let magnitude = bits & !(1 << (kind.bits() - 1));
    matches!(Constant::float(kind, f64::INFINITY), Constant::Float(infinity) if magnitude > infinity)
}
