//! Ops on widths and vector lengths that SPIR-V lacks.

use std::any::TypeId;

use pliron_llvm::ops::BitcastOp;
use wavefold_dialects::{OpcodeSet, prelude::*};
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, require};
use wavefold_spirv_dialect::{BuildSpirv, container_bits, is_odd_vector, odd_width, scalar_bits};

use crate::{
    benefit::{SPLIT, WIDEN},
    intrinsic::check_native,
    select::is_math_intrinsic,
};

/// An op like `model`, with its attributes, on other operands.
fn copy_of(b: &mut Builder, model: OpPtr, ty: TypeHandle, operands: Vec<Value>) -> Value {
    if let Some(call) = Call::of(b.ctx, model) {
        return b.call(call.callee(b.ctx), ty, &operands);
    }
    let copy = model.opcode(b.ctx).create(b.ctx, vec![ty], operands);
    let attributes = model.deref(b.ctx).attributes.clone();
    copy.deref_mut(b.ctx).attributes = attributes;
    b.append_value(copy)
}

/// An op on a vector that is an array in SPIR-V  =>  one op for each element.
pub(super) struct Scalarize;

impl Pattern for Scalarize {
    const NAME: &'static str = "scalarize";
    type Root = AnyOp;
    type Plan = u32;

    fn benefit(&self) -> u32 {
        SPLIT
    }

    fn op_types(&self) -> Vec<TypeId> {
        use Opcode::{Bitcast, FCmp, FNeg, Gep, ICmp, Select};
        let binary = OpcodeSet::INT_BINARY.union(OpcodeSet::FLOAT_BINARY);
        let others = OpcodeSet::of(&[FNeg, ICmp, FCmp, Select, Gep, Opcode::Call]);
        binary.union(others).union(OpcodeSet::CASTS).without(OpcodeSet::of(&[Bitcast])).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<u32> {
        let length = op.result_type(ctx).shape(ctx).1.ok_or_else(Miss::unrelated)?;
        let mut values = op.operands(ctx).into_iter().chain([op.result(ctx)]);
        require!(values.any(|value| is_odd_vector(ctx, value.get_type(ctx))));
        if let Some(call) = Call::of(ctx, op) {
            require!(is_math_intrinsic(ctx, call));
        }
        Ok(length)
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, length: u32) {
        let (ty, operands) = (op.result_type(b.ctx), op.operands(b.ctx));
        let element = |index| {
            let of = |operand: &Value| match operand.type_kind(b.ctx) {
                TypeKind::Vector(..) => b.extract_element(*operand, index),
                _ => *operand,
            };
            let operands = operands.iter().map(of).collect();
            copy_of(b, op, ty.scalar(b.ctx), operands)
        };
        let elements: Vec<_> = (0..length).map(element).collect();
        let result = b.construct(ty, &elements);
        b.finish(op, Some(result));
    }
}

/// An op on booleans or odd widths  =>  extend, compute in the container, truncate.
///
/// Bitwise ops and equality need none of that, since spare bits are always 0.
pub(super) struct Widen;

impl Pattern for Widen {
    const NAME: &'static str = "widen";
    type Root = AnyOp;
    /// How the operands extend.
    type Plan = Opcode;

    fn benefit(&self) -> u32 {
        WIDEN
    }

    fn op_types(&self) -> Vec<TypeId> {
        let compare = OpcodeSet::of(&[Opcode::ICmp]);
        OpcodeSet::INT_ARITHMETIC.union(OpcodeSet::CONVERSIONS).union(compare).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Opcode> {
        let opcode = op.opcode(ctx);
        let from_float = matches!(opcode, Opcode::FPToUI | Opcode::FPToSI);
        let integer = if from_float { op.result(ctx) } else { op.operand(ctx, 0) };
        require!(odd_width(ctx, integer.get_type(ctx)).is_some());
        let is_signed = match opcode {
            Opcode::ICmp => {
                let predicate = op.icmp_predicate(ctx);
                require!(!matches!(predicate, ICmp::EQ | ICmp::NE));
                matches!(predicate, ICmp::SLT | ICmp::SLE | ICmp::SGT | ICmp::SGE)
            }
            _ => matches!(opcode, Opcode::SDiv | Opcode::SRem | Opcode::AShr | Opcode::SIToFP),
        };
        Ok(if is_signed { Opcode::SExt } else { Opcode::ZExt })
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, extend: Opcode) {
        let widened = |b: &mut Builder, ty| match odd_width(b.ctx, ty) {
            Some(bits) => b.ints_like(ty, container_bits(bits)),
            None => ty,
        };
        let (opcode, ty, mut operands) =
            (op.opcode(b.ctx), op.result_type(b.ctx), op.operands(b.ctx));
        for operand in &mut operands {
            let container = widened(b, operand.get_type(b.ctx));
            *operand = b.cast(extend, *operand, container);
        }
        let result = match opcode {
            Opcode::ICmp => b.icmp(op.icmp_predicate(b.ctx), operands[0], operands[1]),
            _ => {
                let container = widened(b, ty);
                let wide = b.simple(opcode, container, operands);
                b.cast(Opcode::Trunc, wide, ty)
            }
        };
        b.finish(op, Some(result));
    }
}

/// A `bitcast` of a type with spare bits, or of an array  =>  shifts that move each piece.
pub(super) struct Repack;

impl Pattern for Repack {
    const NAME: &'static str = "repack";
    type Root = BitcastOp;
    type Plan = ();

    fn benefit(&self) -> u32 {
        WIDEN
    }

    fn check(&self, ctx: &Context, root: BitcastOp) -> Match<()> {
        require!(check_native(ctx, root.get_operation()).is_err());
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, root: BitcastOp, (): ()) {
        let op = root.get_operation();
        let (value, to) = (op.operand(b.ctx, 0), op.result_type(b.ctx));
        let mut elements = b.elements(value);
        if to.address_space(b.ctx).is_none() {
            elements = regroup(b, elements, to.scalar(b.ctx));
        }
        let result = b.gather(to, &elements);
        b.finish(op, Some(result));
    }
}

/// The bits of `pieces`, lowest first, as scalars of another type.
fn regroup(b: &mut Builder, mut pieces: Vec<Value>, to: TypeHandle) -> Vec<Value> {
    let (piece_bits, to_bits) =
        (scalar_bits(b.ctx, pieces[0].get_type(b.ctx)), scalar_bits(b.ctx, to));
    let work_bits = container_bits(piece_bits.max(to_bits));
    let [raw_piece, raw_to, work] = [piece_bits, to_bits, work_bits].map(|bits| b.int_type(bits));
    for piece in &mut pieces {
        let raw = b.bitcast(*piece, raw_piece);
        *piece = b.resize(raw, work);
    }
    let assemble = |start: u32| {
        let mut whole = None;
        for place in start / piece_bits..(start + to_bits).div_ceil(piece_bits) {
            let distance = i128::from(place * piece_bits) - i128::from(start);
            let moved = match (pieces[place as usize], distance) {
                (piece, 0) => piece,
                (piece, 1..) => b.binary_const(Opcode::Shl, piece, distance),
                (piece, _) => b.binary_const(Opcode::LShr, piece, -distance),
            };
            whole = Some(whole.map_or(moved, |lower| b.or(lower, moved)));
        }
        let raw = b.resize(whole.expect("a scalar has bits"), raw_to);
        b.bitcast(raw, to)
    };
    (0..pieces.len() as u32 * piece_bits).step_by(to_bits as usize).map(assemble).collect()
}
