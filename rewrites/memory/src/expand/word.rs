//! Atomics of 8 and 16 bits, carried out on the aligned word around them.
//!
//! LLVM takes an access to alias no object that is smaller than it. So where the value may be in
//! such an object, the word's atomics stand between two pieces of empty assembly. In LLVM's eyes the
//! first copies the value into a word somewhere else, and the second copies it back.

use wavefold_dialects::{DataLayout, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::RmwKind;

use super::{
    arithmetic::Arithmetic,
    build::{attach, finish, pair},
    retry::Cell,
};
use crate::spaces;

/// The place of a narrow value in its word.
struct Field {
    word: Cell,
    ty: TypeHandle,
    bits_type: TypeHandle,
    /// The value's lowest bit; `None` if it is known to be bit 0.
    shift: Option<Value>,
}

impl Field {
    fn of(b: &mut Builder, layout: &DataLayout, atomic: Atomic) -> Self {
        let (mut access, mut pointer, ty) =
            (atomic.access(b.ctx), atomic.pointer(b.ctx), atomic.value_type(b.ctx));
        let word_type = b.int_type(32);
        let mut shift = None;
        if access.align.is_none_or(|align| align < 4) {
            let address = b.cast(Opcode::PtrToInt, pointer, word_type);
            let byte = b.binary_const(Opcode::And, address, 3);
            shift = Some(b.binary_const(Opcode::Shl, byte, 3));
            let space = b.type_of(pointer).address_space(b.ctx).expect("a pointer");
            pointer = spaces::mask(b, pointer, layout.index_bits(space), !3);
            access.align = Some(4);
        }
        // What holds for the value's bytes need not hold for their neighbours.
        let mut attachments = atomic.other_attachments(b.ctx);
        attachments
            .retain(|kind| !matches!(kind, "tbaa" | "tbaa.struct" | "alias.scope" | "noalias"));
        let bits = ty.bits(b.ctx).expect("no pointer is narrower than a word");
        Self {
            word: Cell { pointer, ty: word_type, access, attachments },
            ty,
            bits_type: b.int_type(bits as u32),
            shift,
        }
    }

    fn extract(&self, b: &mut Builder, word: Value) -> Value {
        let low = self.shift.map_or(word, |shift| b.lshr(word, shift));
        let bits = b.resize(low, self.bits_type);
        b.bitcast(bits, self.ty)
    }

    /// A word with `value` in the field and zeros around it.
    fn place(&self, b: &mut Builder, value: Value) -> Value {
        let bits = b.bitcast(value, self.bits_type);
        let low = b.resize(bits, self.word.ty);
        self.shift.map_or(low, |shift| b.shl(low, shift))
    }

    /// A word with zeros in the field and ones around it.
    fn outside(&self, b: &mut Builder) -> Value {
        let bits = self.bits_type.bits(b.ctx).expect("an integer");
        let Some(shift) = self.shift else { return b.i32(-1 << bits) };
        let ones = b.i32((1 << bits) - 1);
        let mask = b.shl(ones, shift);
        b.not(mask)
    }
}

/// Empty assembly that may read and write any memory, that of `pointer` too. It may return the pointer.
fn barrier(b: &mut Builder, pointer: Value, returns: bool) -> Value {
    let ty = b.type_of(pointer);
    let (constraints, result, arguments) = match spaces::space(b.ctx, pointer).is_buffer() {
        // No register holds a buffer pointer. The variable behind one has escaped already.
        true => ("~{memory}", ty::void(b.ctx), Vec::new()),
        false if returns => ("=v,0,~{memory}", ty, vec![pointer]),
        false => ("v,~{memory}", ty::void(b.ctx), vec![pointer]),
    };
    let (template, constraints) = (String::new(), constraints.into());
    let call =
        b.call(Callee::Asm { template, constraints, side_effects: true }, result, &arguments);
    if result == ty { call } else { pointer }
}

/// An operand that is poison may spoil its own bytes, but not their neighbours.
fn operand(b: &mut Builder, value: Value) -> Value {
    match Constant::of(b.ctx, value) {
        Some(Constant::Int(_) | Constant::Float(_) | Constant::Zero) => value,
        _ => b.freeze(value),
    }
}

/// Replaces an atomic of 8 or 16 bits with atomics on the 32-bit word that holds it.
///
/// The builder must stand just before `atomic`. A load, `and`, `or` and `xor` become one atomic;
/// the others become a retry loop. The caller answers for the whole word being in the object.
pub fn masked_word(b: &mut Builder, layout: &DataLayout, atomic: Atomic) {
    expand(b, layout, atomic, Arithmetic::Ordinary, true);
}

pub(super) fn expand(
    b: &mut Builder,
    layout: &DataLayout,
    atomic: Atomic,
    arithmetic: Arithmetic,
    word_fits: bool,
) {
    let mut field = Field::of(b, layout, atomic);
    let address = field.word.pointer;
    if !word_fits {
        field.word.pointer = barrier(b, address, true);
    }
    let result = match (atomic.opcode, field.word.access.kind) {
        (Opcode::AtomicLoad, _) => {
            let Cell { pointer, ty, access, .. } = &field.word;
            let word =
                b.atomic(Opcode::AtomicLoad, access.clone(), *ty, vec![*pointer]).op.result(b.ctx);
            field.extract(b, word)
        }
        (Opcode::AtomicCmpxchg, _) => compare_and_swap(b, &field, atomic),
        (_, Some(kind @ (RmwKind::And | RmwKind::Or | RmwKind::Xor))) => {
            bitwise(b, &field, kind, atomic.value(b.ctx))
        }
        (_, Some(kind)) => update(b, &field, kind, atomic.value(b.ctx), arithmetic),
        (_, None) => update(b, &field, RmwKind::Xchg, atomic.value(b.ctx), arithmetic),
    };
    if !word_fits {
        barrier(b, address, false);
    }
    finish(b, atomic, atomic.op.value(b.ctx).map(|_| result));
}

/// The operand is padded with the bits that change nothing.
fn bitwise(b: &mut Builder, field: &Field, kind: RmwKind, value: Value) -> Value {
    let value = operand(b, value);
    let mut operand = field.place(b, value);
    if kind == RmwKind::And {
        let outside = field.outside(b);
        operand = b.or(operand, outside);
    }
    let old = b.atomic_rmw(field.word.access.clone(), field.word.pointer, operand);
    let old = attach(b, old, field.word.attachments.clone());
    field.extract(b, old)
}

fn update(
    b: &mut Builder,
    field: &Field,
    kind: RmwKind,
    value: Value,
    arithmetic: Arithmetic,
) -> Value {
    let (outside, value) = (field.outside(b), operand(b, value));
    let old = field.word.update(b, |b, word| {
        let old = field.extract(b, word);
        let new = arithmetic.apply(b, kind, old, value);
        let (new, neighbours) = (field.place(b, new), b.and(word, outside));
        b.or(neighbours, new)
    });
    field.extract(b, old)
}

/// A swap that failed only because a neighbour changed is tried again, unless it is weak.
fn compare_and_swap(b: &mut Builder, field: &Field, atomic: Atomic) -> Value {
    let [expected, new] = [atomic.expected(b.ctx), atomic.value(b.ctx)].map(|value| {
        let value = operand(b, value);
        field.place(b, value)
    });
    let (outside, guess) = (field.outside(b), field.word.guess(b));
    let attempt = |b: &mut Builder, neighbours| {
        let (expected, new) = (b.or(neighbours, expected), b.or(neighbours, new));
        field.word.swap(b, expected, new)
    };
    let neighbours = b.and(guess, outside);
    let mut outcome = field.word.access.weak.then(|| attempt(b, neighbours));
    if outcome.is_none() {
        b.repeat_until(vec![neighbours], |b, assumed| {
            let (found, _) = *outcome.insert(attempt(b, assumed[0]));
            let neighbours = b.and(found, outside);
            (b.icmp(ICmp::EQ, neighbours, assumed[0]), vec![neighbours])
        });
    }
    let (found, swapped) = outcome.expect("one attempt was built");
    let old = field.extract(b, found);
    pair(b, old, swapped)
}
