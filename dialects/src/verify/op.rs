//! The check of one op.

use pliron::{context::Context, result::Result, r#type::TypeHandle, verify_err};
use smallvec::SmallVec;

use super::{llvm_ops, subject::Subject, value_types::ValueTypes, wave_ops};
use crate::{Call, Intrinsic, OpExt, OpPtr, Opcode, TypeExt, ValueExt};

/// Checks one op by itself.
pub fn verify_op(ctx: &Context, op: OpPtr) -> Result<()> {
    verify_op_as(ctx, op, op.opcode(ctx), &ValueTypes::default())
}

pub(super) fn verify_op_as(
    ctx: &Context,
    op: OpPtr,
    opcode: Opcode,
    known: &ValueTypes,
) -> Result<()> {
    let (this, mut types) = (op.deref(ctx), SmallVec::<[_; 8]>::new());
    this.operands().for_each(|operand| types.push(known.of(ctx, operand)));
    this.result_types().for_each(|ty| types.push(ty));
    let (operands, results) = types.split_at(this.get_num_operands());
    let subject = Subject { ctx, op, opcode, operands, results };
    let verdict = match opcode.signature() {
        "" => {
            llvm_ops::check(&subject).map_err(String::from).and_then(|()| check_intrinsic(&subject))
        }
        _ => wave_ops::check(&subject),
    };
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
