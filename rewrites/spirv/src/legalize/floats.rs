//! Expansions of float intrinsics.

use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Pattern, require};
use wavefold_spirv_dialect::{BuildSpirv, scalar_bits};

use crate::{
    benefit::EXPAND,
    intrinsic::{Recipe, check_signature, metadata_string},
};

pub(super) fn recipe(stem: &str) -> Option<Recipe> {
    Some(match stem {
        "minimum" => |b, _, x| propagating_nan(b, x, "llvm.minnum", Opcode::Or),
        "maximum" => |b, _, x| propagating_nan(b, x, "llvm.maxnum", Opcode::And),
        "minimumnum" => |b, _, x| ordering_zeros(b, x, "llvm.minnum", Opcode::Or),
        "maximumnum" => |b, _, x| ordering_zeros(b, x, "llvm.maxnum", Opcode::And),
        "lround" | "llround" => |b, ty, x| to_integer(b, ty, x, "llvm.round"),
        "lrint" | "llrint" => |b, ty, x| to_integer(b, ty, x, "llvm.rint"),
        "is.fpclass" => is_class,
        "canonicalize" => |b, ty, x| {
            let one = b.float(ty, 1.0);
            b.binary(Opcode::FMul, x[0], one)
        },
        _ => return None,
    })
}

fn raw_bits(b: &mut Builder, value: Value) -> Value {
    let ty = b.type_of(value);
    let integers = b.ints_like(ty, scalar_bits(b.ctx, ty));
    b.bitcast(value, integers)
}

/// OpenCL's `fmin` and `fmax` may take either zero. Equal floats differ at most in their sign bits.
fn ordering_zeros(b: &mut Builder, x: &[Value], stem: &str, merge_signs: Opcode) -> Value {
    let (ty, left, right) = (b.type_of(x[0]), raw_bits(b, x[0]), raw_bits(b, x[1]));
    let merged = b.binary(merge_signs, left, right);
    let (merged, chosen) = (b.bitcast(merged, ty), b.overloaded(stem, ty, x));
    let are_equal = b.fcmp(FCmp::OEQ, x[0], x[1]);
    b.select(are_equal, merged, chosen)
}

fn propagating_nan(b: &mut Builder, x: &[Value], stem: &str, merge_signs: Opcode) -> Value {
    let (ty, number) = (b.type_of(x[0]), ordering_zeros(b, x, stem, merge_signs));
    let (has_nan, nan) = (b.fcmp(FCmp::UNO, x[0], x[1]), b.float(ty, f64::NAN));
    b.select(has_nan, nan, number)
}

fn to_integer(b: &mut Builder, ty: TypeHandle, x: &[Value], rounding: &str) -> Value {
    let float = b.type_of(x[0]);
    let whole = b.overloaded(rounding, float, x);
    b.cast(Opcode::FPToSI, whole, ty)
}

/// Each class of floats is a range of their bits, or for NaNs one range for each sign.
fn is_class(b: &mut Builder, ty: TypeHandle, x: &[Value]) -> Value {
    let bits = scalar_bits(b.ctx, x[0].get_type(b.ctx));
    let fraction_bits = match bits {
        16 => 10,
        32 => 23,
        _ => 52,
    };
    let (sign, normal): (i128, i128) = (1 << (bits - 1), 1 << fraction_bits);
    let (infinity, quiet) = (sign - normal, sign - normal / 2);
    // The bits of the mask for the positive class and for the negative one, then the magnitudes.
    let classes = [
        ([0, 0], infinity + 1..quiet),
        ([1, 1], quiet..sign),
        ([9, 2], infinity..infinity + 1),
        ([8, 3], normal..infinity),
        ([7, 4], 1..normal),
        ([6, 5], 0..1),
    ];
    let (raw, mask) = (raw_bits(b, x[0]), x[1].as_uint(b.ctx).unwrap_or_default());
    let mut found = b.int(ty, 0);
    for (places, range) in classes {
        for (_, sign) in places.into_iter().zip([0, sign]).filter(|(bit, _)| mask >> bit & 1 == 1) {
            let place = b.binary_const(Opcode::Sub, raw, sign + range.start);
            let is_inside = b.icmp_const(ICmp::ULT, place, range.end - range.start);
            found = b.or(found, is_inside);
        }
    }
    found
}

/// OpenCL has no float exceptions, so a constrained comparison is a plain one.
pub(super) struct RelaxComparison;

impl Pattern for RelaxComparison {
    const NAME: &'static str = "relax-comparison";
    type Root = Call;
    type Plan = FCmp;

    fn benefit(&self) -> u32 {
        EXPAND
    }

    fn check(&self, ctx: &Context, call: Call) -> Match<FCmp> {
        use FCmp::*;
        let stems = ["llvm.experimental.constrained.fcmp", "llvm.experimental.constrained.fcmps"];
        require!(stems.iter().any(|stem| call.is_intrinsic(ctx, stem)));
        check_signature(ctx, call, "bfF")?;
        let name = call.arguments(ctx).get(2).and_then(|it| metadata_string(ctx, *it));
        let name = name.unwrap_or_default().to_uppercase();
        let all = [OEQ, OGT, OGE, OLT, OLE, ONE, ORD, UEQ, UGT, UGE, ULT, ULE, UNE, UNO];
        let named = all.into_iter().find(|predicate| format!("{predicate:?}") == name);
        Ok(named.ok_or("its third argument is no predicate")?)
    }

    fn rewrite(&self, b: &mut Builder, call: Call, predicate: FCmp) {
        let arguments = call.arguments(b.ctx);
        let result = b.fcmp(predicate, arguments[0], arguments[1]);
        b.finish(call.op, Some(result));
    }
}
