//! The intrinsics for the least and the greatest of two integers.

use wavefold_dialects::{Intrinsic, prelude::*};
use wavefold_rewrite::{Rule, rule};

use super::words::{twice, unsigned, width};
use crate::matchers::*;

pub(super) fn rules() -> Vec<Rule<'static>> {
    vec![
        // umax(c1, c2)  =>  the greater.
        rule(
            "extreme-of-constants",
            extreme().operand(0, int().with_value()).operand(1, int()),
            |b, (((_, (is_signed, is_max)), (x, c1)), c2)| {
                let bits = width(b.ctx, x);
                let is_greater =
                    if is_signed { c1 > c2 } else { unsigned(c1, bits) > unsigned(c2, bits) };
                if is_greater == is_max { c1 } else { c2 }
            },
        ),
        // umax(x, x)  =>  x
        rule("extreme-of-one", twice(extreme().map(|_, (op, _)| op)), |_, x| x),
    ]
}

/// It binds the call, whether it compares with a sign, and whether it takes the greater.
fn extreme() -> Matcher<'static, (OpPtr, (bool, bool))> {
    op_among(Opcode::Call.op_types(), "a minimum or a maximum", |ctx, op| {
        let kind = match Intrinsic::named(&Call::of(ctx, op)?.intrinsic(ctx)?).stem() {
            "smax" => (true, true),
            "smin" => (true, false),
            "umax" => (false, true),
            "umin" => (false, false),
            _ => return None,
        };
        op.meaning(ctx).is_pure().then_some((op, kind))
    })
}
