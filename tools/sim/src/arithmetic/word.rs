//! One lane's value, with the bits that it lacks.

use super::integer::low_bits;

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
