//! Which bits of a result depend on undefined bits of the operands.
//!
//! Lowered code loads whole words around a byte and masks the rest away, so masking, shifting
//! and adding follow single bits. Any other operation makes its whole result undefined.

use super::float::Relations;
use super::integer::{IntOp, low_bits};
use super::scalar::ScalarOp;
use super::word::Word;

impl ScalarOp {
    pub(super) fn propagate(self, [a, b, _]: [Word; 3]) -> Word {
        let all = low_bits(self.width());
        let either = a.undefined | b.undefined;
        let highest = |word: Word| word.bits | word.undefined;
        // For operations that never lower a bit of the result when a bit of the operand rises.
        let between = |low: u64, high: u64| Word::partial(low & all, (low ^ high) & all);
        let carried = |low: u64, high: u64| Word::partial(low & all, (low ^ high | either) & all);
        let moved = |op: ScalarOp| match (
            op.evaluate(a.bits, b.bits, 0),
            op.evaluate(highest(a), b.bits, 0),
        ) {
            (Some(low), Some(high)) => between(low, high),
            _ => Word::POISON,
        };
        match self {
            ScalarOp::Int { op, width, .. } => match op {
                IntOp::And => between(a.bits & b.bits, highest(a) & highest(b)),
                IntOp::Nand => between(!(a.bits & b.bits), !(highest(a) & highest(b))),
                IntOp::Or => between(a.bits | b.bits, highest(a) | highest(b)),
                IntOp::Xor => Word::partial(a.bits ^ b.bits, either),
                IntOp::Add => {
                    carried(a.bits.wrapping_add(b.bits), highest(a).wrapping_add(highest(b)))
                }
                IntOp::Sub => {
                    carried(a.bits.wrapping_sub(highest(b)), highest(a).wrapping_sub(b.bits))
                }
                IntOp::Shl | IntOp::LShr | IntOp::AShr | IntOp::SwapBytes | IntOp::ReverseBits
                    if b.undefined == 0 =>
                {
                    moved(ScalarOp::int(op, width))
                }
                _ => Word::partial(0, all),
            },
            ScalarOp::Resize { .. } => moved(self),
            ScalarOp::Compare {
                holds: holds @ (Relations::EQUAL | Relations::DIFFERENT),
                width,
                ..
            } => match a.equals(b, width) {
                Some(equal) => (equal == (holds == Relations::EQUAL)).into(),
                None => Word::partial(0, 1),
            },
            _ => Word::partial(0, all),
        }
    }
}
