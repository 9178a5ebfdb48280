//! Math, integer, common, geometric and relational functions.

use std::sync::LazyLock;

use pliron_spirv::{ext::cl, ops};
use rustc_hash::FxHashMap;
use tracel_rspirv::grammar::OpenCLStd100InstructionTable;
use wavefold_dialects::prelude::*;
use wavefold_rewrite::Builder;

use super::{Build, Candidate, mangling::Class};
use crate::build::{BuildSpirv, Kind, kind};

macro_rules! instructions {
    ($($op:ident)+) => {
        /// The instructions of `OpenCL.std` that take only values, each with its number of operands.
        static INSTRUCTIONS: LazyLock<FxHashMap<&str, (Kind, usize)>> = LazyLock::new(|| {
            [$(instruction::<cl::$op>()),+].into_iter().collect()
        });
    };
}

instructions! {
    AcosOp AcoshOp AcospiOp AsinOp AsinhOp AsinpiOp AtanOp Atan2Op AtanhOp AtanpiOp Atan2piOp CbrtOp
    CeilOp CopysignOp CosOp CoshOp CospiOp ErfcOp ErfOp ExpOp Exp2Op Exp10Op Expm1Op FabsOp FdimOp
    FloorOp FmaOp FmaxOp FminOp FmodOp FractOp FrexpOp HypotOp IlogbOp LdexpOp LgammaOp LgammaROp
    LogOp Log2Op Log10Op Log1pOp LogbOp MadOp MaxmagOp MinmagOp ModfOp NanOp NextafterOp PowOp
    PownOp PowrOp RemainderOp RemquoOp RintOp RootnOp RoundOp RsqrtOp SinOp SincosOp SinhOp SinpiOp
    SqrtOp TanOp TanhOp TanpiOp TgammaOp TruncOp HalfCosOp HalfDivideOp HalfExpOp HalfExp2Op
    HalfExp10Op HalfLogOp HalfLog2Op HalfLog10Op HalfPowrOp HalfRecipOp HalfRsqrtOp HalfSinOp
    HalfSqrtOp HalfTanOp NativeCosOp NativeDivideOp NativeExpOp NativeExp2Op NativeExp10Op
    NativeLogOp NativeLog2Op NativeLog10Op NativePowrOp NativeRecipOp NativeRsqrtOp NativeSinOp
    NativeSqrtOp NativeTanOp FclampOp DegreesOp FmaxCommonOp FminCommonOp MixOp RadiansOp StepOp
    SmoothstepOp SignOp CrossOp DistanceOp LengthOp NormalizeOp FastDistanceOp FastLengthOp
    FastNormalizeOp SAbsOp SAbsDiffOp SAddSatOp UAddSatOp SHaddOp UHaddOp SRhaddOp URhaddOp SClampOp
    UClampOp ClzOp CtzOp SMadHiOp UMadSatOp SMadSatOp SMaxOp UMaxOp SMinOp UMinOp SMulHiOp RotateOp
    SSubSatOp USubSatOp UUpsampleOp SUpsampleOp PopcountOp SMad24Op UMad24Op SMul24Op UMul24Op
    ShuffleOp Shuffle2Op BitselectOp SelectOp UAbsOp UAbsDiffOp UMulHiOp UMadHiOp
}

fn instruction<T: Op>() -> (&'static str, (Kind, usize)) {
    let name = T::get_opid_static().name.to_string();
    let mut entries = OpenCLStd100InstructionTable::iter();
    let entry = entries.find(|entry| Some(entry.opname) == name.strip_prefix("CL_"));
    let entry = entry.expect("the dialect is generated from this grammar");
    (entry.opname, (kind::<T>(), entry.operands.len()))
}

pub(super) fn lowering(call: &Candidate) -> Option<Build> {
    match call.builtin.name {
        "isequal" => compare(call, FCmp::OEQ),
        "isnotequal" => compare(call, FCmp::UNE),
        "isgreater" => compare(call, FCmp::OGT),
        "isgreaterequal" => compare(call, FCmp::OGE),
        "isless" => compare(call, FCmp::OLT),
        "islessequal" => compare(call, FCmp::OLE),
        "islessgreater" => compare(call, FCmp::ONE),
        "isordered" => compare(call, FCmp::ORD),
        "isunordered" => compare(call, FCmp::UNO),
        "isnan" => classify(call, kind::<ops::IsNanOp>()),
        "isinf" => classify(call, kind::<ops::IsInfOp>()),
        "isfinite" => classify(call, kind::<ops::IsFiniteOp>()),
        "isnormal" => classify(call, kind::<ops::IsNormalOp>()),
        "signbit" => classify(call, kind::<ops::SignBitSetOp>()),
        "any" => test_signs(call, kind::<ops::AnyOp>()),
        "all" => test_signs(call, kind::<ops::AllOp>()),
        "dot" => call.lower(&["sfF"], |b, site| {
            let is_scalar = b.type_of(site.arguments[0]) == site.ty;
            let dot = if is_scalar { kind::<ops::FMulOp>() } else { kind::<ops::DotOp>() };
            Some(b.emit_kind(dot, site.ty, &site.arguments))
        }),
        _ => extended(call),
    }
}

