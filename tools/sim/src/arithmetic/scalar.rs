//! Operations on one word a lane.

use super::float::{self, FloatOp, Format, Relations};
use super::integer::{IntOp, Promises, low_bits, sign_extend};
use super::word::Word;

/// An operation on up to three words. Operands that it does not use are zero.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum ScalarOp {
    Int {
        op: IntOp,
        width: u8,
        promises: Promises,
    },
    Compare {
        holds: Relations,
        signed: bool,
        width: u8,
    },
    /// Truncates or extends.
    Resize {
        from: u8,
        to: u8,
        signed: bool,
    },
    Float(FloatOp, Format),
    FloatCompare(Relations, Format),
    FloatToFloat {
        from: Format,
        to: Format,
    },
    IntToFloat {
        from: u8,
        signed: bool,
        to: Format,
    },
    FloatToInt {
        from: Format,
        to: u8,
        signed: bool,
        saturate: bool,
    },
}

impl ScalarOp {
    pub const fn int(op: IntOp, width: u8) -> Self {
        Self::Int { op, width, promises: Promises::NONE }
    }

    pub fn apply(self, operands: [Word; 3]) -> Word {
        if operands.iter().any(|word| word.poison) {
            Word::POISON
        } else if operands.iter().any(|word| word.undefined != 0) {
            self.propagate(operands)
        } else {
            self.evaluate(operands[0].bits, operands[1].bits, operands[2].bits).into()
        }
    }

    /// The result for defined operands; `None` is poison.
    #[inline(always)]
    pub fn evaluate(self, a: u64, b: u64, c: u64) -> Option<u64> {
        match self {
            Self::Int { op, width, promises } => {
                promises.kept(op, width, a, b).then(|| op.evaluate(width, a, b, c))?
            }
            Self::Compare { holds, signed, width } => {
                let order = if signed {
                    sign_extend(a, width).cmp(&sign_extend(b, width))
                } else {
                    a.cmp(&b)
                };
                Some(holds.contains(Some(order)).into())
            }
            Self::Resize { from, to, signed } => {
                let extended = if signed { sign_extend(a, from) as u64 } else { a };
                Some(extended & low_bits(to))
            }
            Self::Float(op, format) => Some(op.evaluate(format, a, b, c)),
            Self::FloatCompare(holds, format) => {
                Some(holds.contains(format.decode(a).partial_cmp(&format.decode(b))).into())
            }
            Self::FloatToFloat { from, to } => Some(to.encode(from.decode(a))),
            Self::IntToFloat { from, signed, to } => {
                let value = if signed { sign_extend(a, from).into() } else { a.into() };
                Some(to.encode_integer(value))
            }
            Self::FloatToInt { from, to, signed, saturate } => {
                float::to_integer(from.decode(a), to, signed, saturate)
            }
        }
    }

    /// The width of the result in bits.
    pub(super) fn width(self) -> u8 {
        match self {
            Self::Int { width, .. } => width,
            Self::Compare { .. } | Self::FloatCompare(..) | Self::Float(FloatOp::IsClass, _) => 1,
            Self::Resize { to, .. } | Self::FloatToInt { to, .. } => to,
            Self::Float(FloatOp::Exponent, _) => 32,
            Self::Float(_, to) | Self::FloatToFloat { to, .. } | Self::IntToFloat { to, .. } => {
                to.width()
            }
        }
    }
}
