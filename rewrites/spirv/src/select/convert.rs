//! Conversions between numbers.

use wavefold_dialects::prelude::*;
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{BuildSpirv, Core, Platform, container_bits, scalar_bits};

/// Changes the width of integers. This is where booleans and odd widths meet their containers.
pub(super) fn resize(b: &mut Builder, _: &Platform, op: OpPtr) -> Option<Value> {
    let (value, to) = (op.operand(b.ctx, 0), op.result_type(b.ctx));
    let (from, is_signed) = (b.type_of(value), op.opcode(b.ctx) == Opcode::SExt);
    let (from_bits, to_bits) = (scalar_bits(b.ctx, from), scalar_bits(b.ctx, to));
    let result = if from_bits == 1 {
        let (set, clear) = (b.int(to, if is_signed { -1 } else { 1 }), b.int(to, 0));
        b.select(value, set, clear)
    } else if to_bits == 1 {
        let lowest = b.binary_const(Opcode::And, value, 1);
        b.icmp_const(ICmp::NE, lowest, 0)
    } else {
        let value = if is_signed { fill_container_with_sign(b, value) } else { value };
        let convert = match container_bits(from_bits) == container_bits(to_bits) {
            true => Core::Bitcast,
            false if is_signed => Core::SConvert,
            false => Core::UConvert,
        };
        let converted = b.emit(convert, to, [value]);
        let has_spare_bits = to_bits != container_bits(to_bits);
        match has_spare_bits && op.opcode(b.ctx) != Opcode::ZExt {
            true => b.binary_const(Opcode::And, converted, -1),
            false => converted,
        }
    };
    Some(result)
}

fn fill_container_with_sign(b: &mut Builder, value: Value) -> Value {
    let ty = b.type_of(value);
    let bits = scalar_bits(b.ctx, ty);
    let spare = i128::from(container_bits(bits) - bits);
    if spare == 0 {
        return value;
    }
    let container = b.ints_like(ty, container_bits(bits));
    let value = b.retype(value, container);
    let at_top = b.binary_const(Opcode::Shl, value, spare);
    b.binary_const(Opcode::AShr, at_top, spare)
}

pub(super) fn convert(b: &mut Builder, _: &Platform, op: OpPtr) -> Option<Value> {
    let code = match op.opcode(b.ctx) {
        Opcode::FPTrunc | Opcode::FPExt => Core::FConvert,
        Opcode::FPToUI => Core::ConvertFToU,
        Opcode::FPToSI => Core::ConvertFToS,
        Opcode::UIToFP => Core::ConvertUToF,
        Opcode::SIToFP => Core::ConvertSToF,
        _ => Core::Bitcast,
    };
    Some(b.emit(code, op.result_type(b.ctx), op.operands(b.ctx)))
}
