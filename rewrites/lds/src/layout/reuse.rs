//! Lets buffers that are never live together share bytes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::extent::{Extent, Packing};
use super::gaps::Gaps;

/// The most buffers for which the quadratic [`largest_first`] is tried as well.
const FEW_BUFFERS: usize = 512;

/// A buffer with the steps at which it is live.
pub(super) struct Life {
    pub extent: Extent,
    pub steps: Range<u32>,
}

impl Life {
    fn meets(&self, other: &Self) -> bool {
        self.steps.start < other.steps.end && other.steps.start < self.steps.end
    }
}

pub(super) fn share_bytes(lives: &[Life]) -> Packing {
    let order: Vec<usize> =
        (0..lives.len()).filter(|&index| lives[index].extent.size > 0).collect();
    if order.len() > FEW_BUFFERS {
        return in_time_order(lives, order);
    }
    in_time_order(lives, order.clone()).or_smaller(largest_first(lives, order))
}

/// Allocates and frees as the program would. The longest-lived go first, and so lowest.
fn in_time_order(lives: &[Life], mut order: Vec<usize>) -> Packing {
    order.sort_by_key(|&index| {
        let Life { extent, steps } = &lives[index];
        (steps.start, Reverse((steps.end, extent.align, extent.size)))
    });
    let mut packing = Packing::new(lives.len(), 0);
    let mut gaps = Gaps::default();
    let mut by_death = BinaryHeap::new();
    for index in order {
        let Life { extent, steps } = &lives[index];
        while let Some(&(Reverse(death), start, end)) = by_death.peek()
            && death <= steps.start
        {
            by_death.pop();
            gaps.release(start..end);
        }
        let offset = gaps.take(*extent);
        packing.put(index, offset, extent.size);
        by_death.push((Reverse(steps.end), offset, offset + extent.size));
    }
    packing
}

/// Gives each buffer the lowest offset that is free for its whole life.
fn largest_first(lives: &[Life], mut order: Vec<usize>) -> Packing {
    order.sort_by_key(|&index| Reverse(lives[index].extent.stride()));
    let mut packing = Packing::new(lives.len(), 0);
    let mut by_offset: Vec<(u64, &Life)> = Vec::new();
    for index in order {
        let life = &lives[index];
        let Extent { size, align } = life.extent;
        let mut offset = 0;
        for &(start, other) in by_offset.iter().filter(|(_, other)| other.meets(life)) {
            if offset + size <= start {
                break;
            }
            offset = offset.max((start + other.extent.size).next_multiple_of(align));
        }
        packing.put(index, offset, size);
        let position = by_offset.partition_point(|&(start, _)| start < offset);
        by_offset.insert(position, (offset, life));
    }
    packing
}
