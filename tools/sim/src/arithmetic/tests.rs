use super::*;

fn int(op: IntOp, width: u8, a: Word, b: Word) -> Word {
    ScalarOp::int(op, width).apply([a, b, Word::ZERO])
}

#[test]
fn odd_widths_wrap_and_keep_their_sign() {
    assert_eq!(IntOp::Add.evaluate(4, 15, 3, 0), Some(2));
    assert_eq!(IntOp::AShr.evaluate(4, 0b1000, 2, 0), Some(0b1110));
    assert_eq!(IntOp::SAddSat.evaluate(4, 7, 7, 0), Some(7));
    assert_eq!(IntOp::LeadingZeros.evaluate(4, 1, 0, 0), Some(3));
    assert_eq!(IntOp::FunnelLeft.evaluate(8, 0x12, 0x34, 12), Some(0x23));
}

#[test]
fn broken_promises_and_long_shifts_give_poison() {
    let promises = Promises { no_signed_wrap: true, ..Promises::NONE };
    let add = ScalarOp::Int { op: IntOp::Add, width: 8, promises };
    assert_eq!(add.evaluate(0xff, 1, 0), Some(0));
    assert_eq!(add.evaluate(0x7f, 1, 0), None);
    assert_eq!(IntOp::Shl.evaluate(32, 1, 32, 0), None);
}

#[test]
fn masking_removes_undefined_bits_but_not_poison() {
    let one_byte = Word::partial(0x0500, 0xffff_00ff);
    let sum = int(IntOp::Add, 32, one_byte, Word::new(0x0100));
    assert_eq!(int(IntOp::And, 32, sum, Word::new(0xff00)), Word::new(0x0600));
    assert_eq!(int(IntOp::Add, 32, one_byte, Word::new(1)).undefined, 0xffff_03ff);
    assert_eq!(int(IntOp::And, 32, Word::POISON, Word::ZERO), Word::POISON);
}

#[test]
fn a_wholly_undefined_word_equals_nothing() {
    let undefined = Word::partial(0, 0xff);
    assert_eq!(undefined.equals(undefined, 8), None);
    assert_eq!(undefined.equals(undefined, 32), Some(true));
    assert_eq!(undefined.equals(Word::new(0x100), 32), Some(false));
}

#[test]
fn narrow_floats_round_once() {
    let just_over_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
    assert_eq!(Format::Half.encode(just_over_a_tie), 0x3c01);
    assert_eq!(Format::Half.encode(1e300), 0x7c00);
    let integer = (1 << 60) + (1 << 36) + 1;
    assert_eq!(Format::Single.encode_integer(integer), u64::from((integer as f32).to_bits()));
}

#[test]
fn minimum_orders_zeros_and_treats_nan_as_asked() {
    let apply = |op: FloatOp, x: f32, y: f32| {
        op.evaluate(Format::Single, x.to_bits().into(), y.to_bits().into(), 0) as u32
    };
    assert_eq!(apply(FloatOp::MinNumber, 0.0, -0.0), (-0f32).to_bits());
    assert_eq!(apply(FloatOp::MaxNumber, f32::NAN, 1.0), 1f32.to_bits());
    assert_eq!(apply(FloatOp::Minimum, 1.0, f32::NAN), 0x7fc0_0000);
}

#[test]
fn wide_integers_carry_between_words() {
    let words = |low, high| [Word::new(low), Word::new(high)];
    let apply = |op, a: [Word; 2], b: [Word; 2]| WideOp::Int(op).apply(96, &a, &b);
    assert_eq!(apply(IntOp::Add, words(u64::MAX, 0), words(1, 0)), words(0, 1));
    assert_eq!(apply(IntOp::Sub, words(0, 0), words(1, 0)), words(u64::MAX, 0xffff_ffff));
    assert_eq!(apply(IntOp::AShr, words(0, 1 << 31), words(64, 0)), words(!0 << 31, 0xffff_ffff));
}
