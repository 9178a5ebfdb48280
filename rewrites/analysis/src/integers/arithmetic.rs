//! What is known of the result of an integer instruction.

use wavefold_dialects::prelude::*;

use super::known::{Known, low_bits};

/// The operations on constants that the rules for bits and bounds do not settle.
fn divide_or_shift(opcode: Opcode, width: u32, left: u128, right: u128) -> Option<u128> {
    let signed = |value: u128| (value << (128 - width)) as i128 >> (128 - width);
    Some(match opcode {
        Opcode::URem => left.checked_rem(right)?,
        Opcode::SDiv => signed(left).checked_div(signed(right))? as u128,
        Opcode::SRem => signed(left).checked_rem(signed(right))? as u128,
        Opcode::AShr => signed(left).checked_shr(right.try_into().ok()?)? as u128,
        _ => return None,
    })
}

impl Known {
    /// The result of an integer instruction of two operands. Of another opcode's nothing is known.
    pub fn binary(self, opcode: Opcode, flags: Flags, right: Self) -> Self {
        let (left, any) = (self, Self::any(self.width));
        let no_unsigned_wrap = flags.contains(Flags::NUW);
        let never_wraps = flags.intersects(Flags::NUW | Flags::NSW);
        let are_non_negative = left.is_non_negative() && right.is_non_negative();
        let stays_non_negative = flags.contains(Flags::NSW) && are_non_negative;
        // The bounds of a sum or a product, which hold if it does not wrap.
        let bounded = |bits: Self, min: Option<u128>, max: Option<u128>| {
            let limit = if stays_non_negative { any.max >> 1 } else { any.max };
            match max.filter(|max| *max <= limit) {
                None if !no_unsigned_wrap && !stays_non_negative => bits,
                max => bits.within(min.unwrap_or(0), max.unwrap_or(limit)),
            }
        };
        // A multiple of the divisor has at least its low zeros.
        let low_remainder = || {
            let low = low_bits(right.trailing_zeros());
            any.with_bits(left.zeros & low, left.ones & low)
        };
        let shift = right.as_constant().filter(|by| *by < self.width.into()).map(|by| by as u32);
        if let (Some(left), Some(right)) = (left.as_constant(), right.as_constant())
            && let Some(result) = divide_or_shift(opcode, self.width, left, right)
        {
            return Self::constant(self.width, result);
        }
        match opcode {
            Opcode::And => any
                .with_bits(left.zeros | right.zeros, left.ones & right.ones)
                .within(0, left.max.min(right.max)),
            Opcode::Or => any
                .with_bits(left.zeros & right.zeros, left.ones | right.ones)
                .within(left.min.max(right.min), left.max.saturating_add(right.max)),
            Opcode::Xor => left.xor(right),
            Opcode::Add => bounded(
                left.sum(right, false),
                left.min.checked_add(right.min),
                left.max.checked_add(right.max),
            ),
            Opcode::Sub => {
                let bits = left.sum(right.xor(Self::constant(self.width, u128::MAX)), true);
                match no_unsigned_wrap || left.min >= right.max {
                    true => bits.within(
                        left.min.saturating_sub(right.max),
                        left.max.saturating_sub(right.min),
                    ),
                    false => bits,
                }
            }
            Opcode::Mul => {
                let settled = |of: Self| (of.zeros | of.ones).trailing_ones();
                let low = low_bits(settled(left).min(settled(right)));
                let product = left.ones.wrapping_mul(right.ones);
                let bits = any
                    .with_bits(!product & low, product & low)
                    .with_trailing_zeros(left.trailing_zeros() + right.trailing_zeros());
                let is_nonzero = never_wraps && left.is_nonzero() && right.is_nonzero();
                bounded(bits, left.min.checked_mul(right.min), left.max.checked_mul(right.max))
                    .within(is_nonzero.into(), u128::MAX)
            }
            Opcode::Shl => match shift {
                Some(by) => left
                    .binary(Opcode::Mul, flags & Flags::NUW, Self::constant(self.width, 1 << by))
                    .with_bits(left.zeros << by, left.ones << by),
                None => any.with_trailing_zeros(left.trailing_zeros()),
            }
            .within((never_wraps && left.is_nonzero()).into(), u128::MAX),
            Opcode::AShr if left.is_non_negative() => left.binary(Opcode::LShr, flags, right),
            Opcode::LShr => match shift {
                Some(by) => any
                    .with_bits(left.zeros >> by, left.ones >> by)
                    .within(left.min >> by, left.max >> by),
                None => any.within(0, left.max >> right.min.min(127)),
            },
            Opcode::SDiv if are_non_negative => left.binary(Opcode::UDiv, flags, right),
            Opcode::SRem if are_non_negative => left.binary(Opcode::URem, flags, right),
            Opcode::UDiv => any.within(left.min / right.max.max(1), left.max / right.min.max(1)),
            Opcode::URem if left.max < right.min => left,
            Opcode::SRem => low_remainder(),
            Opcode::URem => low_remainder().within(0, left.max.min(right.max.saturating_sub(1))),
            _ => any,
        }
    }

    /// A bit of a sum is known where both terms are, and the least and the greatest sum carry alike.
    fn sum(self, other: Self, carry: bool) -> Self {
        let add = |left: u128, right: u128| {
            let sum = left.wrapping_add(right).wrapping_add(carry.into());
            (sum, sum ^ left ^ right)
        };
        let (least, least_carries) = add(self.ones, other.ones);
        let (_, most_carries) = add(!self.zeros, !other.zeros);
        let settled =
            (self.zeros | self.ones) & (other.zeros | other.ones) & !(least_carries ^ most_carries);
        Self::any(self.width).with_bits(!least & settled, least & settled)
    }
}
