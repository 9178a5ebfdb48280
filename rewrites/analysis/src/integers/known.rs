//! What is known of an integer: some of its bits, and its bounds.

use wavefold_dialects::prelude::*;

use super::predicates::opposite;

/// The bits and the unsigned bounds that an integer has, unless it is poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    pub(super) width: u32,
    pub(super) zeros: u128,
    pub(super) ones: u128,
    pub(super) min: u128,
    pub(super) max: u128,
}

/// A number whose lowest `bits` bits are set.
pub(super) fn low_bits(bits: u32) -> u128 {
    u128::MAX.checked_shr(128u32.saturating_sub(bits)).unwrap_or(0)
}

impl Known {
    /// Any integer of `width` bits, which are at most 128.
    pub fn any(width: u32) -> Self {
        Self { width, zeros: 0, ones: 0, min: 0, max: low_bits(width) }
    }

    /// The low `width` bits of `value`.
    pub fn constant(width: u32, value: u128) -> Self {
        Self::any(width).with_bits(!value, value)
    }

    /// Its value, if it has only one.
    pub fn as_constant(self) -> Option<u128> {
        (self.min == self.max).then_some(self.min)
    }

    /// The least value that it may have, as an unsigned number.
    pub fn min(self) -> u128 {
        self.min
    }

    /// The greatest value that it may have, as an unsigned number.
    pub fn max(self) -> u128 {
        self.max
    }

    /// The bits that are 0.
    pub fn zeros(self) -> u128 {
        self.zeros
    }

    /// The bits that are 1.
    pub fn ones(self) -> u128 {
        self.ones
    }

    /// Whether it cannot be 0.
    pub fn is_nonzero(self) -> bool {
        self.min > 0
    }

    /// Whether its sign bit is 0.
    pub fn is_non_negative(self) -> bool {
        self.max <= self.all() >> 1
    }

    /// How many of its low bits are 0.
    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// The largest power of two that divides it, up to the 2³² that LLVM allows an alignment.
    pub fn alignment(self) -> u64 {
        1 << self.trailing_zeros().min(32)
    }

    /// Its remainder by a power of two.
    pub fn remainder(self, power_of_two: u64) -> Option<u64> {
        let low = u128::from(power_of_two - 1);
        ((self.zeros | self.ones) & low == low).then_some((self.ones & low) as u64)
    }

    /// The outcome of `icmp predicate self, other`, if it has only one.
    pub fn compare(self, predicate: ICmp, other: Self) -> Option<bool> {
        let is_less = |left: Self, right: Self| match () {
            _ if left.max < right.min => Some(true),
            _ => (left.min >= right.max).then_some(false),
        };
        let differ = (self.zeros & other.ones) | (self.ones & other.zeros) != 0;
        match predicate {
            ICmp::EQ if differ || self.max < other.min || other.max < self.min => Some(false),
            ICmp::EQ => self.as_constant().and(other.as_constant()).map(|_| true),
            ICmp::ULT => is_less(self, other),
            ICmp::SLT => is_less(self.in_signed_order(), other.in_signed_order()),
            ICmp::UGT => other.compare(ICmp::ULT, self),
            ICmp::SGT => other.compare(ICmp::SLT, self),
            _ => self.compare(opposite(predicate), other).map(|outcome| !outcome),
        }
    }

    fn all(self) -> u128 {
        low_bits(self.width)
    }

    /// With the sign bit flipped, which makes the signed order the unsigned one.
    fn in_signed_order(self) -> Self {
        let sign = 1 << (self.width - 1);
        let flipped = self.xor(Self::constant(self.width, sign));
        match (self.min ^ self.max) & sign {
            0 => flipped.within(self.min ^ sign, self.max ^ sign),
            _ => flipped,
        }
    }

    /// Adds bits that are known to be 0 and 1.
    pub(super) fn with_bits(self, zeros: u128, ones: u128) -> Self {
        let (zeros, ones) = ((self.zeros | zeros) & self.all(), (self.ones | ones) & self.all());
        Self { zeros, ones, ..self }.within(ones, !zeros & self.all())
    }

    /// Adds bounds. Facts that contradict each other describe poison, and are dropped.
    pub(super) fn within(self, min: u128, max: u128) -> Self {
        let (min, max) = (self.min.max(min), self.max.min(max));
        let shared = self.all() & !low_bits(128 - (min ^ max).leading_zeros());
        let (zeros, ones) = (self.zeros | (shared & !min), self.ones | (shared & min));
        if min > max || zeros & ones != 0 {
            return Self::any(self.width);
        }
        Self { width: self.width, zeros, ones, min, max }
    }

    pub(super) fn with_trailing_zeros(self, count: u32) -> Self {
        self.with_bits(low_bits(count), 0)
    }

    /// Adds that `icmp predicate self, other` is true.
    pub(super) fn given(self, predicate: ICmp, other: Self) -> Self {
        let both_non_negative = self.is_non_negative() && other.is_non_negative();
        let signed_max = self.all() >> 1;
        match predicate {
            ICmp::EQ => self.with_bits(other.zeros, other.ones).within(other.min, other.max),
            ICmp::NE if other.max == 0 => self.within(1, u128::MAX),
            ICmp::ULT => self.within(0, other.max.saturating_sub(1)),
            ICmp::ULE => self.within(0, other.max),
            ICmp::UGT => self.within(other.min.saturating_add(1), u128::MAX),
            ICmp::UGE => self.within(other.min, u128::MAX),
            ICmp::SLT if both_non_negative => self.given(ICmp::ULT, other),
            ICmp::SLE if both_non_negative => self.given(ICmp::ULE, other),
            ICmp::SGT if other.min == self.all() => self.within(0, signed_max),
            ICmp::SGT if other.is_non_negative() => self.within(other.min + 1, signed_max),
            ICmp::SGE if other.is_non_negative() => self.within(other.min, signed_max),
            _ => self,
        }
    }

    /// What holds of a value that is this or `other`.
    pub fn or_else(self, other: Self) -> Self {
        Self::any(self.width)
            .with_bits(self.zeros & other.zeros, self.ones & other.ones)
            .within(self.min.min(other.min), self.max.max(other.max))
    }

    /// Truncated, or extended with zeros.
    pub fn resize(self, width: u32) -> Self {
        let bits = Self::any(width).with_bits(self.zeros | !self.all(), self.ones);
        if self.max <= low_bits(width) { bits.within(self.min, self.max) } else { bits }
    }

    /// Truncated, or extended with its sign.
    pub fn resize_signed(self, width: u32) -> Self {
        if width <= self.width || self.is_non_negative() {
            return self.resize(width);
        }
        let high = if self.min > self.all() >> 1 { !self.all() } else { 0 };
        Self::any(width).with_bits(self.zeros, self.ones | high).within(self.min, u128::MAX)
    }

    pub(super) fn xor(self, other: Self) -> Self {
        Self::any(self.width).with_bits(
            (self.zeros & other.zeros) | (self.ones & other.ones),
            (self.zeros & other.ones) | (self.ones & other.zeros),
        )
    }
}
