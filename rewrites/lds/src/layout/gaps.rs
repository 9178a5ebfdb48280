//! A best-fit allocator of offsets.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::extent::Extent;

/// How many gaps may prove misaligned before the search skips to those that are surely enough.
const PROBES: usize = 8;

/// Free space: some gaps, and everything from `top` on.
#[derive(Default)]
pub(super) struct Gaps {
    end_by_start: BTreeMap<u64, u64>,
    /// The length and start of each gap.
    by_length: BTreeSet<(u64, u64)>,
    top: u64,
}

impl Gaps {
    /// The space around `taken`, whose ranges ascend and do not overlap.
    pub fn around(taken: &[Range<u64>]) -> Self {
        let mut gaps = Self::default();
        for range in taken {
            gaps.insert(gaps.top..range.start);
            gaps.top = range.end;
        }
        gaps
    }

    /// Takes `extent` from the smallest gap that holds it, or else from the top.
    pub fn take(&mut self, extent: Extent) -> u64 {
        let gap = self.smallest_gap_for(extent);
        let start = gap.unwrap_or(self.top);
        let offset = start.next_multiple_of(extent.align);
        let end = offset + extent.size;
        match gap.and_then(|start| self.remove(start)) {
            Some(gap_end) => self.insert(end..gap_end),
            None => self.top = end,
        }
        self.insert(start..offset);
        offset
    }

    /// Gives back a range that was taken.
    pub fn release(&mut self, Range { mut start, end }: Range<u64>) {
        if let Some((&below, &below_end)) = self.end_by_start.range(..start).next_back()
            && below_end == start
        {
            self.remove(below);
            start = below;
        }
        let end = self.remove(end).unwrap_or(end);
        if end == self.top {
            self.top = start;
        } else {
            self.insert(start..end);
        }
    }

    fn smallest_gap_for(&self, Extent { size, align }: Extent) -> Option<u64> {
        let tight = self.by_length.range((size, 0)..).take(PROBES);
        let roomy = self.by_length.range((size + align - 1, 0)..).take(1);
        tight
            .chain(roomy)
            .find(|&&(length, start)| start.next_multiple_of(align) + size <= start + length)
            .map(|&(_, start)| start)
    }

    fn insert(&mut self, gap: Range<u64>) {
        if !gap.is_empty() {
            self.end_by_start.insert(gap.start, gap.end);
            self.by_length.insert((gap.end - gap.start, gap.start));
        }
    }

    /// Removes the gap at `start`, if there is one, and returns its end.
    fn remove(&mut self, start: u64) -> Option<u64> {
        let end = self.end_by_start.remove(&start)?;
        self.by_length.remove(&(end - start, start));
        Some(end)
    }
}
