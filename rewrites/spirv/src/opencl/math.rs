//! Math, integer, common, geometric and relational functions.

use wavefold_dialects::prelude::*;
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{BuildSpirv, Core, extended_instruction};

use super::{
    candidate::{Build, Candidate},
    mangling::Class,
};

/// The number of parameters of a function that is an instruction of `OpenCL.std`.
fn arity(name: &str) -> usize {
    const TWO: &str = "abs_diff add_sat atan2 atan2pi copysign cross distance fast_distance fdim \
        fmax fmax_common fmin fmin_common fmod fract frexp hadd half_divide half_powr hypot ldexp \
        lgamma_r max maxmag min minmag modf mul24 mul_hi native_divide native_powr nextafter pow \
        pown powr remainder rhadd rootn rotate shuffle sincos step sub_sat upsample";
    const THREE: &str = "bitselect clamp fclamp fma mad mad24 mad_hi mad_sat mix remquo select \
        shuffle2 smoothstep";
    [TWO, THREE]
        .iter()
        .position(|names| names.split(' ').any(|it| it == name))
        .map_or(1, |it| it + 2)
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
        "isnan" => classify(call, Core::IsNan),
        "isinf" => classify(call, Core::IsInf),
        "isfinite" => classify(call, Core::IsFinite),
        "isnormal" => classify(call, Core::IsNormal),
        "signbit" => classify(call, Core::SignBitSet),
        "any" => test_signs(call, Core::Any),
        "all" => test_signs(call, Core::All),
        "dot" => call.lower(&["sfF"], |b, site| {
            let is_scalar = b.type_of(site.arguments[0]) == site.ty;
            let dot = if is_scalar { Core::FMul } else { Core::Dot };
            Some(b.emit(dot, site.ty, &site.arguments))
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
    let code = extended_instruction(instruction).filter(|_| is_builtin)?;
    let writes_integers = matches!(name, "frexp" | "remquo" | "lgamma_r");
    call.lower(&[&"_".repeat(1 + arity(name))], move |b, site| {
        let written = if writes_integers { b.ints_like(site.ty, 32) } else { site.ty };
        let operand = |argument: &Value| match argument.type_kind(b.ctx) {
            TypeKind::Pointer(_) => site.platform.view(b, *argument, written),
            _ => b.broadcast(*argument, site.ty),
        };
        let operands: Vec<_> = site.arguments.iter().map(operand).collect();
        Some(b.emit(code, site.ty, &operands))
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

fn classify(call: &Candidate, test: Core) -> Option<Build> {
    call.lower(&["if"], move |b, site| {
        let booleans = b.ints_like(site.ty, 1);
        let flags = b.emit(test, booleans, &site.arguments);
        truth(b, flags, site.ty)
    })
}

fn test_signs(call: &Candidate, merge: Core) -> Option<Build> {
    call.lower(&["ii"], move |b, site| {
        let (signs, boolean) = (b.icmp_const(ICmp::SLT, site.arguments[0], 0), b.int_type(1));
        let flag =
            if b.type_of(signs) == boolean { signs } else { b.emit(merge, boolean, [signs]) };
        truth(b, flag, site.ty)
    })
}
