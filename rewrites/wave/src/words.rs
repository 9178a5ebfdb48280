//! Values of any type as the 32-bit words that cross lanes.

use std::any::TypeId;

use pliron::attribute::AttrObj;
use wavefold_dialects::{OpcodeSet, prelude::*};
use wavefold_rewrite::{AnyOp, Builder, Match, Pattern, require};
use wavefold_target::AddressSpace;

const WORD_BITS: u32 = 32;

fn scalar_bits(kind: TypeKind) -> u32 {
    match kind {
        TypeKind::Int(bits) => bits,
        TypeKind::Float(float) => float.bits(),
        TypeKind::Pointer(space) => {
            AddressSpace::from_number(space).map_or(64, AddressSpace::pointer_bits)
        }
        _ => unreachable!("only integers, floats and pointers cross lanes"),
    }
}

/// The registers that a value of this type takes.
pub(crate) fn word_count(ctx: &Context, ty: TypeHandle) -> u32 {
    let (scalar, length) = ty.shape(ctx);
    (scalar_bits(scalar) * length.unwrap_or(1)).div_ceil(WORD_BITS)
}

/// Whether `llc` takes this type in every lane intrinsic, on every chip.
pub(crate) fn is_native(ctx: &Context, ty: TypeHandle) -> bool {
    matches!(ty.shape(ctx), (scalar, None) if matches!(scalar_bits(scalar), 32 | 64))
}

/// Builds a vector from its elements.
fn gather(b: &mut Builder, ty: TypeHandle, elements: impl IntoIterator<Item = Value>) -> Value {
    let empty = b.poison(ty);
    (0..)
        .zip(elements)
        .fold(empty, |vector, (index, element)| b.insert_element(vector, element, index))
}

fn elements(b: &mut Builder, vector: Value, length: u32) -> Vec<Value> {
    (0..length).map(|index| b.extract_element(vector, index)).collect()
}

/// The words of a value. Each element of 32 bits or more has its own; narrower ones are packed.
pub(crate) fn split(b: &mut Builder, value: Value) -> Vec<Value> {
    let ty = b.type_of(value);
    let (scalar, length) = ty.shape(b.ctx);
    let exact = b.int_type(scalar_bits(scalar) * length.unwrap_or(1));
    let bits = match (scalar, length) {
        (_, Some(length)) if scalar_bits(scalar) >= WORD_BITS => {
            return elements(b, value, length)
                .into_iter()
                .flat_map(|element| split(b, element))
                .collect();
        }
        (TypeKind::Pointer(_), _) => b.cast(Opcode::PtrToInt, value, exact),
        (_, None) => b.bitcast(value, exact),
        (_, Some(_)) => {
            // One poison element would spoil its neighbours.
            let is_alike =
                matches!(Constant::of(b.ctx, value), Some(Constant::Poison | Constant::Splat(_)));
            let defined = if is_alike { value } else { b.freeze(value) };
            b.bitcast(defined, exact)
        }
    };
    let count = word_count(b.ctx, ty);
    let (word, padded) = (b.int_type(WORD_BITS), b.int_type(count * WORD_BITS));
    let bits = b.resize(bits, padded);
    if count == 1 {
        return vec![bits];
    }
    let words = b.bitcast(bits, ty::vector(b.ctx, word, count));
    elements(b, words, count)
}

/// The inverse of [`split`].
pub(crate) fn join(b: &mut Builder, words: &[Value], ty: TypeHandle) -> Value {
    let (scalar, length) = ty.shape(b.ctx);
    if length.is_some() && scalar_bits(scalar) >= WORD_BITS {
        let element = ty.scalar(b.ctx);
        let each = word_count(b.ctx, element) as usize;
        let elements: Vec<_> = words.chunks(each).map(|words| join(b, words, element)).collect();
        return gather(b, ty, elements);
    }
    let count = words.len() as u32;
    let (word, padded) = (b.int_type(WORD_BITS), b.int_type(count * WORD_BITS));
    let bits = match words {
        [only] => *only,
        _ => gather(b, ty::vector(b.ctx, word, count), words.iter().copied()),
    };
    let exact = b.int_type(scalar_bits(scalar) * length.unwrap_or(1));
    let bits = b.bitcast(bits, padded);
    let bits = b.resize(bits, exact);
    b.cast(
        if matches!(scalar, TypeKind::Pointer(_)) { Opcode::IntToPtr } else { Opcode::Bitcast },
        bits,
        ty,
    )
}

/// Moves a value one `i32` at a time.
pub(crate) fn by_words(
    b: &mut Builder,
    value: Value,
    mut each: impl FnMut(&mut Builder, Value) -> Value,
) -> Value {
    let moved: Vec<_> = split(b, value).into_iter().map(|word| each(b, word)).collect();
    let ty = b.type_of(value);
    join(b, &moved, ty)
}

/// The ops that copy bits between lanes, or between modes.
pub(crate) const MOVES: OpcodeSet =
    OpcodeSet::LANE_MOVES.union(OpcodeSet::of(&[Opcode::ReadLane, Opcode::ReadFirstLane]));

/// Whether an attribute says what a `gpu` or `amdgpu` op does.
pub(crate) fn is_own(attribute: &AttrObj) -> bool {
    let dialect = attribute.get_attr_id().dialect;
    matches!(AsRef::<str>::as_ref(&dialect), "gpu" | "amdgpu")
}

/// A move of a type that `llc` cannot move  =>  one move for each of its words.
pub(crate) struct SplitMove;

impl Pattern for SplitMove {
    const NAME: &'static str = "split-move";
    type Root = AnyOp;
    type Plan = ();

    fn op_types(&self) -> Vec<TypeId> {
        MOVES.op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<()> {
        require!(!is_native(ctx, op.result_type(ctx)));
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (): ()) {
        let (opcode, ty, word) = (op.opcode(b.ctx), op.result_type(b.ctx), b.int_type(WORD_BITS));
        // Lane numbers and selectors are `i32`, which is never the type being split.
        let operands = op.operands(b.ctx);
        let parts = |operand| match b.type_of(operand) == ty {
            true => (true, split(b, operand)),
            false => (false, vec![operand]),
        };
        let operands: Vec<_> = operands.into_iter().map(parts).collect();
        let attributes = op.deref(b.ctx).attributes.0.clone();
        let own: Vec<_> =
            attributes.into_iter().filter(|(_, attribute)| is_own(attribute)).collect();
        let move_word = |index| {
            let operands = operands
                .iter()
                .map(|(is_split, parts)| parts[if *is_split { index } else { 0 }])
                .collect();
            let part = opcode.create(b.ctx, vec![word], operands);
            part.deref_mut(b.ctx).attributes.0.extend(own.clone());
            b.append_value(part)
        };
        let words: Vec<_> = (0..operands[0].1.len()).map(move_word).collect();
        let result = join(b, &words, ty);
        b.replace(op, result);
    }
}
