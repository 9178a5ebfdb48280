//! Intrinsics that are one instruction, most of them of `OpenCL.std`.

use pliron::builtin::attributes::UnitAttr;
use pliron_spirv::{
    attrs::FPRoundingModeAttr,
    ext::cl,
    ops,
    spirv::{Decoration, FPRoundingMode, MemoryAccess},
};
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Miss, Pattern};

use super::memory::new_slot;
use crate::{
    build::{BuildSpirv, Kind, kind, scalar_bits},
    intrinsic::{check_signature, metadata_string, stem},
    legalize::check_native,
};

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

fn look_up(stem: &str) -> Option<(Kind, &'static str, Shape)> {
    use Shape::*;
    let unary = |kind| (kind, "Ff", Same);
    let binary = |kind| (kind, "FfF", Same);
    let integers = |kind| (kind, "IiI", Same);
    Some(match stem.strip_prefix(CONSTRAINED).unwrap_or(stem) {
        "fmuladd" | "fma" => (kind::<cl::FmaOp>(), "FfFF", Same),
        "acos" => unary(kind::<cl::AcosOp>()),
        "asin" => unary(kind::<cl::AsinOp>()),
        "atan" => unary(kind::<cl::AtanOp>()),
        "ceil" => unary(kind::<cl::CeilOp>()),
        "cos" => unary(kind::<cl::CosOp>()),
        "cosh" => unary(kind::<cl::CoshOp>()),
        "exp" => unary(kind::<cl::ExpOp>()),
        "exp2" => unary(kind::<cl::Exp2Op>()),
        "exp10" => unary(kind::<cl::Exp10Op>()),
        "fabs" => unary(kind::<cl::FabsOp>()),
        "floor" => unary(kind::<cl::FloorOp>()),
        "log" => unary(kind::<cl::LogOp>()),
        "log2" => unary(kind::<cl::Log2Op>()),
        "log10" => unary(kind::<cl::Log10Op>()),
        "rint" | "nearbyint" | "roundeven" => unary(kind::<cl::RintOp>()),
        "round" => unary(kind::<cl::RoundOp>()),
        "sin" => unary(kind::<cl::SinOp>()),
        "sinh" => unary(kind::<cl::SinhOp>()),
        "sqrt" => unary(kind::<cl::SqrtOp>()),
        "tan" => unary(kind::<cl::TanOp>()),
        "tanh" => unary(kind::<cl::TanhOp>()),
        "trunc" => unary(kind::<cl::TruncOp>()),
        "atan2" => binary(kind::<cl::Atan2Op>()),
        "copysign" => binary(kind::<cl::CopysignOp>()),
        "maxnum" => binary(kind::<cl::FmaxOp>()),
        "minnum" => binary(kind::<cl::FminOp>()),
        "pow" => binary(kind::<cl::PowOp>()),
        "powi" => (kind::<cl::PownOp>(), "Ffi", WithExponent),
        "ldexp" => (kind::<cl::LdexpOp>(), "Ffi", WithExponent),
        "frexp" => (kind::<cl::FrexpOp>(), "ef", TwoResults),
        "modf" => (kind::<cl::ModfOp>(), "df", TwoResults),
        "sincos" => (kind::<cl::SincosOp>(), "df", TwoResults),
        "fadd" => binary(kind::<ops::FAddOp>()),
        "fsub" => binary(kind::<ops::FSubOp>()),
        "fmul" => binary(kind::<ops::FMulOp>()),
        "fdiv" => binary(kind::<ops::FDivOp>()),
        "frem" => binary(kind::<ops::FRemOp>()),
        "fpext" | "fptrunc" => (kind::<ops::FConvertOp>(), "ff", Same),
        "sitofp" => (kind::<ops::ConvertSToFOp>(), "fi", Same),
        "uitofp" => (kind::<ops::ConvertUToFOp>(), "fi", Same),
        "fptosi" => (kind::<ops::ConvertFToSOp>(), "if", Same),
        "fptoui" => (kind::<ops::ConvertFToUOp>(), "if", Same),
        "fptosi.sat" => (kind::<ops::ConvertFToSOp>(), "if", Saturated),
        "fptoui.sat" => (kind::<ops::ConvertFToUOp>(), "if", Saturated),
        "smax" => integers(kind::<cl::SMaxOp>()),
        "smin" => integers(kind::<cl::SMinOp>()),
        "umax" => integers(kind::<cl::UMaxOp>()),
        "umin" => integers(kind::<cl::UMinOp>()),
        "sadd.sat" => integers(kind::<cl::SAddSatOp>()),
        "uadd.sat" => integers(kind::<cl::UAddSatOp>()),
        "ssub.sat" => integers(kind::<cl::SSubSatOp>()),
        "usub.sat" => integers(kind::<cl::USubSatOp>()),
        "abs" => (kind::<cl::SAbsOp>(), "Iii", WithFlag),
        "ctlz" => (kind::<cl::ClzOp>(), "Iii", WithFlag),
        "cttz" => (kind::<cl::CtzOp>(), "Iii", WithFlag),
        "ctpop" => (kind::<ops::BitCountOp>(), "Ii", Same),
        "bitreverse" => (kind::<ops::BitReverseOp>(), "Ii", Same),
        _ => return None,
    })
}

/// Whether the intrinsic gives each element of its one result from the same element of its arguments.
pub(crate) fn is_math_intrinsic(stem: &str) -> bool {
    look_up(stem).is_some_and(|(.., shape)| shape != Shape::TwoResults)
}

pub(super) struct MathIntrinsic;

pub(super) struct MathPlan {
    kind: Kind,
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
        let (kind, signature, shape) = look_up(&stem(ctx, call)?).ok_or_else(Miss::unrelated)?;
        check_signature(ctx, call, signature)?;
        check_native(ctx, call.op)?;
        Ok(MathPlan { kind, shape, rounding: rounding(ctx, call) })
    }

    fn explain(&self, ctx: &Context, call: Call, plan: &MathPlan) -> Option<Miss> {
        let is_conversion = call.op.result_type(ctx) != call.op.operand(ctx, 0).get_type(ctx);
        let text = "OpenCL promises to honour a rounding mode only on conversions";
        (plan.rounding.is_some() && !is_conversion).then(|| text.into())
    }

    fn rewrite(&self, b: &mut Builder, call: Call, MathPlan { kind, shape, rounding }: MathPlan) {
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
                let slot = new_slot(b, second);
                let returned = b.emit_kind(kind, first, &[arguments[0], slot]);
                let load =
                    |ctx: &mut _| ops::LoadOp::new(ctx, second, slot, MemoryAccess::NONE, None);
                let written = b.make_value(load);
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
        let result = b.emit_kind(kind, ty, &arguments);
        if shape == Shape::Saturated {
            b.decorate(result, Decoration::SaturatedConversion, UnitAttr::new());
        }
        if let Some(mode) = rounding {
            b.decorate(result, Decoration::FPRoundingMode, FPRoundingModeAttr(mode));
        }
        b.finish(call.op, Some(result));
    }
}
