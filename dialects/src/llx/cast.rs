//! The choice between a stock cast and ours.

use pliron::{context::Context, op::Op, operation::Operation, r#type::TypeHandle, value::Value};

use super::{AddrSpaceCastOp, IntToPtrOp, PtrToIntOp};
use crate::{OpPtr, Opcode, TypeExt};

/// Makes a cast, in no block and with no flags yet: a stock op unless that cannot hold its types.
pub fn create_cast(ctx: &mut Context, opcode: Opcode, value: Value, to: TypeHandle) -> OpPtr {
    let is_vector = to.shape(ctx).1.is_some();
    let info = match opcode {
        Opcode::PtrToInt if is_vector => PtrToIntOp::get_concrete_op_info(),
        Opcode::IntToPtr if is_vector => IntToPtrOp::get_concrete_op_info(),
        Opcode::AddrSpaceCast if is_vector => AddrSpaceCastOp::get_concrete_op_info(),
        _ => opcode.op_info(),
    };
    Operation::new(ctx, info, vec![to], vec![value], Vec::new(), 0)
}
