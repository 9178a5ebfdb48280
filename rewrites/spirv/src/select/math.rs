//! Intrinsics that are one instruction, most of them of `OpenCL.std`.

use spirv::{Decoration, FPRoundingMode};
use wavefold_dialects::{Intrinsic, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern};
use wavefold_spirv_dialect::{
    BuildSpirv, Code, Core, Instruction, OpenCl, extended_instruction, scalar_bits,
};

use crate::intrinsic::{check_native, check_signature, metadata_string, stem};

const CONSTRAINED: &str = "experimental.constrained.";

/// How an intrinsic's arguments and result differ from its instruction's.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Same,
    /// The last argument is a flag that only adds poison.
    WithFlag,
    /// The last argument is an exponent, which the instruction takes as an `i32` for each element.
    WithExponent,
    /// The instruction writes the second of two results through a pointer.
    TwoResults,
    Saturated,
}

fn look_up(stem: &str) -> Option<(Code, Shape)> {
    use Shape::*;
    let (code, shape) = match stem {
        "fptosi.sat" => return Some((Core::ConvertFToS.into(), Saturated)),
        "fptoui.sat" => return Some((Core::ConvertFToU.into(), Saturated)),
        "ctpop" => return Some((Core::BitCount.into(), Same)),
        "bitreverse" => return Some((Core::BitReverse.into(), Same)),
        "acos" | "asin" | "atan" | "atan2" | "ceil" | "copysign" | "cos" | "cosh" | "exp"
        | "exp2" | "exp10" | "fabs" | "floor" | "fma" | "log" | "log2" | "log10" | "pow"
        | "rint" | "round" | "sin" | "sinh" | "sqrt" | "tan" | "tanh" | "trunc" => {
            (extended_instruction(stem)?, Same)
        }
        "fmuladd" => (OpenCl::fma, Same),
        "nearbyint" | "roundeven" => (OpenCl::rint, Same),
        "maxnum" => (OpenCl::fmax, Same),
        "minnum" => (OpenCl::fmin, Same),
        "powi" => (OpenCl::pown, WithExponent),
        "ldexp" => (OpenCl::ldexp, WithExponent),
        "frexp" | "modf" | "sincos" => (extended_instruction(stem)?, TwoResults),
        "smax" | "smin" | "umax" | "umin" | "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" => {
            let (sign, operation) = stem.split_at(1);
            (extended_instruction(&format!("{sign}_{}", operation.replace('.', "_")))?, Same)
        }
        "abs" => (OpenCl::s_abs, WithFlag),
        "ctlz" => (OpenCl::clz, WithFlag),
        "cttz" => (OpenCl::ctz, WithFlag),
        _ => return None,
    };
    Some((code.into(), shape))
}

/// The constrained intrinsics that are instructions of LLVM otherwise, with their signatures.
fn constrained_instruction(name: &str) -> Option<(Core, &'static str)> {
    Some(match name {
        "fadd" => (Core::FAdd, "FfF"),
        "fsub" => (Core::FSub, "FfF"),
        "fmul" => (Core::FMul, "FfF"),
        "fdiv" => (Core::FDiv, "FfF"),
        "frem" => (Core::FRem, "FfF"),
        "fpext" | "fptrunc" => (Core::FConvert, "ff"),
        "sitofp" => (Core::ConvertSToF, "fi"),
        "uitofp" => (Core::ConvertUToF, "fi"),
        "fptosi" => (Core::ConvertFToS, "if"),
        "fptoui" => (Core::ConvertFToU, "if"),
        _ => return None,
    })
}

/// The instruction for a call. The verifier does not check the types of a constrained one.
fn instruction(ctx: &Context, call: Call) -> Match<(Code, Shape)> {
    let stem = stem(ctx, call)?;
    let Some(name) = stem.strip_prefix(CONSTRAINED) else {
        return look_up(&stem).ok_or_else(Miss::unrelated);
    };
    if let Some((code, signature)) = constrained_instruction(name) {
        return check_signature(ctx, call, signature).map(|()| (code.into(), Shape::Same));
    }
    let types: Vec<_> = values(ctx, call).iter().map(|value| value.get_type(ctx)).collect();
    let fits = Intrinsic::named(name).name_for(ctx, call.op.result_type(ctx), &types).is_some();
    look_up(name).filter(|_| fits).ok_or_else(Miss::unrelated)
}

