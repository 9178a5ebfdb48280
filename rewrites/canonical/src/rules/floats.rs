//! The few identities that hold of every float, signed zeros and infinities included.

use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Rule, rule};

use crate::matchers::*;

pub(super) fn rules() -> Vec<Rule<'static>> {
    vec![rule("negate-twice", fneg(fneg(any())), |_, x| x)]
}

/// Where denormals are flushed, these operations do that. LLVM does not promise to quiet a NaN.
pub(super) fn ieee_rules() -> Vec<Rule<'static>> {
    vec![
        // x * 1.0  =>  x
        rule(
            "float-one",
            opcode(&[Opcode::FMul, Opcode::FDiv]).binary(any(), float(1.0)),
            |_, (x, ())| x,
        ),
        // x + -0.0  =>  x. Adding +0.0 would change -0.0, unless a flag says that this does not matter.
        rule("add-negative-zero", fadd(any(), float(-0.0)), |_, (x, ())| x),
        rule("add-any-zero", flagged(Flags::NSZ, fadd(any(), float(0.0))), |_, (x, ())| x),
        rule("subtract-zero", fsub(any(), float(0.0)), |_, (x, ())| x),
    ]
}
