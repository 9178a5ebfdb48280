//! Remarks on what the output cannot hold.

use std::borrow::Cow;

use wavefold_dialects::prelude::*;
use wavefold_rewrite::Remarks;
use wavefold_spirv_dialect::{Platform, Routine, typed_pointer};
use wavefold_target::MemoryHints;

pub(crate) fn add(
    ctx: &Context,
    op: OpPtr,
    text: impl Into<Cow<'static, str>>,
    remarks: &mut Remarks,
) {
    remarks.note(op.location(ctx), "spirv", text);
}

/// Reports the metadata with which other tools ask for decorations.
pub(crate) fn decorations(ctx: &Context, op: OpPtr, remarks: &mut Remarks) {
    for (kind, _) in op.attachments(ctx).iter().filter(|(kind, _)| kind.starts_with("spirv.")) {
        add(ctx, op, format!("`!{kind}` is dropped"), remarks);
    }
}

pub(crate) fn function(
    ctx: &Context,
    platform: &Platform,
    routine: &Routine,
    remarks: &mut Remarks,
) {
    let function = routine.function;
    let attributes = function.signature(ctx).attributes;
    let is_for_amd = |key: &&str| key.starts_with("amdgpu-") || key.starts_with("target-");
    let dropped: Vec<_> = attributes.iter().map(|it| it.key()).filter(is_for_amd).collect();
    if !dropped.is_empty() {
        let text = format!("AMD's tuning attributes are dropped: {}", dropped.join(", "));
        add(ctx, function.0, text, remarks);
    }
    for (index, (value, ty)) in function.parameters(ctx).iter().zip(&routine.parameters).enumerate()
    {
        if value.get_type(ctx).address_space(ctx) == Some(platform.private_space())
            && typed_pointer(ctx, *ty)
                .is_some_and(|(_, class)| class != platform.class_of(ctx, *value))
        {
            let text = format!(
                "parameter {index} points to private memory, which a host cannot pass: \
                 it takes a buffer, and an access through it is undefined"
            );
            add(ctx, function.0, text, remarks);
        }
    }
    for op in function.ops(ctx) {
        decorations(ctx, op, remarks);
        if Atomic::of(ctx, op).is_some_and(|it| it.access(ctx).hints != MemoryHints::default()) {
            add(ctx, op, "AMD's memory hints are dropped", remarks);
        }
    }
}
