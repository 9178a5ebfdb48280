//! Checks that IR is valid by LLVM's rules, in linear time.
//!
//! pliron's own verifiers reject some valid IR, miss some invalid IR, and take quadratic time on
//! long blocks, so readers and `--verify-each` use this one.

mod body;
mod llvm_ops;
mod wave_ops;

use pliron::{
    context::Context,
    result::Result,
    r#type::{TypeHandle, Typed},
    verify_err,
};
use smallvec::SmallVec;

use crate::{
    BlockExt, Call, Function, Global, Initializer, Intrinsic, Module, ModuleInfo, OpExt, OpPtr,
    Opcode, TypeExt, ValueExt, op_ext::type_of,
};

/// An op under test, with its types at hand.
struct Subject<'a> {
    ctx: &'a Context,
    op: OpPtr,
    opcode: Opcode,
    operands: &'a [TypeHandle],
    results: &'a [TypeHandle],
}

/// The rule that an op breaks.
type Verdict = std::result::Result<(), &'static str>;

fn rule(holds: bool, text: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(text) }
}

/// Checks one op by itself.
pub fn verify_op(ctx: &Context, op: OpPtr) -> Result<()> {
    verify_op_as(ctx, op, op.opcode(ctx))
}

fn verify_op_as(ctx: &Context, op: OpPtr, opcode: Opcode) -> Result<()> {
    let (this, mut types) = (op.deref(ctx), SmallVec::<[_; 8]>::new());
    this.operands().for_each(|operand| types.push(type_of(ctx, operand)));
    this.result_types().for_each(|ty| types.push(ty));
    let (operands, results) = types.split_at(this.get_num_operands());
    let subject = Subject { ctx, op, opcode, operands, results };
    let verdict = if wave_ops::OPCODES.contains(opcode) {
        wave_ops::check(&subject)
    } else {
        llvm_ops::check(&subject)
    };
    let verdict = verdict.map_err(String::from).and_then(|()| check_intrinsic(&subject));
    let Err(broken) = verdict else { return Ok(()) };
    let list = |types: &[TypeHandle]| {
        types.iter().map(|ty| ty.spelling(ctx)).collect::<Vec<_>>().join(", ")
    };
    let (name, operands, results) = (opcode.keyword(), list(operands), list(results));
    verify_err!(
        op.location(ctx),
        "`{}` {}; this one is ({}) -> ({})",
        name,
        broken,
        operands,
        results
    )
}

fn check_intrinsic(subject: &Subject) -> std::result::Result<(), String> {
    let &Subject { ctx, op, opcode, operands, results } = subject;
    let call = Call { op };
    let Some(name) = (opcode == Opcode::Call).then(|| call.intrinsic(ctx)).flatten() else {
        return Ok(());
    };
    let is_constant = |index| {
        op.operand(ctx, index)
            .definition(ctx)
            .is_some_and(|(opcode, _)| matches!(opcode, Opcode::Constant | Opcode::Zero))
    };
    Intrinsic::named(&name).check(ctx, results[0], &operands[call.argument_range(ctx)], is_constant)
}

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
        verify_op_as(ctx, member, opcode)?;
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
