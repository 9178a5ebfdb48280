//! Conversions between numbers.

use std::any::TypeId;

use pliron_spirv::ops::*;
use wavefold_dialects::{OpcodeSet, prelude::*};
use wavefold_rewrite::{AnyOp, Builder, Match, Pattern};

use crate::{
    build::{BuildSpirv, Kind, kind, scalar_bits},
    platform::container_bits,
};

/// Changes the width of integers. This is where booleans and odd widths meet their containers.
pub(super) struct Resize;

impl Pattern for Resize {
    const NAME: &'static str = "select-resize";
    type Root = AnyOp;
    type Plan = ();

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::range(Opcode::Trunc, Opcode::SExt).op_types()
    }

    fn check(&self, _: &Context, _: AnyOp) -> Match<()> {
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (): ()) {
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
                true => kind::<BitcastOp>(),
                false if is_signed => kind::<SConvertOp>(),
                false => kind::<UConvertOp>(),
            };
            let converted = b.emit_kind(convert, to, &[value]);
            let has_spare_bits = to_bits != container_bits(to_bits);
            match has_spare_bits && op.opcode(b.ctx) != Opcode::ZExt {
                true => b.binary_const(Opcode::And, converted, -1),
                false => converted,
            }
        };
        b.finish(op, Some(result));
    }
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

pub(super) struct Convert;

impl Pattern for Convert {
    const NAME: &'static str = "select-conversion";
    type Root = AnyOp;
    type Plan = Kind;

    fn op_types(&self) -> Vec<TypeId> {
        let floats = OpcodeSet::range(Opcode::FPTrunc, Opcode::SIToFP);
        floats.union(OpcodeSet::of(&[Opcode::Bitcast])).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Kind> {
        Ok(match op.opcode(ctx) {
            Opcode::FPTrunc | Opcode::FPExt => kind::<FConvertOp>(),
            Opcode::FPToUI => kind::<ConvertFToUOp>(),
            Opcode::FPToSI => kind::<ConvertFToSOp>(),
            Opcode::UIToFP => kind::<ConvertUToFOp>(),
            Opcode::SIToFP => kind::<ConvertSToFOp>(),
            _ => kind::<BitcastOp>(),
        })
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, kind: Kind) {
        let result = b.emit_kind(kind, op.result_type(b.ctx), &op.operands(b.ctx));
        b.finish(op, Some(result));
    }
}
