//! What made-up buffers hold.

use fastrand::Rng;

use crate::argument::{Buffer, Element};
use crate::arithmetic::low_bits;

/// One more than a row of lanes, so that each single bit falls on another lane of its row.
const BIT_SPACING: usize = 17;

/// Small numbers soon saturate a minimum, a maximum, an `and` or an `or`, and hide a wrong scan
/// from then on. Each of the others starts at the identity of some of these and keeps moving on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Filling {
    Small,
    Rising,
    Falling,
    SingleBits,
    SingleHoles,
    /// Floats whose sums round, so that their order shows.
    Rounding,
}

impl Filling {
    pub const FURTHER: [Self; 4] =
        [Self::Rising, Self::Falling, Self::SingleBits, Self::SingleHoles];

    pub fn description(self) -> &'static str {
        match self {
            Self::Small => "small numbers",
            Self::Rising => "rising numbers",
            Self::Falling => "falling numbers",
            Self::SingleBits => "single bits",
            Self::Rounding => "floats whose sums round",
            Self::SingleHoles => "complements of single bits",
        }
    }

    pub fn buffer(self, element: Element, length: usize, random: &mut Rng) -> Buffer {
        Buffer::from_bits(element, (0..length).map(|index| self.bits(element, index, random)))
    }

    fn bits(self, element: Element, index: usize, random: &mut Rng) -> u64 {
        // Floats stay small, so that no order of adding them overflows.
        let width = if element.format().is_some() { 10 } else { element.width() };
        let value: i64 = match self {
            Self::Rounding if let Some(format) = element.format() => {
                let exponent = random.i32(0..i32::from(format.fraction_width()) + 3);
                return format.encode((1.0 + random.f64_inclusive()) * 2f64.powi(exponent));
            }
            Self::Small | Self::Rounding => return element.encode(random.i64(0..12)),
            Self::Rising | Self::Falling => {
                // With noise, the highest so far is not always the nearest.
                let noise = if index == 0 { 0 } else { random.u64(..16) };
                (-1 << (width - 1)) + ((index as u64 + noise) & low_bits(width)) as i64
            }
            Self::SingleBits | Self::SingleHoles => {
                i64::from(index % BIT_SPACING == 2) << (index / BIT_SPACING % usize::from(width))
            }
        };
        let value = if matches!(self, Self::Falling | Self::SingleHoles) { !value } else { value };
        element.format().map_or(element.encode(value), |format| format.encode(value as f64 / 64.0))
    }
}
