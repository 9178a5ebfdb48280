//! Members of vectors and aggregates, and addresses.

use pliron_llvm::ops::GepIndex;
use wavefold_dialects::{Gep, prelude::*};
use wavefold_rewrite::{Rule, rule};

use crate::matchers::*;

/// A search passes this many insertions at most, so that many searches of a long chain stay cheap.
const INSERTIONS: usize = 64;
const NOT_FOUND: &str = "no insertion before it is known to set that member";

pub(super) fn rules() -> Vec<Rule<'static>> {
    vec![
        // extractvalue(insertvalue(a, x, i), i)  =>  x
        rule(
            "extract-inserted-value",
            opcode(&[Opcode::ExtractValue]).then(NOT_FOUND, inserted_value),
            |_, x| x,
        ),
        // extractelement(insertelement(v, x, i), i)  =>  x
        rule(
            "extract-inserted-element",
            opcode(&[Opcode::ExtractElement]).then(NOT_FOUND, inserted_element),
            |_, x| x,
        ),
        // getelementptr(p, 0, 0)  =>  p
        rule(
            "zero-offset",
            opcode(&[Opcode::Gep]).then("an index may not be 0", unmoved_base),
            |_, base| base,
        ),
    ]
}

/// The insertions that made an op's first operand, latest first.
fn insertions(ctx: &Context, op: OpPtr, insertion: Opcode) -> impl Iterator<Item = OpPtr> {
    let before = move |op: &OpPtr| op.operand(ctx, 0).defined_by(ctx, insertion);
    std::iter::successors(before(&op), before).take(INSERTIONS)
}

fn inserted_value(ctx: &Context, extraction: OpPtr) -> Option<Value> {
    let path = extraction.value_indices(ctx);
    let overlaps = |op: &OpPtr| op.value_indices(ctx).iter().zip(&path).all(|(a, b)| a == b);
    let latest = insertions(ctx, extraction, Opcode::InsertValue).find(overlaps)?;
    (latest.value_indices(ctx) == path).then(|| latest.operand(ctx, 1))
}

fn inserted_element(ctx: &Context, extraction: OpPtr) -> Option<Value> {
    let index = extraction.operand(ctx, 1).as_uint(ctx)?;
    let index_of = |op: OpPtr| op.operand(ctx, 2).as_uint(ctx);
    let mut earlier = insertions(ctx, extraction, Opcode::InsertElement);
    let latest = earlier.find(|op| index_of(*op).is_none_or(|other| other == index))?;
    index_of(latest).map(|_| latest.operand(ctx, 1))
}

fn unmoved_base(ctx: &Context, gep: OpPtr) -> Option<Value> {
    let is_zero = |value: Value| value.as_uint(ctx) == Some(0);
    let is_still = gep.deref(ctx).operands().skip(1).all(is_zero)
        && Gep(gep).indices(ctx).iter().all(|index| !matches!(index, GepIndex::Constant(1..)));
    Some(gep.operand(ctx, 0)).filter(|base| is_still && base.get_type(ctx) == gep.result_type(ctx))
}
