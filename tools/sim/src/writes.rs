//! What a launch did to memory, as far as that decides how results are compared.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::arithmetic::Format;
use crate::paged::Paged;

/// The writes to one region.
#[derive(Clone, Debug, Default)]
pub(crate) struct Writes {
    written: Paged<bool>,
    /// For each byte, the float that was stored starting there.
    floats: Paged<Option<Format>>,
    /// The floats that were added to atomically, by their first byte.
    pub sums: BTreeMap<usize, Sum>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sum {
    pub format: Format,
    /// The magnitudes of the first value and all addends together, which bound every partial sum.
    pub magnitude: f64,
    pub addends: u64,
    /// The work-item that made all the additions, while there is one.
    adder: Option<u64>,
}

impl Sum {
    /// Whether a rewrite may add in another order. One lane's additions have a fixed order, and a
    /// sum of 16 bits rounds so coarsely that another order can give anything.
    pub fn may_be_regrouped(self) -> bool {
        self.adder.is_none() && self.format.width() > 16
    }
}

/// The atomic float adds of a whole launch, those in LDS included.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summing {
    pub has_sums: bool,
    /// This and the rest are of the sums that may be regrouped.
    pub addends: u64,
    /// Of the coarsest format.
    pub rounding_error: f64,
    pub largest_magnitude: f64,
    /// Whether the kernel saw a sum, so that its rounding may have spread to other floats.
    pub is_read: bool,
}

impl Writes {
    pub fn note_bytes(&mut self, bytes: Range<usize>) {
        self.written.fill(bytes, true);
    }

    pub fn note_float(&mut self, offset: usize, format: Format) {
        self.floats.set(offset, Some(format));
    }

    /// Gives the sum so far.
    pub fn note_addend(
        &mut self,
        offset: usize,
        format: Format,
        [old, addend]: [u64; 2],
        work_item: u64,
    ) -> Sum {
        let magnitude =
            |bits| Some(format.decode(bits).abs()).filter(|x| x.is_finite()).unwrap_or(0.0);
        let sum = self.sums.entry(offset).or_insert(Sum {
            format,
            magnitude: 0.0,
            addends: 0,
            adder: Some(work_item),
        });
        sum.addends += 1;
        sum.adder.take_if(|adder| *adder != work_item);
        // A store in between may have raised the value.
        sum.magnitude = (sum.magnitude.max(magnitude(old)) + magnitude(addend)).min(f64::MAX);
        *sum
    }

    /// Takes in the floats and sums that another form of the kernel showed.
    pub fn learn(&mut self, other: &Self) {
        for (offset, format) in other.floats() {
            self.floats.set(offset, self.floats.get(offset).or(Some(format)));
        }
        other.sums.iter().for_each(|(&offset, &sum)| _ = self.sums.entry(offset).or_insert(sum));
    }

    pub fn written_bytes(&self) -> impl Iterator<Item = usize> {
        self.written.entries().map(|(byte, _)| byte)
    }

    pub fn floats(&self) -> impl Iterator<Item = (usize, Format)> {
        self.floats.entries().filter_map(|(offset, format)| Some((offset, format?)))
    }

    #[inline]
    pub fn has_regroupable_sum_in(&self, bytes: Range<usize>) -> bool {
        let last = self.sums.range(..bytes.end).next_back();
        last.is_some_and(|(offset, sum)| {
            sum.may_be_regrouped() && offset + usize::from(sum.format.width() / 8) > bytes.start
        })
    }
}

impl Summing {
    pub fn note(&mut self, sum: Sum, is_read: bool) {
        self.has_sums = true;
        if sum.may_be_regrouped() {
            self.addends += 1;
            self.rounding_error = self.rounding_error.max(sum.format.rounding_error());
            self.largest_magnitude = self.largest_magnitude.max(sum.magnitude);
            self.is_read |= is_read;
        }
    }

    pub fn learn(&mut self, other: Self) {
        self.addends = self.addends.max(other.addends);
        self.rounding_error = self.rounding_error.max(other.rounding_error);
        self.largest_magnitude = self.largest_magnitude.max(other.largest_magnitude);
        self.is_read |= other.is_read;
    }
}
