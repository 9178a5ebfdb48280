//! Checks that IR is valid by LLVM's rules, in linear time.
//!
//! pliron's own verifiers reject some valid IR, miss some invalid IR, and take quadratic time on
//! long blocks, so readers and `--verify-each` use this one.

mod body;
mod llvm_ops;
mod op;
mod subject;
mod value_types;
mod wave_ops;

use pliron::{context::Context, result::Result, r#type::Typed, verify_err};

pub use self::op::verify_op;
use crate::{
    BlockExt, Function, Global, Initializer, Module, ModuleInfo, OpExt, OpPtr, Opcode, TypeExt,
};

/// Checks a function, a variable or an alias: types, control flow, dominance and symbols.
pub fn verify_symbol(ctx: &Context, info: &ModuleInfo, op: OpPtr) -> Result<()> {
    if let Some(function) = Function::of(ctx, op) {
        return body::verify(ctx, info, function);
    }
    verify_op(ctx, op)?;
    let Some(global) = Global::of(ctx, op) else { return Ok(()) };
    for member in global.initializer_block(ctx).iter().flat_map(|block| block.ops(ctx)) {
        let opcode = member.opcode(ctx);
        if !opcode.is_pure() && opcode != Opcode::Return {
            return verify_err!(
                member.location(ctx),
                "an initializer cannot hold `{}`",
                opcode.keyword()
            );
        }
        verify_op(ctx, member)?;
        body::verify_symbol_uses(ctx, info, member, opcode)?;
    }
    if global.initializer_block(ctx).is_some() {
        let expected = match op.opcode(ctx) {
            Opcode::Alias => crate::ty::pointer(ctx, global.address_space(ctx)),
            _ => global.value_type(ctx),
        };
        if !matches!(global.initializer(ctx), Initializer::Computed(value) if value.get_type(ctx) == expected)
        {
            return verify_err!(
                op.location(ctx),
                "the initializer must be a `{}`",
                expected.spelling(ctx)
            );
        }
    }
    Ok(())
}

/// Checks every op in the `ModuleOp`.
pub fn verify_module(ctx: &Context, module: &Module) -> Result<()> {
    module.body(ctx).ops(ctx).into_iter().try_for_each(|op| verify_symbol(ctx, module, op))
}
