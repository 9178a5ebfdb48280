//! What a launch did to memory, as far as that decides how results are compared.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::arithmetic::Format;

/// The writes to one region.
#[derive(Clone, Debug, Default)]
pub(crate) struct Writes {
    /// For each byte up to the last that was written, whether it was.
    written: Vec<bool>,
    /// For each byte, the float that was stored starting there.
    floats: Vec<Option<Format>>,
    /// The floats that were added to atomically, by their first byte.
    pub sums: BTreeMap<usize, Sum>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sum {
    pub format: Format,
    /// The magnitudes of the first value and all addends together, which bound every partial sum.
    pub magnitude: f64,
}

/// The atomic float adds of a whole launch, those in LDS included.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summing {
    pub addends: u64,
    /// Of the coarsest format.
    pub rounding_error: f64,
    pub largest_magnitude: f64,
    /// Whether the kernel saw a sum, so that its rounding may have spread to other floats.
    pub is_read: bool,
}

/// The value at `index`, after growing the list to hold it.
fn entry<T: Clone + Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if list.len() <= index {
        list.resize(index + 1, T::default());
    }
    &mut list[index]
}

impl Writes {
    pub fn note_bytes(&mut self, bytes: Range<usize>) {
        bytes.rev().for_each(|byte| *entry(&mut self.written, byte) = true);
    }

    pub fn note_float(&mut self, offset: usize, format: Format) {
        *entry(&mut self.floats, offset) = Some(format);
    }

    /// Gives the sum's magnitude so far.
    pub fn note_addend(&mut self, offset: usize, format: Format, old: u64, addend: u64) -> f64 {
        let magnitude =
            |bits| Some(format.decode(bits).abs()).filter(|x| x.is_finite()).unwrap_or(0.0);
        let sum = self.sums.entry(offset).or_insert(Sum { format, magnitude: 0.0 });
        // A store in between may have raised the value.
        sum.magnitude = (sum.magnitude.max(magnitude(old)) + magnitude(addend)).min(f64::MAX);
        sum.magnitude
    }

    /// Takes in the floats and sums that another form of the kernel showed.
    pub fn learn(&mut self, other: &Self) {
        other
            .floats()
            .for_each(|(offset, format)| _ = entry(&mut self.floats, offset).get_or_insert(format));
        other.sums.iter().for_each(|(&offset, &sum)| _ = self.sums.entry(offset).or_insert(sum));
    }

    pub fn written_bytes(&self) -> impl Iterator<Item = usize> {
        self.written.iter().enumerate().filter_map(|(byte, &written)| written.then_some(byte))
    }

    pub fn floats(&self) -> impl Iterator<Item = (usize, Format)> {
        self.floats.iter().enumerate().filter_map(|(offset, &format)| Some((offset, format?)))
    }

    #[inline]
    pub fn has_sum_in(&self, bytes: Range<usize>) -> bool {
        let last = self.sums.range(..bytes.end).next_back();
        last.is_some_and(|(offset, sum)| offset + usize::from(sum.format.width() / 8) > bytes.start)
    }
}

impl Summing {
    pub fn learn(&mut self, other: Self) {
        self.addends = self.addends.max(other.addends);
        self.rounding_error = self.rounding_error.max(other.rounding_error);
        self.largest_magnitude = self.largest_magnitude.max(other.largest_magnitude);
        self.is_read |= other.is_read;
    }
}
