//! Memory as separate named regions.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::argument::Element;
use crate::bytes::Bytes;
use crate::fault::FaultKind;
use crate::incident::Culprit;
use crate::origins::Origin;
use crate::outcome::Output;
use crate::paged::Paged;
use crate::races::Shadow;
use crate::writes::Writes;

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
    /// Which argument it is, or which blank variable that may have been filled before the launch.
    pub input: Option<Output>,
    pub is_from_host: bool,
    /// Of an input, the first offsets that pointers were loaded from before any was stored.
    pub loaded_pointers: BTreeSet<usize>,
    pub is_dynamic_lds: bool,
    /// The type of the first access that had one.
    pub accessed_as: Option<Element>,
    pub writes: Writes,
    /// For each byte that an undefined value was stored to, where that came from.
    pub origins: Paged<Origin>,
    /// For each such byte of an output, who stored it.
    pub spoilers: Paged<Option<Culprit>>,
    pub shadow: Shadow,
}

impl Region {
    pub fn new(name: impl Into<Rc<str>>, base: u64, bytes: Bytes) -> Self {
        let size = bytes.len() as u64;
        Self {
            name: name.into(),
            base,
            size,
            bytes,
            writable: true,
            owners: u64::MAX,
            output: None,
            input: None,
            is_from_host: true,
            loaded_pointers: BTreeSet::new(),
            is_dynamic_lds: false,
            accessed_as: None,
            writes: Writes::default(),
            origins: Paged::default(),
            spoilers: Paged::default(),
            shadow: Shadow::default(),
        }
    }

    /// The region with a copy of its contents for each lane.
    pub fn for_each_lane(mut self, lanes: u32) -> Self {
        let stride = self.lane_stride();
        let mut copies = Bytes::undefined(stride * lanes as usize);
        for offset in self.bytes.differences(&Bytes::undefined(self.bytes.len())) {
            for lane in 0..lanes as usize {
                copies.write(lane * stride + offset, 8, self.bytes.read(offset, 8));
            }
        }
        self.bytes = copies;
        self
    }

    pub fn note_pointer(&mut self, offset: usize) {
        const MOST: usize = 1 << 12;
        if self.input.is_some()
            && self.loaded_pointers.len() < MOST
            && !self.writes.is_written(offset)
        {
            self.loaded_pointers.insert(offset);
        }
    }

    pub fn lane_stride(&self) -> usize {
        self.size.next_multiple_of(4) as usize
    }

    pub fn end(&self) -> u64 {
        self.base + self.size
    }
}

/// An access that lies before or after a region.
pub(crate) struct Miss {
    pub input: Option<Output>,
    pub is_dynamic_lds: bool,
    pub offset: i64,
    pub size: u64,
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

    /// The address after the last region.
    pub fn end(&self) -> u64 {
        self.regions.last().map_or(0, Region::end)
    }

    /// The index of the region that holds `size` bytes at `address`.
    ///
    /// The access may run on to the next multiple of `slack`, a power of two, as a narrow load or atomic does once
    /// it is widened.
    #[inline]
    pub fn find(&self, address: u64, size: u64, slack: u64) -> Option<usize> {
        let index = self.regions.partition_point(|region| region.base <= address).checked_sub(1)?;
        let end = self.regions[index].end();
        (address < end && size <= ((end + slack - 1) & !(slack - 1)) - address).then_some(index)
    }

    /// The fault for an access that [`find`](Self::find) refused.
    pub fn out_of_bounds(
        &self,
        memory: &str,
        address: u64,
        size: u64,
    ) -> (FaultKind, Option<Miss>) {
        const NEAR: u64 = 1 << 28;
        let distance = |region: &&Region| {
            region.base.saturating_sub(address).max(address.saturating_sub(region.end()))
        };
        let nearest =
            self.regions.iter().filter(|region| distance(region) < NEAR).min_by_key(distance);
        let Some(Region { name, base, size: available, input, is_dynamic_lds, .. }) = nearest
        else {
            let words =
                format!("{size} bytes at address {address:#x} of {memory}, where nothing is");
            return (FaultKind::OutOfBounds(words), None);
        };
        let offset = address.wrapping_sub(*base) as i64;
        let words = format!(
            "{size} bytes at offset {offset} of {name}, which has {available} bytes of {memory}"
        );
        let miss = Miss { input: input.clone(), is_dynamic_lds: *is_dynamic_lds, offset, size };
        (FaultKind::OutOfBounds(words), Some(miss))
    }
}
