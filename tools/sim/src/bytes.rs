//! Bytes, with a record of the bits that nothing has defined.

use std::ops::Range;

use crate::arithmetic::{Word, low_bits};
use crate::paged::{PAGE, Paged};

/// The most bytes of one buffer or variable.
pub(crate) const MAX_REGION: u64 = 1 << 31;

#[derive(Clone, Debug)]
pub(crate) struct Bytes {
    values: Paged<u8>,
    undefined: Paged<u8>,
}

impl Default for Bytes {
    fn default() -> Self {
        Self::zeros(0)
    }
}

impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.differences(other).next().is_none()
    }
}

impl Bytes {
    /// Equal bytes may hash apart, where one has a page that the other leaves blank.
    pub fn pages(&self) -> impl std::hash::Hash {
        (&self.values, &self.undefined)
    }

    pub fn defined(values: &[u8]) -> Self {
        let mut bytes = Self::zeros(values.len());
        bytes.copy_in(0, values);
        bytes
    }

    pub fn zeros(size: usize) -> Self {
        Self { values: Paged::new(size, 0), undefined: Paged::new(size, 0) }
    }

    pub fn undefined(size: usize) -> Self {
        Self { values: Paged::new(size, 0), undefined: Paged::new(size, 0xff) }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// The values, with zeros for undefined bits.
    pub fn to_vec(&self) -> Vec<u8> {
        (0..self.len()).map(|offset| self.values.get(offset)).collect()
    }

    /// The bytes over and over, or cut short, to make `size` of them.
    pub fn cycled(&self, size: usize) -> Self {
        Self { values: self.values.cycled(size), undefined: self.undefined.cycled(size) }
    }

    /// Reads `width` bits. Bytes past the end are undefined.
    #[inline]
    pub fn read(&self, offset: usize, width: u8) -> Word {
        let present = self.len().saturating_sub(offset).min(8) as u8;
        let undefined = self.undefined.word(offset) | !low_bits(8 * present);
        Word::partial(self.values.word(offset) & low_bits(width), undefined & low_bits(width))
    }

    /// Writes the bytes that hold `width` bits, leaving out any past the end, and tells whether
    /// that changed anything.
    #[inline]
    pub fn write(&mut self, offset: usize, width: u8, word: Word) -> bool {
        let size = self.len().saturating_sub(offset).min(width.div_ceil(8).into());
        self.values.set_word(offset, size, word.bits)
            | self.undefined.set_word(offset, size, word.unknown_bits() & low_bits(width))
    }

    /// Sets the values of bytes that are defined.
    pub fn copy_in(&mut self, offset: usize, values: &[u8]) {
        self.values.copy_in(offset, values);
    }

    pub fn undefine(&mut self, bytes: Range<usize>) {
        self.undefined.fill(bytes, 0xff);
    }

    /// The offsets at which two arrays of one length differ, from the lowest up.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = usize> {
        let same = |page| {
            self.values.has_same_page(&other.values, page)
                && self.undefined.has_same_page(&other.undefined, page)
        };
        (0..self.len().div_ceil(PAGE))
            .filter(move |&page| !same(page))
            .flat_map(|page| page * PAGE..self.len().min((page + 1) * PAGE))
            .filter(|&offset| self.read(offset, 8) != other.read(offset, 8))
    }
}
