//! What the packers take and give.

/// The size and alignment of something to place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extent {
    pub size: u64,
    /// A power of two.
    pub align: u64,
}

impl Extent {
    /// The size with the padding that a neighbour of the same alignment would need.
    pub fn stride(self) -> u64 {
        self.size.next_multiple_of(self.align)
    }

    /// Aligned so that the widest LDS instruction which the size calls for can be used.
    pub fn super_aligned(self) -> Self {
        let align = self.align.max(self.size.min(16).next_power_of_two());
        Self { align, ..self }
    }
}

/// An offset for each extent, and the end of the last byte in use.
#[derive(Clone, Debug)]
pub(crate) struct Packing {
    pub offsets: Vec<u64>,
    pub end: u64,
}

impl Packing {
    pub(super) fn new(count: usize, end: u64) -> Self {
        let offsets = vec![0; count];
        Self { offsets, end }
    }

    pub(super) fn put(&mut self, index: usize, offset: u64, size: u64) {
        self.offsets[index] = offset;
        self.end = self.end.max(offset + size);
    }

    pub(super) fn or_smaller(self, other: Self) -> Self {
        if other.end < self.end { other } else { self }
    }
}
