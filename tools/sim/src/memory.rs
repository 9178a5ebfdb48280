//! Memory as separate named regions, with a record of the bits that nothing has defined.

use std::rc::Rc;

use crate::argument::Element;
use crate::arithmetic::{Word, low_bits};
use crate::fault::FaultKind;
use crate::writes::Writes;

/// The most bytes of one buffer or variable.
pub(crate) const MAX_REGION: u64 = 1 << 31;

/// Bytes, and for each the bits that hold no value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Bytes {
    pub values: Vec<u8>,
    /// Empty while every bit is defined.
    pub undefined: Vec<u8>,
}

impl Bytes {
    pub fn defined(values: Vec<u8>) -> Self {
        Self { values, undefined: Vec::new() }
    }

    pub fn undefined(size: usize) -> Self {
        Self { values: vec![0; size], undefined: vec![0xff; size] }
    }

    /// Reads `width` bits. Bytes past the end are undefined.
    #[inline]
    pub fn read(&self, offset: usize, width: u8) -> Word {
        let size = usize::from(width.div_ceil(8));
        let present = self.values.len().saturating_sub(offset).min(size);
        let gather = |bytes: &[u8]| {
            let part = bytes.get(offset..offset + present).unwrap_or_default();
            part.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
        };
        let undefined = gather(&self.undefined) | !low_bits(8 * present as u8);
        Word::partial(gather(&self.values) & low_bits(width), undefined & low_bits(width))
    }

    /// Writes the bytes that hold `width` bits, leaving out any past the end, and tells whether
    /// that changed anything.
    #[inline]
    pub fn write(&mut self, offset: usize, width: u8, word: Word) -> bool {
        let undefined = word.unknown_bits() & low_bits(width);
        if undefined != 0 && self.undefined.is_empty() {
            self.undefined = vec![0; self.values.len()];
        }
        let mut changed = false;
        for (bytes, bits) in [(&mut self.values, word.bits), (&mut self.undefined, undefined)] {
            let place = bytes.iter_mut().skip(offset).take(width.div_ceil(8).into());
            for (byte, new) in place.zip(bits.to_le_bytes()) {
                changed |= std::mem::replace(byte, new) != new;
            }
        }
        changed
    }
}

/// One buffer, variable or stack slot.
#[derive(Clone)]
pub(crate) struct Region {
    pub name: Rc<str>,
    pub base: u64,
    pub size: u64,
    /// In private memory, one copy for each lane, each padded to whole 32-bit words.
    pub bytes: Bytes,
    pub writable: bool,
    /// Of a stack slot, the mask of the lanes that still need it.
    pub owners: u64,
    /// The index of the launch's output that this is.
    pub output: Option<usize>,
    /// The type of the first access that had one.
    pub accessed_as: Option<Element>,
    pub writes: Writes,
}

impl Region {
    pub fn new(name: impl Into<Rc<str>>, base: u64, bytes: Bytes) -> Self {
        let size = bytes.values.len() as u64;
        Self {
            name: name.into(),
            base,
            size,
            bytes,
            writable: true,
            owners: u64::MAX,
            output: None,
            accessed_as: None,
            writes: Writes::default(),
        }
    }

    /// The region with a copy of its contents for each lane.
    pub fn for_each_lane(mut self, lanes: u32) -> Self {
        let stride = self.lane_stride();
        self.bytes.undefined.resize(self.bytes.values.len(), 0);
        self.bytes.values.resize(stride, 0);
        self.bytes.undefined.resize(stride, 0xff);
        self.bytes.values = self.bytes.values.repeat(lanes as usize);
        self.bytes.undefined = self.bytes.undefined.repeat(lanes as usize);
        self
    }

    pub fn lane_stride(&self) -> usize {
        self.size.next_multiple_of(4) as usize
    }

    pub fn end(&self) -> u64 {
        self.base + self.size
    }
}

/// The regions of one address space, by rising address.
#[derive(Clone, Default)]
pub(crate) struct Segment {
    pub regions: Vec<Region>,
}

impl Segment {
    pub fn insert(&mut self, region: Region) {
        let index = self.regions.partition_point(|other| other.base <= region.base);
        self.regions.insert(index, region);
    }

    /// The index of the region that holds `size` bytes at `address`.
    ///
    /// The access may run on to the next multiple of `slack`, as a narrow load or atomic does once
    /// it is widened.
    #[inline]
    pub fn find(&self, address: u64, size: u64, slack: u64) -> Option<usize> {
        let index = self.regions.partition_point(|region| region.base <= address).checked_sub(1)?;
        let end = self.regions[index].end();
        (address < end && size <= end.next_multiple_of(slack) - address).then_some(index)
    }

    /// The fault for an access that [`find`](Self::find) refused.
    pub fn out_of_bounds(&self, memory: &str, address: u64, size: u64) -> FaultKind {
        const NEAR: u64 = 1 << 28;
        let distance = |region: &&Region| {
            region.base.saturating_sub(address).max(address.saturating_sub(region.end()))
        };
        let nearest =
            self.regions.iter().filter(|region| distance(region) < NEAR).min_by_key(distance);
        FaultKind::OutOfBounds(match nearest {
            Some(Region { name, base, size: available, .. }) => {
                let offset = address.wrapping_sub(*base) as i64;
                format!(
                    "{size} bytes at offset {offset} of {name}, which has {available} bytes of {memory}"
                )
            }
            None => format!("{size} bytes at address {address:#x} of {memory}, where nothing is"),
        })
    }
}
