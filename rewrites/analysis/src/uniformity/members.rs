//! Calls that give several results, of which some are in scalar registers.

use wavefold_dialects::{Intrinsic, prelude::*};

/// For each output of inline assembly, whether it is in a scalar register.
pub(super) fn scalar_outputs(constraints: &str) -> impl Iterator<Item = bool> {
    let outputs = constraints.split(',').filter_map(|constraint| constraint.strip_prefix('='));
    outputs.filter(|output| !output.starts_with('*')).map(|output| {
        let output = output.trim_start_matches('&');
        output == "s"
            || ["{s", "{vcc", "{exec", "{m0", "{ttmp"]
                .iter()
                .any(|register| output.starts_with(register))
    })
}

/// Whether an `extractvalue` takes the one of a call's results that is in a scalar register.
pub(super) fn is_scalar_member(ctx: &Context, extract: OpPtr) -> bool {
    let Some(call) = extract.operand(ctx, 0).defining_op().and_then(|op| Call::of(ctx, op)) else {
        return false;
    };
    match (call.callee(ctx), extract.value_indices(ctx).as_slice()) {
        // These give a lane's condition, and then the wave's saved mask.
        (Callee::Intrinsic(name), [1]) => {
            matches!(Intrinsic::named(&name).stem(), "amdgcn.if" | "amdgcn.else")
        }
        (Callee::Asm { constraints, .. }, [index]) => {
            scalar_outputs(&constraints).nth(*index as usize) == Some(true)
        }
        _ => false,
    }
}