fn values(ctx: &Context, call: Call) -> Vec<Value> {
    let mut arguments = call.arguments(ctx);
    arguments.retain(|argument| argument.type_kind(ctx) != TypeKind::Metadata);
    arguments
}

/// Whether the intrinsic gives each element of its one result from the same element of its arguments.
pub(crate) fn is_math_intrinsic(ctx: &Context, call: Call) -> bool {
    instruction(ctx, call).is_ok_and(|(_, shape)| shape != Shape::TwoResults)
}

pub(super) struct MathIntrinsic;

pub(super) struct MathPlan {
    code: Code,
    shape: Shape,
    rounding: Option<FPRoundingMode>,
}

/// The directed rounding that a constrained intrinsic asks for.
fn rounding(ctx: &Context, call: Call) -> Option<FPRoundingMode> {
    call.arguments(ctx).into_iter().find_map(|argument| match &*metadata_string(ctx, argument)? {
        "round.towardzero" => Some(FPRoundingMode::RTZ),
        "round.upward" => Some(FPRoundingMode::RTP),
        "round.downward" => Some(FPRoundingMode::RTN),
        _ => None,
    })
}

/// Brings an exponent into the range of an `i32`. It keeps the lowest bit, which gives a power its sign.
fn saturate(b: &mut Builder, exponent: Value) -> Value {
    let ty = b.type_of(exponent);
    if scalar_bits(b.ctx, ty) <= 32 {
        return exponent;
    }
    let (lowest, highest) = (b.int(ty, i32::MIN.into()), b.int(ty, i32::MAX.into()));
    let above = b.overloaded("llvm.smax", ty, &[exponent, lowest]);
    let within = b.overloaded("llvm.smin", ty, &[above, highest]);
    let (even, odd) =
        (b.binary_const(Opcode::And, within, -2), b.binary_const(Opcode::And, exponent, 1));
    b.or(even, odd)
}

impl Pattern for MathIntrinsic {
    const NAME: &'static str = "select-math";
    type Root = Call;
    type Plan = MathPlan;

    fn check(&self, ctx: &Context, call: Call) -> Match<MathPlan> {
        let (code, shape) = instruction(ctx, call)?;
        check_native(ctx, call.op)?;
        Ok(MathPlan { code, shape, rounding: rounding(ctx, call) })
    }

    fn explain(&self, ctx: &Context, call: Call, plan: &MathPlan) -> Option<Miss> {
        let is_conversion = call.op.result_type(ctx) != call.op.operand(ctx, 0).get_type(ctx);
        let text = "OpenCL promises to honour a rounding mode only on conversions";
        (plan.rounding.is_some() && !is_conversion).then(|| text.into())
    }

    fn rewrite(&self, b: &mut Builder, call: Call, MathPlan { code, shape, rounding }: MathPlan) {
        let (ty, mut arguments) = (call.op.result_type(b.ctx), values(b.ctx, call));
        match shape {
            Shape::WithFlag => drop(arguments.pop()),
            Shape::WithExponent => {
                let (exponent, words) = (b.broadcast(arguments[1], ty), b.ints_like(ty, 32));
                let exponent = saturate(b, exponent);
                arguments[1] = b.resize_signed(exponent, words);
            }
            Shape::TwoResults => {
                let [first, second] = [0, 1].map(|index| ty.member(b.ctx, index).expect("a pair"));
                let slot = b.variable(second);
                let returned = b.emit(code, first, [arguments[0], slot]);
                let written = b.emit(Core::Load, second, [slot]);
                let pair = b.construct(ty, &[returned, written]);
                return b.finish(call.op, Some(pair));
            }
            // A NaN must give zero. Intel's runtime can give the largest unsigned number instead.
            Shape::Saturated => {
                let (value, from) = (arguments[0], b.type_of(arguments[0]));
                let (is_nan, zero) = (b.fcmp(FCmp::UNO, value, value), b.float(from, 0.0));
                arguments[0] = b.select(is_nan, zero, value);
            }
            Shape::Same => {}
        }
        let result = b.emit(code, ty, &arguments);
        if shape == Shape::Saturated {
            Instruction::decorate(b.ctx, result, Decoration::SaturatedConversion, None);
        }
        if let Some(mode) = rounding {
            Instruction::decorate(b.ctx, result, Decoration::FPRoundingMode, Some(mode as u32));
        }
        b.finish(call.op, Some(result));
    }
}
