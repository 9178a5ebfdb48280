//! Intrinsics that are one instruction, most of them of `OpenCL.std`.

use spirv::{Decoration, FPRoundingMode};
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Miss, Pattern};
use wavefold_spirv_dialect::{BuildSpirv, Code, Core, Instruction, OpenCl, scalar_bits};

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

fn look_up(stem: &str) -> Option<(Code, &'static str, Shape)> {
    use Shape::*;
    let unary = |code: OpenCl| (code.into(), "Ff", Same);
    let binary = |code: Code| (code, "FfF", Same);
    let integers = |code: OpenCl| (code.into(), "IiI", Same);
    Some(match stem.strip_prefix(CONSTRAINED).unwrap_or(stem) {
        "fmuladd" | "fma" => (OpenCl::fma.into(), "FfFF", Same),
        "acos" => unary(OpenCl::acos),
        "asin" => unary(OpenCl::asin),
        "atan" => unary(OpenCl::atan),
        "ceil" => unary(OpenCl::ceil),
        "cos" => unary(OpenCl::cos),
        "cosh" => unary(OpenCl::cosh),
        "exp" => unary(OpenCl::exp),
        "exp2" => unary(OpenCl::exp2),
        "exp10" => unary(OpenCl::exp10),
        "fabs" => unary(OpenCl::fabs),
        "floor" => unary(OpenCl::floor),
        "log" => unary(OpenCl::log),
        "log2" => unary(OpenCl::log2),
        "log10" => unary(OpenCl::log10),
        "rint" | "nearbyint" | "roundeven" => unary(OpenCl::rint),
        "round" => unary(OpenCl::round),
        "sin" => unary(OpenCl::sin),
        "sinh" => unary(OpenCl::sinh),
        "sqrt" => unary(OpenCl::sqrt),
        "tan" => unary(OpenCl::tan),
        "tanh" => unary(OpenCl::tanh),
        "trunc" => unary(OpenCl::trunc),
        "atan2" => binary(OpenCl::atan2.into()),
        "copysign" => binary(OpenCl::copysign.into()),
        "maxnum" => binary(OpenCl::fmax.into()),
        "minnum" => binary(OpenCl::fmin.into()),
        "pow" => binary(OpenCl::pow.into()),
        "powi" => (OpenCl::pown.into(), "Ffi", WithExponent),
        "ldexp" => (OpenCl::ldexp.into(), "Ffi", WithExponent),
        "frexp" => (OpenCl::frexp.into(), "ef", TwoResults),
        "modf" => (OpenCl::modf.into(), "df", TwoResults),
        "sincos" => (OpenCl::sincos.into(), "df", TwoResults),
        "fadd" => binary(Core::FAdd.into()),
        "fsub" => binary(Core::FSub.into()),
        "fmul" => binary(Core::FMul.into()),
        "fdiv" => binary(Core::FDiv.into()),
        "frem" => binary(Core::FRem.into()),
        "fpext" | "fptrunc" => (Core::FConvert.into(), "ff", Same),
        "sitofp" => (Core::ConvertSToF.into(), "fi", Same),
        "uitofp" => (Core::ConvertUToF.into(), "fi", Same),
        "fptosi" => (Core::ConvertFToS.into(), "if", Same),
        "fptoui" => (Core::ConvertFToU.into(), "if", Same),
        "fptosi.sat" => (Core::ConvertFToS.into(), "if", Saturated),
        "fptoui.sat" => (Core::ConvertFToU.into(), "if", Saturated),
        "smax" => integers(OpenCl::s_max),
        "smin" => integers(OpenCl::s_min),
        "umax" => integers(OpenCl::u_max),
        "umin" => integers(OpenCl::u_min),
        "sadd.sat" => integers(OpenCl::s_add_sat),
        "uadd.sat" => integers(OpenCl::u_add_sat),
        "ssub.sat" => integers(OpenCl::s_sub_sat),
        "usub.sat" => integers(OpenCl::u_sub_sat),
        "abs" => (OpenCl::s_abs.into(), "Iii", WithFlag),
        "ctlz" => (OpenCl::clz.into(), "Iii", WithFlag),
        "cttz" => (OpenCl::ctz.into(), "Iii", WithFlag),
        "ctpop" => (Core::BitCount.into(), "Ii", Same),
        "bitreverse" => (Core::BitReverse.into(), "Ii", Same),
        _ => return None,
    })
}

/// Whether the intrinsic gives each element of its one result from the same element of its arguments.
pub(crate) fn is_math_intrinsic(stem: &str) -> bool {
    look_up(stem).is_some_and(|(.., shape)| shape != Shape::TwoResults)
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
        let (code, signature, shape) = look_up(&stem(ctx, call)?).ok_or_else(Miss::unrelated)?;
        check_signature(ctx, call, signature)?;
        check_native(ctx, call.op)?;
        Ok(MathPlan { code, shape, rounding: rounding(ctx, call) })
    }

    fn explain(&self, ctx: &Context, call: Call, plan: &MathPlan) -> Option<Miss> {
        let is_conversion = call.op.result_type(ctx) != call.op.operand(ctx, 0).get_type(ctx);
        let text = "OpenCL promises to honour a rounding mode only on conversions";
        (plan.rounding.is_some() && !is_conversion).then(|| text.into())
    }

    fn rewrite(&self, b: &mut Builder, call: Call, MathPlan { code, shape, rounding }: MathPlan) {
        let (ty, mut arguments) = (call.op.result_type(b.ctx), call.arguments(b.ctx));
        arguments.retain(|argument| argument.type_kind(b.ctx) != TypeKind::Metadata);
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
