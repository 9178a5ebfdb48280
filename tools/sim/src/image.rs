//! The memory that a launch starts with, while it is being laid out.

use crate::abi::{FAR_MEMORY, FUNCTIONS, NEAR_MEMORY};
use crate::argument::Buffer;
use crate::bytes::Bytes;
use crate::memory::{Region, Segment};
use crate::outcome::{Output, Record};

/// The unused bytes after a region that has a 32-bit address, so that running past it is noticed.
const GAP: u64 = 1 << 12;

/// Where a new region goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Home {
    Global,
    /// Global memory that a 32-bit pointer can name.
    NearGlobal,
    Lds,
    Private,
}

pub(crate) struct Image {
    pub global: Segment,
    pub lds: Segment,
    /// As one lane has it.
    pub private: Segment,
    /// What [`Region::output`] counts.
    pub outputs: Vec<Record>,
    /// The first free address of each [`Home`].
    free: [u64; 4],
}

impl Image {
    pub fn new(first_lds_address: u64) -> Self {
        Self {
            global: Segment::default(),
            lds: Segment::default(),
            private: Segment::default(),
            outputs: Vec::new(),
            free: [FAR_MEMORY, NEAR_MEMORY, first_lds_address, GAP],
        }
    }

    /// Finds addresses for `size` bytes, which [`place`](Self::place) then fills.
    pub fn reserve(&mut self, home: Home, size: u64, align: u64) -> Result<u64, String> {
        let gap = if home == Home::Global { FUNCTIONS } else { GAP };
        let base = self.free[home as usize].next_multiple_of(align.max(gap));
        self.free[home as usize] = base + size + gap;
        if home != Home::Global && base + size >= FUNCTIONS {
            return Err("the memory that 32-bit pointers name takes more than 4 GiB".into());
        }
        Ok(base)
    }

    pub fn place(&mut self, home: Home, mut region: Region, output: Option<Record>) {
        region.output = output.is_some().then_some(self.outputs.len());
        self.outputs.extend(output);
        match home {
            Home::Global | Home::NearGlobal => self.global.insert(region),
            Home::Lds => self.lds.insert(region),
            Home::Private => self.private.insert(region),
        }
    }

    pub fn place_buffer(&mut self, home: Home, base: u64, output: Output, buffer: &Buffer) {
        let region = Region::new(output.to_string(), base, buffer.bytes.clone());
        let record = Record::new(output.clone(), buffer.element);
        self.place(home, Region { input: Some(output), ..region }, Some(record));
    }

    pub fn place_constant(&mut self, name: &str, base: u64, bytes: Bytes) {
        self.global.insert(Region { writable: false, ..Region::new(name, base, bytes) });
    }
}
