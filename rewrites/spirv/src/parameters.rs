//! The types of parameters, and what a host can pass to a kernel.

use spirv::StorageClass;
use wavefold_dialects::{Convention, Param, Symbol, prelude::*};
use wavefold_rewrite::{Builder, Match, require};
use wavefold_spirv_dialect::{OpaqueType, Platform, cast_route, pointer_to, typed_pointer};

use crate::access::stack_slot;

/// SPIR-V's limit on the members of a struct.
const MOST_FIELDS: u64 = 16_383;

/// The types that a function's parameters have in the output.
pub(crate) fn types(
    ctx: &Context,
    platform: &Platform,
    symbol: &Symbol,
    function: Function,
    is_called: bool,
) -> Match<Vec<TypeHandle>> {
    let (result, types, is_variadic) =
        function.function_type(ctx).function_parts(ctx).expect("a function");
    require!(!is_variadic, "SPIR-V has no variadic functions");
    platform.check_type(ctx, result)?;
    let is_kernel = symbol.convention == Convention::Kernel;
    require!(
        is_kernel || symbol.convention == Convention::Callable,
        "graphics shaders are for Vulkan, which is out of scope"
    );
    let (signature, values) = (function.signature(ctx), function.parameters(ctx));

    let retype = |(index, ty): (usize, TypeHandle)| {
        platform.check_type(ctx, ty)?;
        let TypeKind::Pointer(space) = ty.kind(ctx) else {
            return if is_kernel { for_host(ctx, platform, ty) } else { Ok(ty) };
        };
        let (param, inner) = (signature.param(index), platform.class(space)?);
        let stated = ["byval", "byref", "sret"].iter().find_map(|name| param.type_of(name));
        // A consumer may take a parameter to be aligned for its pointee, as a host's buffer is.
        let align = param.number("align").unwrap_or(1) as u32;
        let used = values.get(index).and_then(|value| platform.used_with(ctx, *value));
        let used = used.filter(|ty| is_kernel || !platform.is_misaligned(ctx, *ty, align));
        let pointee = stated.map(|ty| platform.storage_type(ctx, ty)).or(used);
        let class = if is_kernel { host_class(&param, inner, is_called)? } else { inner };
        cast_route(class, inner)?;
        Ok(pointer_to(ctx, pointee.unwrap_or_else(|| ty::int(ctx, 8)), class))
    };
    types.into_iter().enumerate().map(retype).collect()
}

/// A host passes pointers to global, workgroup and constant memory, and copies of structs.
fn host_class(param: &Param, class: StorageClass, is_called: bool) -> Match<StorageClass> {
    use StorageClass::{CrossWorkgroup, Function, Generic, Input};
    Ok(match class {
        Generic | Function if param.has("byval") || param.has("byref") => Function,
        Function if is_called => return Err("a kernel cannot take a private pointer".into()),
        Generic | Function | Input => CrossWorkgroup,
        _ => class,
    })
}

/// The type in which a host passes a value: a struct of integers, where OpenCL allows no better.
fn for_host(ctx: &Context, platform: &Platform, ty: TypeHandle) -> Match<TypeHandle> {
    match ty.kind(ctx) {
        // The host has no booleans or odd widths, and leaves anything in the spare bits.
        TypeKind::Int(_) => return Ok(platform.storage_type(ctx, ty)),
        TypeKind::Target
            if matches!(OpaqueType::of(ctx, ty)?, OpaqueType::Image(_) | OpaqueType::Sampler) =>
        {
            return Ok(ty);
        }
        _ if platform.is_plain(ctx, ty) && is_allowed_member(ctx, ty) => return Ok(ty),
        _ => {}
    }
    let refusal = || format!("a host cannot pass `{}` to a kernel", ty.spelling(ctx));
    let layout = platform.module.layout.of(ctx, ty).ok_or_else(refusal)?;
    let word = 1 << (layout.size | layout.align | 8).trailing_zeros();
    require!(ty.kind(ctx) != TypeKind::Target && layout.size / word <= MOST_FIELDS, refusal());
    let fields = vec![ty::int(ctx, word as u32 * 8); (layout.size / word) as usize];
    Ok(ty::structure(ctx, fields, false))
}

fn is_allowed_member(ctx: &Context, ty: TypeHandle) -> bool {
    match ty.fields(ctx) {
        Some((fields, _)) => fields.into_iter().all(|field| is_allowed_member(ctx, field)),
        None => !matches!(ty.kind(ctx), TypeKind::Array(..) | TypeKind::Target),
    }
}

/// An argument in the type that its parameter has in the output, or the other way round.
pub(crate) fn adapt(b: &mut Builder, platform: &Platform, value: Value, to: TypeHandle) -> Value {
    let from = b.type_of(value);
    let is_scalar = matches!(to.kind(b.ctx), TypeKind::Int(_) | TypeKind::Pointer(_));
    if from == to || is_scalar || typed_pointer(b.ctx, to).is_some() {
        return platform.adapt(b, value, to);
    }
    let align = |ty| platform.module.layout.of(b.ctx, ty).map_or(1, |it| it.align as u32);
    let align = align(from).max(align(to));
    let slot = stack_slot(b, platform, from, align);
    b.store(value, slot, align);
    b.load(to, slot, align)
}
