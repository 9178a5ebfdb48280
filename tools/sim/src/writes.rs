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
    /// Whether its order was open anyway. One lane's additions have a fixed order, and a
    /// sum of 16 bits rounds so coarsely that another order can give anything.
    pub fn is_contended(self) -> bool {
        self.adder.is_none() && self.format.width() > 16
    }
}

/// The atomic float adds of a whole launch, those in LDS included.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Summing {
    pub all: Rounding,
    pub contended: Rounding,
}

/// How far some sums may be off in another order.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rounding {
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

    pub fn is_written(&self, byte: usize) -> bool {
        self.written.get(byte)
    }

    pub fn written_bytes(&self) -> impl Iterator<Item = usize> {
        self.written.entries().map(|(byte, _)| byte)
    }

    pub fn floats(&self) -> impl Iterator<Item = (usize, Format)> {
        self.floats.entries().filter_map(|(offset, format)| Some((offset, format?)))
    }

    #[inline]
    pub fn sum_in(&self, bytes: Range<usize>) -> Option<Sum> {
        let (offset, &sum) = self.sums.range(..bytes.end).next_back()?;
        (offset + usize::from(sum.format.width() / 8) > bytes.start).then_some(sum)
    }
}

impl Summing {
    fn of(&mut self, sum: Sum) -> impl Iterator<Item = &mut Rounding> {
        std::iter::once(&mut self.all).chain(sum.is_contended().then_some(&mut self.contended))
    }

    pub fn note_addend(&mut self, sum: Sum) {
        for rounding in self.of(sum) {
            rounding.addends += 1;
            rounding.rounding_error = rounding.rounding_error.max(sum.format.rounding_error());
            rounding.largest_magnitude = rounding.largest_magnitude.max(sum.magnitude);
        }
    }

    pub fn note_read(&mut self, sum: Sum) {
        self.of(sum).for_each(|rounding| rounding.is_read = true);
    }

    pub fn learn(&mut self, other: Self) {
        for (ours, theirs) in [(&mut self.all, other.all), (&mut self.contended, other.contended)] {
            ours.addends = ours.addends.max(theirs.addends);
            ours.rounding_error = ours.rounding_error.max(theirs.rounding_error);
            ours.largest_magnitude = ours.largest_magnitude.max(theirs.largest_magnitude);
            ours.is_read |= theirs.is_read;
        }
    }
}
