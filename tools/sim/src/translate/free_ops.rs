//! The ops that only spell an address, and so are not counted as instructions.

use wavefold_dialects::prelude::*;

/// Whether the op is a constant address, or part of adding a zero that empty assembly hides.
pub(super) fn is_free(ctx: &Context, op: OpPtr, opcode: Opcode) -> bool {
    match opcode {
        Opcode::Gep => {
            let operands = op.operands(ctx);
            operands.iter().all(|operand| Constant::of(ctx, *operand).is_some())
                || matches!(operands[..], [_, offset] if is_hidden_zero(ctx, offset))
        }
        Opcode::Add => is_hidden_zero(ctx, op.operand(ctx, 1)),
        Opcode::ZExt | Opcode::Call => op.value(ctx).is_some_and(|it| is_hidden_zero(ctx, it)),
        _ => false,
    }
}

fn is_hidden_zero(ctx: &Context, value: Value) -> bool {
    let value = value.defined_by(ctx, Opcode::ZExt).map_or(value, |cast| cast.operand(ctx, 0));
    let Some(call) = value.defining_op().and_then(|op| Call::of(ctx, op)) else { return false };
    matches!(call.arguments(ctx)[..], [only] if only.as_uint(ctx) == Some(0))
        && matches!(call.callee(ctx), Callee::Asm { template, .. } if template.is_empty())
}
