//! Intrinsics that have no instruction, or none for their type.

use spirv::BuiltIn;
use wavefold_dialects::{gpu::Combiner, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern};
use wavefold_spirv_dialect::{BuildSpirv, Platform, odd_width, options::BIT_INSTRUCTIONS};

use super::{floats, integers};
use crate::{
    benefit::EXPAND,
    intrinsic::{Recipe, stem},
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
        integers::always(&stem)
            .or_else(|| integers::without_instruction(&stem).filter(|_| needs_help))
            .or_else(|| floats::recipe(&stem))
            .or_else(|| reduction(stem.strip_prefix("vector.reduce.")?))
            .or_else(|| lane_count(stem.strip_prefix("amdgcn.mbcnt.")?))
            .ok_or_else(Miss::unrelated)
    }

    fn rewrite(&self, b: &mut Builder, call: Call, build: Recipe) {
        let result = build(b, call.op.result_type(b.ctx), &call.arguments(b.ctx));
        b.finish(call.op, Some(result));
    }
}

fn reduction(name: &str) -> Option<Recipe> {
    Some(match name {
        "add" => |b, _, x| fold(b, Combiner::Add, x),
        "mul" => |b, _, x| fold(b, Combiner::Mul, x),
        "and" => |b, _, x| fold(b, Combiner::And, x),
        "or" => |b, _, x| fold(b, Combiner::Or, x),
        "xor" => |b, _, x| fold(b, Combiner::Xor, x),
        "smin" => |b, _, x| fold(b, Combiner::SMin, x),
        "smax" => |b, _, x| fold(b, Combiner::SMax, x),
        "umin" => |b, _, x| fold(b, Combiner::UMin, x),
        "umax" => |b, _, x| fold(b, Combiner::UMax, x),
        "fadd" => |b, _, x| fold(b, Combiner::FAdd, x),
        "fmul" => |b, _, x| fold(b, Combiner::FMul, x),
        "fmin" => |b, _, x| fold(b, Combiner::FMin, x),
        "fmax" => |b, _, x| fold(b, Combiner::FMax, x),
        "fminimum" => |b, _, x| fold(b, Combiner::FMinimum, x),
        "fmaximum" => |b, _, x| fold(b, Combiner::FMaximum, x),
        _ => return None,
    })
}

/// Combines every element of every argument, from left to right.
fn fold(b: &mut Builder, combiner: Combiner, arguments: &[Value]) -> Value {
    let elements: Vec<_> = arguments.iter().flat_map(|argument| b.elements(*argument)).collect();
    let total = elements.into_iter().reduce(|total, next| b.combine(combiner, total, next));
    total.expect("a vector has elements")
}

fn lane_count(half: &str) -> Option<Recipe> {
    Some(match half {
        "lo" => |b, ty, x| count_lower_lanes(b, ty, x, 0),
        "hi" => |b, ty, x| count_lower_lanes(b, ty, x, 1),
        _ => return None,
    })
}

/// Adds the number of lanes below this one that are set in one word of a mask.
fn count_lower_lanes(b: &mut Builder, ty: TypeHandle, x: &[Value], word: u32) -> Value {
    let lower = b.built_in(BuiltIn::SubgroupLtMask, ty::vector(b.ctx, ty, 4));
    let lower = b.extract_element(lower, word);
    let counted = b.and(x[0], lower);
    let count = b.overloaded("llvm.ctpop", ty, &[counted]);
    b.add(count, x[1])
}
