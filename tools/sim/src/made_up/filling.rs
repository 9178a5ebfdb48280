//! What made-up buffers hold.

use fastrand::Rng;

use crate::argument::{Buffer, Element};
use crate::arithmetic::low_bits;

/// One more than a row of lanes, so that each single bit falls on another lane of its row.
const BIT_SPACING: usize = 17;

/// Small numbers soon saturate a minimum, a maximum, an `and` or an `or`, and hide a wrong scan
/// from then on. Each of the others starts at the identity of some of these and keeps moving on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Filling {
    Small,
    Zeros,
    /// As the offsets of rows are, each a little above the last.
    Counting,
    /// Large as integers, and as the bits of floats too.
    Large,
    /// This number, and those on either side of it.
    Around(i64),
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

    pub fn description(self) -> String {
        let words = match self {
            Self::Around(number) => return format!("numbers around {number}"),
            Self::Zeros => "zeros",
            Self::Large => "large numbers",
            Self::Counting => "numbers that count up",
            Self::Small => "small numbers",
            Self::Rising => "rising numbers",
            Self::Falling => "falling numbers",
            Self::SingleBits => "single bits",
            Self::Rounding => "floats whose sums round",
            Self::SingleHoles => "complements of single bits",
        };
        words.into()
    }

    pub fn buffer(self, element: Element, length: usize, random: &mut Rng) -> Buffer {
        Buffer::from_bits(element, (0..length).map(|index| self.bits(element, index, random)))
    }

    fn bits(self, element: Element, index: usize, random: &mut Rng) -> u64 {
        // Floats stay small, so that no order of adding them overflows.
        let width = if element.format().is_some() { 10 } else { element.width() };
        let value: i64 = match self {
            Self::Zeros => return 0,
            Self::Large => return (0x48 << (element.width().max(8) - 8)) + random.u64(..8),
            Self::Counting => return element.encode(2 * index as i64),
            Self::Around(number) => {
                return element.encode(number.wrapping_add([0, 1, 0, -1][random.usize(..4)]));
            }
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
