//! One kernel's LDS.

use std::ops::Range;

use super::planner::Planner;
use super::problem::{Frame, Kind, Slot};
use crate::layout::{Extent, Packing, pack, pack_as_llvm};

/// The bytes that the two offsets of a `ds_read2_b32` or a `ds_write2_b32` reach.
const PAIR_REACH: u64 = 1024;

impl Planner<'_> {
    /// Packs the rest of a kernel's variables around `placed`.
    ///
    /// Their alignment is raised unless that is what takes the frame over `budget`.
    pub(super) fn frame_around(&self, kernel: usize, placed: &[Slot], budget: u64) -> Frame {
        let preferred = self.pack_frame(kernel, placed, self.options.super_align, budget);
        if preferred.size() <= budget || !self.options.super_align {
            return preferred;
        }
        let declared = self.pack_frame(kernel, placed, false, budget);
        std::cmp::min_by_key(preferred, declared, Frame::size)
    }

    fn pack_frame(&self, kernel: usize, placed: &[Slot], raise: bool, budget: u64) -> Frame {
        let mut frame = Frame { slots: placed.to_vec(), ..Frame::default() };
        frame.slots.sort_unstable_by_key(|slot| slot.variable);
        let mut loose: Vec<usize> = (self.problem.uses(kernel, Kind::Static))
            .map(|used| used.variable)
            .filter(|&variable| frame.offset_of(variable).is_none())
            .collect();
        // LLVM breaks ties by name.
        loose.sort_by_key(|&variable| &self.problem.variables[variable].name);
        let extents: Vec<Extent> = loose.iter().map(|&it| self.extent(it, raise)).collect();
        let packing = self.order(kernel, &extents, &self.taken(kernel, placed), budget);

        let slots = loose.into_iter().zip(packing.offsets);
        (frame.slots).extend(slots.map(|(variable, offset)| Slot { variable, offset }));
        frame.slots.sort_unstable_by_key(|slot| slot.variable);
        frame.static_size = packing.end;
        frame.dynamic =
            (self.dynamic_align(kernel)).map(|align| packing.end.next_multiple_of(align));
        frame
    }

    /// The order decides which accesses need an address of their own, and authors tune their code
    /// to LLVM's. So a frame leaves that order only to save a granule, or where every offset fits.
    fn order(
        &self,
        kernel: usize,
        extents: &[Extent],
        taken: &[Range<u64>],
        budget: u64,
    ) -> Packing {
        let smallest = pack(extents, taken);
        if smallest.end <= PAIR_REACH {
            return smallest;
        }
        let granule = self.problem.kernels[kernel].target.lds_granule().into();
        let allowed = smallest.end.next_multiple_of(granule).min(budget);
        Some(pack_as_llvm(extents, taken)).filter(|it| it.end <= allowed).unwrap_or(smallest)
    }

    fn taken(&self, kernel: usize, placed: &[Slot]) -> Vec<Range<u64>> {
        let bytes_of =
            |slot: &Slot| slot.offset..slot.offset + self.extent(slot.variable, false).size;
        let reserved = 0..self.problem.kernels[kernel].reserved;
        let mut taken: Vec<Range<u64>> = placed.iter().map(bytes_of).chain([reserved]).collect();
        taken.sort_unstable_by_key(|range| (range.start, range.end));
        taken
    }

    /// The largest alignment among the dynamic variables that `kernel` reaches.
    pub(super) fn dynamic_align(&self, kernel: usize) -> Option<u64> {
        let uses = self.problem.uses(kernel, Kind::Dynamic);
        uses.map(|used| self.extent(used.variable, false).align).max()
    }
}
