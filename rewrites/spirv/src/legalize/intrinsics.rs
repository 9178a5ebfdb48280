//! Intrinsics that have no instruction, or none for their type.

use wavefold_dialects::{gpu::Combiner, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern};
use wavefold_spirv_dialect::{BuildSpirv, Platform, odd_width, options::BIT_INSTRUCTIONS};

use super::{amdgpu, floats, integers};
use crate::{
    benefit::EXPAND,
    intrinsic::{Recipe, check_signature, stem},
};

pub(super) struct ExpandIntrinsic<'a>(pub &'a Platform<'a>);

impl Pattern for ExpandIntrinsic<'_> {
    const NAME: &'static str = "expand-intrinsic";
    type Root = Call;
    type Plan = Recipe;

    fn benefit(&self) -> u32 {
        EXPAND
    }

    fn check(&self, ctx: &Context, call: Call) -> Match<Recipe> {
        let stem = stem(ctx, call)?;
        let is_odd = odd_width(ctx, call.op.result_type(ctx)).is_some();
        let needs_help = is_odd || stem == "bitreverse" && !self.0.options.allows(BIT_INSTRUCTIONS);
        let recipe = integers::always(&stem)
            .or_else(|| integers::without_instruction(&stem).filter(|_| needs_help))
            .or_else(|| floats::recipe(&stem))
            .or_else(|| reduction(stem.strip_prefix("vector.reduce.")?))
            .or_else(|| amdgpu::recipe(stem.strip_prefix("amdgcn.")?))
            .ok_or_else(Miss::unrelated)?;
        check_signature(ctx, call, recipe.0)?;
        Ok(recipe)
    }

    fn rewrite(&self, b: &mut Builder, call: Call, (_, build): Recipe) {
        let result = build(b, call.op.result_type(b.ctx), &call.arguments(b.ctx));
        b.finish(call.op, Some(result));
    }
}

fn reduction(name: &str) -> Option<Recipe> {
    Some(match name {
        "add" => ("si", |b, _, x| fold(b, Combiner::Add, x)),
        "mul" => ("si", |b, _, x| fold(b, Combiner::Mul, x)),
        "and" => ("si", |b, _, x| fold(b, Combiner::And, x)),
        "or" => ("si", |b, _, x| fold(b, Combiner::Or, x)),
        "xor" => ("si", |b, _, x| fold(b, Combiner::Xor, x)),
        "smin" => ("si", |b, _, x| fold(b, Combiner::SMin, x)),
        "smax" => ("si", |b, _, x| fold(b, Combiner::SMax, x)),
        "umin" => ("si", |b, _, x| fold(b, Combiner::UMin, x)),
        "umax" => ("si", |b, _, x| fold(b, Combiner::UMax, x)),
        "fadd" => ("Fff", |b, _, x| fold(b, Combiner::FAdd, x)),
        "fmul" => ("Fff", |b, _, x| fold(b, Combiner::FMul, x)),
        "fmin" => ("sf", |b, _, x| fold(b, Combiner::FMin, x)),
        "fmax" => ("sf", |b, _, x| fold(b, Combiner::FMax, x)),
        "fminimum" => ("sf", |b, _, x| fold(b, Combiner::FMinimum, x)),
        "fmaximum" => ("sf", |b, _, x| fold(b, Combiner::FMaximum, x)),
        _ => return None,
    })
}

/// Combines every element of every argument, from left to right.
fn fold(b: &mut Builder, combiner: Combiner, arguments: &[Value]) -> Value {
    let elements: Vec<_> = arguments.iter().flat_map(|argument| b.elements(*argument)).collect();
    let total = elements.into_iter().reduce(|total, next| b.combine(combiner, total, next));
    total.expect("a vector has elements")
}
