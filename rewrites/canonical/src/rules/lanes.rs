//! `gpu` ops, and the calls of intrinsics that stand for them.

use std::any::TypeId;

use wavefold_analysis::Uniformity;
use wavefold_dialects::{Builder, Form, OpcodeSet, gpu::Id, prelude::*};
use wavefold_pass::Facts;
use wavefold_rewrite::{AnyOp, Match, Pattern, Rule, require, rule};

use crate::matchers::*;

/// An op with one of these opcodes, or a call that raises to one. It binds the form.
fn form<'a>(opcodes: &[Opcode]) -> Matcher<'a, Form> {
    let wanted = OpcodeSet::of(opcodes);
    let op_types = wanted.union(OpcodeSet::of(&[Opcode::Call])).op_types();
    op_among(op_types, format!("`{}`", opcodes[0].keyword()), move |ctx, op| {
        Some(op.form(ctx)).filter(|form| wanted.contains(form.opcode()) && is_plain(ctx, op))
    })
}

/// A bundle ties a call to more than its form says.
fn is_plain(ctx: &Context, op: OpPtr) -> bool {
    op.meaning(ctx).only_computes()
}

pub(super) fn rules() -> Vec<Rule<'static>> {
    vec![rule("ballot-of-false", form(&[Opcode::Ballot]).unary(exactly(0)), |_, ()| 0)]
}

/// A work-item's id along a side of length 1  =>  0, and the wave's size  =>  that of the chip.
pub(super) fn fixed_id(facts: &Facts) -> Rule<'static> {
    let sides = facts.group_size.unwrap_or([facts.max_group_size; 3]);
    let lanes = (!facts.target.is_generic() && !facts.spirv).then(|| facts.target.wave_size());
    let value = move |_: &Context, form| match form {
        Form::Id(Id::WorkItemX) if sides[0] == 1 => Some(0),
        Form::Id(Id::WorkItemY) if sides[1] == 1 => Some(0),
        Form::Id(Id::WorkItemZ) if sides[2] == 1 => Some(0),
        Form::Id(Id::WaveSize) => lanes.map(i128::from),
        _ => None,
    };
    rule("fixed-id", form(&[Opcode::Id]).then("no fact fixes it", value), |_, value| value)
}

/// A lane read, shuffle or vote of a value that is the same in all lanes  =>  that value.
pub(crate) struct ReadUniform<'a>(pub &'a Uniformity);

impl ReadUniform<'_> {
    const READS: OpcodeSet =
        OpcodeSet::of(&[Opcode::ReadLane, Opcode::ReadFirstLane, Opcode::Shuffle, Opcode::Vote]);
    pub const ROOTS: OpcodeSet = Self::READS.union(OpcodeSet::of(&[Opcode::Call]));

    pub fn is_read(ctx: &Context, op: OpPtr) -> bool {
        Self::READS.contains(op.form(ctx).opcode()) && is_plain(ctx, op)
    }
}

impl Pattern for ReadUniform<'_> {
    const NAME: &'static str = "read-uniform-value";
    type Root = AnyOp;
    type Plan = ();

    fn op_types(&self) -> Vec<TypeId> {
        Self::ROOTS.op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<()> {
        require!(Self::is_read(ctx, op));
        let value = op.operand(ctx, 0);
        require!(self.0.is_uniform_at(ctx, value, op), "the value may differ between lanes");
        let is_undef = matches!(Constant::of(ctx, value), Some(Constant::Undef));
        require!(!is_undef, "`undef` may differ between lanes");
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (): ()) {
        b.replace(op, op.operand(b.ctx, 0));
    }
}
