//! Built-ins that have no lowering.

use wavefold_dialects::{Symbol, prelude::*};
use wavefold_rewrite::{Match, require};
use wavefold_spirv_dialect::{DEVICE_ENQUEUE, PIPES};

use super::{images, mangling::Builtin};

/// Refuses the built-ins that no consumer would resolve as an import.
pub(crate) fn check_import(ctx: &Context, symbol: &Symbol, call: Call) -> Match<()> {
    let name = symbol.name.as_text().and_then(Builtin::parse).map_or("", |builtin| builtin.name);
    require!(!(name.starts_with("__") && name.contains("_pipe")), PIPES);
    let enqueue =
        ["__enqueue_kernel", "__get_kernel_", "enqueue_marker", "get_default_queue", "ndrange_"];
    require!(!enqueue.iter().any(|start| name.starts_with(start)), DEVICE_ENQUEUE);
    let is_pointer = |ty: TypeHandle| ty.address_space(ctx).is_some();
    let handle = match name {
        images::SAMPLER_INITIALIZER => call.op.value(ctx),
        _ if name.starts_with("async_work_group_") => call.op.value(ctx),
        _ if name.contains("_image") && symbol.name.plain().contains("ocl_image") => {
            call.arguments(ctx).first().copied()
        }
        _ => None,
    };
    require!(
        !handle.is_some_and(|handle| is_pointer(handle.get_type(ctx))),
        "images, samplers and events need SPIR-V's own types, not pointers: compile with `-target spirv64`"
    );
    require!(
        name != "printf",
        "the format must be in constant memory: address space 2 of a SPIR triple"
    );
    require!(
        !name.starts_with("__printf_alloc") && !name.starts_with("__ockl_printf"),
        "only AMD has this form of `printf`"
    );
    require!(
        name != images::SAMPLER_INITIALIZER,
        "a sampler's initializer must be a valid constant"
    );
    Ok(())
}
