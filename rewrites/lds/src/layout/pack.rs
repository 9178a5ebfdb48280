//! Packing by alignment, with gaps filled.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::extent::{Extent, Packing};
use super::gaps::Gaps;

/// Places `extents` around `taken`, whose ranges ascend and do not overlap.
///
/// No one order is best for every input, so this keeps the smallest of three.
pub(crate) fn pack(extents: &[Extent], taken: &[Range<u64>]) -> Packing {
    let packing = pack_as_llvm(extents, taken);
    let taken_bytes: u64 = taken.iter().map(|range| range.end - range.start).sum();
    let bytes = taken_bytes + extents.iter().map(|extent| extent.size).sum::<u64>();
    if packing.end == bytes.max(top_of(taken)) {
        return packing;
    }
    // The last extent's trailing padding costs nothing.
    let most_ragged = (0..extents.len()).max_by_key(|&i| extents[i].stride() - extents[i].size);
    packing
        .or_smaller(least_padding_first(extents, taken, most_ragged))
        .or_smaller(largest_first(extents, taken))
}

/// The first of those orders, which is that of LLVM's struct layout.
pub(crate) fn pack_as_llvm(extents: &[Extent], taken: &[Range<u64>]) -> Packing {
    least_padding_first(extents, taken, None)
}

fn top_of(taken: &[Range<u64>]) -> u64 {
    taken.last().map_or(0, |range| range.end)
}

/// Walks upwards, and at each point places what needs the least padding there.
fn least_padding_first(extents: &[Extent], taken: &[Range<u64>], last: Option<usize>) -> Packing {
    let mut waiting = Waiting::default();
    for index in (0..extents.len()).filter(|&index| Some(index) != last) {
        waiting.add(index, extents[index]);
    }
    let mut packing = Packing::new(extents.len(), top_of(taken));
    let mut cursor = 0;
    for obstacle in taken.iter().map(Some).chain([None]) {
        let limit = obstacle.map_or(u64::MAX, |range| range.start);
        while let Some((index, offset)) = waiting.take_best(cursor..limit) {
            packing.put(index, offset, extents[index].size);
            cursor = offset + extents[index].size;
        }
        cursor = obstacle.map_or(cursor, |range| range.end);
    }
    if let Some(index) = last {
        let Extent { size, align } = extents[index];
        packing.put(index, cursor.next_multiple_of(align), size);
    }
    packing
}

/// Extents not yet placed: for each alignment, their sizes and indices.
#[derive(Default)]
struct Waiting(BTreeMap<u64, BTreeSet<(u64, Reverse<usize>)>>);

impl Waiting {
    fn add(&mut self, index: usize, Extent { size, align }: Extent) {
        let class = self.0.entry(align).or_default();
        class.insert((size, Reverse(index)));
    }

    /// Of those that fit `room`: the one that starts lowest, then the most aligned and largest.
    fn take_best(&mut self, room: Range<u64>) -> Option<(usize, u64)> {
        let candidates = self.0.iter_mut().rev().filter_map(|(&align, class)| {
            let offset = room.start.checked_next_multiple_of(align)?;
            let length = room.end.checked_sub(offset)?;
            let largest = *class.range(..=(length, Reverse(0))).next_back()?;
            Some((offset, largest, class))
        });
        let (offset, largest, class) = candidates.min_by_key(|&(offset, ..)| offset)?;
        class.remove(&largest);
        let (_, Reverse(index)) = largest;
        Some((index, offset))
    }
}

/// Puts each extent into the tightest gap, which suits holes of very different sizes.
fn largest_first(extents: &[Extent], taken: &[Range<u64>]) -> Packing {
    let mut order: Vec<usize> = (0..extents.len()).collect();
    order.sort_by_key(|&index| Reverse(extents[index].stride()));
    let mut gaps = Gaps::around(taken);
    let mut packing = Packing::new(extents.len(), top_of(taken));
    for index in order {
        packing.put(index, gaps.take(extents[index]), extents[index].size);
    }
    packing
}
