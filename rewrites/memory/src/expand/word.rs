//! Atomics of 8 and 16 bits, carried out on the aligned word around them.

use wavefold_dialects::{DataLayout, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::RmwKind;

use super::{Arithmetic, attach, pair, retry::Cell};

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
            pointer = align_down(b, layout, pointer);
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

fn align_down(b: &mut Builder, layout: &DataLayout, pointer: Value) -> Value {
    let ty = b.type_of(pointer);
    let index = b.int_type(layout.index_bits(ty.address_space(b.ctx).expect("a pointer")));
    let name = format!("llvm.ptrmask.{}.{}", ty.mangled(b.ctx), index.mangled(b.ctx));
    let mask = b.int(index, !3);
    b.intrinsic(&name, ty, &[pointer, mask])
}

/// Replaces an atomic of 8 or 16 bits with atomics on the 32-bit word that holds it.
///
/// The builder must stand just before `atomic`. A load, `and`, `or` and `xor` become one atomic;
/// the others become a retry loop.
pub fn masked_word(b: &mut Builder, layout: &DataLayout, atomic: Atomic) {
    expand(b, layout, atomic, Arithmetic::Ordinary);
}

pub(super) fn expand(b: &mut Builder, layout: &DataLayout, atomic: Atomic, arithmetic: Arithmetic) {
    let field = Field::of(b, layout, atomic);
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
        (_, None) => {
            update(b, &field, RmwKind::Xchg, atomic.value(b.ctx), arithmetic);
            return b.erase(atomic.op);
        }
    };
    b.replace(atomic.op, result);
}

/// The operand is padded with the bits that change nothing.
fn bitwise(b: &mut Builder, field: &Field, kind: RmwKind, value: Value) -> Value {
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
    let outside = field.outside(b);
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
    let (expected, new) =
        (field.place(b, atomic.expected(b.ctx)), field.place(b, atomic.value(b.ctx)));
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
