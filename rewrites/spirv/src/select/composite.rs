//! Members of aggregates, and elements of vectors.

use wavefold_dialects::prelude::*;
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{BuildSpirv, Core, Operand, Platform, is_odd_vector, odd_width};

fn with_literals(
    b: &mut Builder,
    code: Core,
    ty: TypeHandle,
    values: &[Value],
    literals: &[u32],
) -> Value {
    let literals = literals.iter().copied().map(Operand::from);
    b.emit(code, ty, values.iter().map(Operand::from).chain(literals))
}

/// Extracts the member at a path, or replaces it if the operands hold a new one.
fn access(b: &mut Builder, ty: TypeHandle, operands: &[Value], path: &[u32]) -> Value {
    match *operands {
        [whole, member] => with_literals(b, Core::CompositeInsert, ty, &[member, whole], path),
        _ => with_literals(b, Core::CompositeExtract, ty, operands, path),
    }
}

pub(super) fn member(b: &mut Builder, _: &Platform, op: OpPtr) -> Option<Value> {
    let (ty, operands) = (op.result_type(b.ctx), op.operands(b.ctx));
    Some(match op.opcode(b.ctx) {
        Opcode::Aggregate => b.construct(ty, &operands),
        _ => access(b, ty, &operands, &op.value_indices(b.ctx)),
    })
}

pub(super) fn element(b: &mut Builder, _: &Platform, op: OpPtr) -> Option<Value> {
    let (ty, mut operands) = (op.result_type(b.ctx), op.operands(b.ctx));
    let (index, vector) = (operands.pop().expect("an index"), b.type_of(operands[0]));
    let length = vector.shape(b.ctx).1.expect("a vector");
    let result = match index.as_uint(b.ctx) {
        Some(index) if index < length.into() => access(b, ty, &operands, &[index as u32]),
        Some(_) => b.poison(ty),
        None if is_odd_vector(b.ctx, vector) => by_comparisons(b, ty, &operands, index),
        None => {
            let is_odd = odd_width(b.ctx, index.get_type(b.ctx)).is_some();
            let word = b.int_type(32);
            operands.push(if is_odd { b.resize(index, word) } else { index });
            match operands.len() {
                2 => b.emit(Core::VectorExtractDynamic, ty, &operands),
                _ => b.emit(Core::VectorInsertDynamic, ty, &operands),
            }
        }
    };
    Some(result)
}

/// An array has no dynamic index, so each place is compared with it.
fn by_comparisons(b: &mut Builder, ty: TypeHandle, operands: &[Value], index: Value) -> Value {
    let word = b.int_type(32);
    let (index, mut elements) = (b.resize(index, word), b.elements(operands[0]));
    let mut found = elements[0];
    for (place, element) in (0..).zip(&mut elements) {
        let is_here = b.icmp_const(ICmp::EQ, index, place);
        match operands.get(1) {
            Some(new) => *element = b.select(is_here, *new, *element),
            None => found = b.select(is_here, *element, found),
        }
    }
    if operands.len() == 1 { found } else { b.construct(ty, &elements) }
}

pub(super) fn shuffle(b: &mut Builder, _: &Platform, op: OpPtr) -> Option<Value> {
    let (ty, sources) = (op.result_type(b.ctx), op.operands(b.ctx));
    let source_type = b.type_of(sources[0]);
    // Both languages mark an undefined element with all bits set.
    let mask: Vec<_> = op.shuffle_mask(b.ctx).into_iter().map(i32::cast_unsigned).collect();
    let result = if is_odd_vector(b.ctx, ty) || is_odd_vector(b.ctx, source_type) {
        let (length, scalar) = (source_type.shape(b.ctx).1.expect("a vector"), ty.scalar(b.ctx));
        let element = |index: u32| match sources.get((index / length) as usize) {
            Some(source) => b.extract_element(*source, index % length),
            None => b.poison(scalar),
        };
        let elements: Vec<_> = mask.into_iter().map(element).collect();
        b.construct(ty, &elements)
    } else {
        with_literals(b, Core::VectorShuffle, ty, &sources, &mask)
    };
    Some(result)
}
