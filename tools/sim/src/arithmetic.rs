//! What one lane computes, as LLVM's language reference defines it.

mod float;
mod integer;
mod undefined;
mod wide;

pub(crate) use float::{FloatOp, Format, Relations};
pub(crate) use integer::{IntOp, Promises, low_bits, sign_extend};
pub(crate) use wide::WideOp;

/// Up to 64 bits of one lane's value. Bits above the value's width are zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Word {
    pub bits: u64,
    /// The bits that came from `undef` or from memory that nothing wrote. They are zero in `bits`.
    pub undefined: u64,
    pub poison: bool,
}

impl Word {
    pub const ZERO: Self = Self::new(0);
    pub const POISON: Self = Self { bits: 0, undefined: 0, poison: true };

    pub const fn new(bits: u64) -> Self {
        Self::partial(bits, 0)
    }

    pub const fn partial(bits: u64, undefined: u64) -> Self {
        Self { bits: bits & !undefined, undefined, poison: false }
    }

    /// The value, if every bit of it is defined.
    pub fn known(self) -> Option<u64> {
        (!self.poison && self.undefined == 0).then_some(self.bits)
    }

    /// The bits that hold no value, for whichever reason.
    pub fn unknown_bits(self) -> u64 {
        if self.poison { u64::MAX } else { self.undefined }
    }

    /// Whether two words are equal, if that can be told.
    ///
    /// A retry loop on one byte compares the whole word around it with an earlier copy, though
    /// the other bytes may never have been written. So words that lack the same bits, but not all
    /// `width` of them, are compared on the rest.
    pub fn equals(self, other: Self, width: u8) -> Option<bool> {
        let unknown = self.unknown_bits() | other.unknown_bits();
        if (self.bits ^ other.bits) & !unknown != 0 {
            return Some(false);
        }
        (self.undefined == other.undefined && !unknown & low_bits(width) != 0).then_some(true)
    }
}

impl From<bool> for Word {
    fn from(value: bool) -> Self {
        Self::new(value.into())
    }
}

impl From<Option<u64>> for Word {
    fn from(value: Option<u64>) -> Self {
        value.map_or(Self::POISON, Self::new)
    }
}

/// An operation on up to three words. Operands that it does not use are zero.
#[derive(Clone, Copy, Debug)]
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
            undefined::propagate(self, operands)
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
    fn width(self) -> u8 {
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

#[cfg(test)]
mod tests;
