//! `convert_T`, with saturation and rounding.

use spirv::{Decoration, FPRoundingMode};
use wavefold_dialects::prelude::*;
use wavefold_spirv_dialect::{BuildSpirv, Core, Instruction, scalar_bits};

use super::{
    candidate::{Build, Candidate},
    mangling::Class::{Float, Signed, Unsigned},
};

/// Splits a suffix such as `_rtz` off a name.
pub(super) fn split_rounding(name: &str) -> (&str, Option<FPRoundingMode>) {
    match name.rsplit_once('_') {
        Some((rest, "rte")) => (rest, Some(FPRoundingMode::RTE)),
        Some((rest, "rtz")) => (rest, Some(FPRoundingMode::RTZ)),
        Some((rest, "rtp")) => (rest, Some(FPRoundingMode::RTP)),
        Some((rest, "rtn")) => (rest, Some(FPRoundingMode::RTN)),
        _ => (name, None),
    }
}

pub(super) fn lowering(call: &Candidate) -> Option<Build> {
    let (name, rounding) = split_rounding(call.builtin.name.strip_prefix("convert_")?);
    let (name, saturates) = name.strip_suffix("_sat").map_or((name, false), |name| (name, true));
    let from = call.builtin.class()?;
    let to = match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "char" | "short" | "int" | "long" => Signed,
        "uchar" | "ushort" | "uint" | "ulong" => Unsigned,
        "half" | "float" | "double" => Float,
        _ => return None,
    };
    let signature: String =
        [to, from].map(|it| if it == Float { 'f' } else { 'i' }).iter().collect();
    call.lower(&[&signature], move |b, site| {
        let (value, ty) = (site.arguments[0], site.ty);
        let narrows = scalar_bits(b.ctx, ty) < scalar_bits(b.ctx, value.get_type(b.ctx));
        let convert = match (from, to) {
            (Signed, Unsigned) if saturates => {
                return Some(b.emit(Core::SatConvertSToU, ty, [value]));
            }
            (Unsigned, Signed) if saturates => {
                return Some(b.emit(Core::SatConvertUToS, ty, [value]));
            }
            (Signed, Signed) if saturates && narrows => Core::SConvert,
            (Unsigned, Unsigned) if saturates && narrows => Core::UConvert,
            (Signed, Signed | Unsigned) => return Some(b.resize_signed(value, ty)),
            (Unsigned, Signed | Unsigned) => return Some(b.resize(value, ty)),
            (Float, Float) if b.type_of(value) == ty => return Some(value),
            (Float, Float) => Core::FConvert,
            (Float, Signed) => Core::ConvertFToS,
            (Float, Unsigned) => Core::ConvertFToU,
            (Signed, Float) => Core::ConvertSToF,
            (Unsigned, Float) => Core::ConvertUToF,
        };
        let result = b.emit(convert, ty, [value]);
        if saturates && to != Float {
            Instruction::decorate(b.ctx, result, Decoration::SaturatedConversion, None);
        }
        if let Some(mode) = rounding.filter(|_| from == Float || to == Float) {
            Instruction::decorate(b.ctx, result, Decoration::FPRoundingMode, Some(mode as u32));
        }
        Some(result)
    })
}
