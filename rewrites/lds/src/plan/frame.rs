//! One kernel's LDS.

use std::ops::Range;

use super::{Kind, Planner};
use crate::layout::{Extent, pack};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub variable: usize,
    pub offset: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Frame {
    /// The static variables, in ascending order of variable.
    pub slots: Vec<Slot>,
    /// The end of the last static byte.
    pub static_size: u64,
    /// Where dynamic LDS starts, if the kernel reaches any.
    pub dynamic: Option<u64>,
    /// Whether the slots include all of the module's block.
    pub has_block: bool,
}

impl Frame {
    /// The bytes that the kernel takes before any are added at launch.
    pub fn size(&self) -> u64 {
        self.dynamic.unwrap_or(self.static_size)
    }

    pub fn offset_of(&self, variable: usize) -> Option<u64> {
        let found = (self.slots).binary_search_by_key(&variable, |slot| slot.variable);
        found.ok().map(|index| self.slots[index].offset)
    }
}

impl Planner<'_> {
    /// Packs the rest of a kernel's variables around `placed`.
    ///
    /// Their alignment is raised unless that is what takes the frame over `budget`.
    pub(super) fn frame_around(&self, kernel: usize, placed: &[Slot], budget: u64) -> Frame {
        let preferred = self.pack_frame(kernel, placed, self.options.super_align);
        if preferred.size() <= budget || !self.options.super_align {
            return preferred;
        }
        let declared = self.pack_frame(kernel, placed, false);
        std::cmp::min_by_key(preferred, declared, Frame::size)
    }

    fn pack_frame(&self, kernel: usize, placed: &[Slot], raise: bool) -> Frame {
        let mut frame = Frame { slots: placed.to_vec(), ..Frame::default() };
        frame.slots.sort_unstable_by_key(|slot| slot.variable);
        let loose: Vec<usize> = (self.problem.uses(kernel, Kind::Static))
            .map(|used| used.variable)
            .filter(|&variable| frame.offset_of(variable).is_none())
            .collect();
        let extents: Vec<Extent> = loose.iter().map(|&it| self.extent(it, raise)).collect();
        let packing = pack(&extents, &self.taken(kernel, placed));

        let slots = loose.into_iter().zip(packing.offsets);
        (frame.slots).extend(slots.map(|(variable, offset)| Slot { variable, offset }));
        frame.slots.sort_unstable_by_key(|slot| slot.variable);
        frame.static_size = packing.end;
        frame.dynamic =
            (self.dynamic_align(kernel)).map(|align| packing.end.next_multiple_of(align));
        frame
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