/// A function that is an instruction of `OpenCL.std`.
fn extended(call: &Candidate) -> Option<Build> {
    let name = call.builtin.name;
    let overload = match (call.builtin.class()?, name) {
        (Class::Signed, _) => format!("s_{name}"),
        (Class::Unsigned, _) => format!("u_{name}"),
        (Class::Float, "min" | "max") => format!("f{name}_common"),
        (Class::Float, "clamp") => "fclamp".into(),
        (Class::Float, _) => name.into(),
    };
    let takes_integers = matches!(name, "clz" | "ctz" | "popcount" | "rotate" | "nan");
    let takes_any = matches!(name, "shuffle" | "shuffle2" | "select" | "bitselect");
    let instruction = if takes_integers || takes_any { name } else { &overload };
    let is_float = call.builtin.class()? == Class::Float;
    let is_builtin = !(takes_integers && is_float) && has_builtin_types(call);
    let (kind, arity) = *INSTRUCTIONS.get(instruction).filter(|_| is_builtin)?;
    let writes_integers = matches!(name, "frexp" | "remquo" | "lgamma_r");
    call.lower(&[&"_".repeat(1 + arity)], move |b, site| {
        let written = if writes_integers { b.ints_like(site.ty, 32) } else { site.ty };
        let operand = |argument: &Value| match argument.type_kind(b.ctx) {
            TypeKind::Pointer(_) => site.platform.view(b, *argument, written),
            _ => b.broadcast(*argument, site.ty),
        };
        let operands: Vec<_> = site.arguments.iter().map(operand).collect();
        Some(b.emit_kind(kind, site.ty, &operands))
    })
}

/// Tells a built-in from a user's overload of its name: its values have one type, or are its scalar.
fn has_builtin_types(call: &Candidate) -> bool {
    let (ctx, name) = (call.ctx, call.builtin.name);
    let arguments = call.call.arguments(ctx).into_iter().map(|argument| argument.get_type(ctx));
    let mut types: Vec<_> = arguments.filter(|ty| ty.address_space(ctx).is_none()).collect();
    let result = call.call.op.result_type(ctx);
    if matches!(name, "ldexp" | "pown" | "rootn" | "select" | "shuffle" | "shuffle2")
        && !types.pop().is_some_and(|last| matches!(last.shape(ctx).0, TypeKind::Int(_)))
    {
        return false;
    }
    let Some(&first) = types.first() else { return false };
    let scalar = first.scalar(ctx);
    let has_own_length =
        ["length", "distance", "shuffle", "shuffle2"].iter().any(|it| name.ends_with(it));
    let length = if has_own_length { first } else { result }.shape(ctx).1;
    let fits =
        |ty: &TypeHandle| ty.scalar(ctx) == scalar && (*ty == scalar || ty.shape(ctx).1 == length);
    types.iter().all(fits)
        && (result.scalar(ctx) == scalar || matches!(name, "ilogb" | "nan" | "upsample"))
}

/// OpenCL's truth is 1 in a scalar and -1 in a vector.
fn truth(b: &mut Builder, flags: Value, ty: TypeHandle) -> Option<Value> {
    let is_vector = ty.shape(b.ctx).1.is_some();
    Some(if is_vector { b.resize_signed(flags, ty) } else { b.resize(flags, ty) })
}

fn compare(call: &Candidate, predicate: FCmp) -> Option<Build> {
    call.lower(&["ifF"], |b, site| {
        let flags = b.fcmp(predicate, site.arguments[0], site.arguments[1]);
        truth(b, flags, site.ty)
    })
}

fn classify(call: &Candidate, test: Kind) -> Option<Build> {
    call.lower(&["if"], move |b, site| {
        let booleans = b.ints_like(site.ty, 1);
        let flags = b.emit_kind(test, booleans, &site.arguments);
        truth(b, flags, site.ty)
    })
}

fn test_signs(call: &Candidate, merge: Kind) -> Option<Build> {
    call.lower(&["ii"], move |b, site| {
        let (signs, boolean) = (b.icmp_const(ICmp::SLT, site.arguments[0], 0), b.int_type(1));
        let flag =
            if b.type_of(signs) == boolean { signs } else { b.emit_kind(merge, boolean, &[signs]) };
        truth(b, flag, site.ty)
    })
}
