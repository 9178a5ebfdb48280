//! Fixed addresses for one group of kernels, given an order of its shared variables.
//!
//! Picture each kernel as a column. Shared variables are dropped in one at a time, and each comes
//! to rest on the highest of its kernels' columns. In the lower columns that leaves a hole, which
//! the kernel's other variables fill. If a hole would still take a kernel over its budget, the
//! variable goes into a table instead, and may then fill holes itself.
//!
//! One such pass takes linear time, and its result depends only on the order of the variables.

use std::cmp::Reverse;
use std::ops::Range;

use super::groups::Group;
use super::planner::Planner;
use super::problem::{Kind, Slot};
use crate::layout::Extent;

/// How many of a kernel's variables are considered for one hole.
const FILLER_WINDOW: usize = 32;
/// How many times a variable may be lifted to let a filler in beneath it.
const LIFTS: usize = 2;

/// A kernel.
struct Column {
    floor: u64,
    ceiling: u64,
    granule: u64,
    /// Its pieces, largest first.
    pieces: Range<usize>,
}

/// A variable in one kernel.
struct Piece {
    variable: usize,
    extent: Extent,
    /// Its index among the shared variables, if other kernels should agree on its address.
    beam: Option<usize>,
}

/// A shared variable, which lies across several columns.
struct Beam {
    extent: Extent,
    raised_align: u64,
    pinned: bool,
    lookups: u64,
    /// Its columns, each with its piece there.
    seats: Vec<(usize, usize)>,
}

/// The outcome of one pass.
#[derive(Clone, Default)]
pub(super) struct State {
    heights: Vec<u64>,
    /// For each column, the room that its unplaced pieces will need.
    pending: Vec<u64>,
    offsets: Vec<Option<u64>>,
    /// For each beam, whether it has one address.
    pub fixed: Vec<bool>,
    /// For each beam, whether its pieces may fill holes.
    pub loose: Vec<bool>,
    /// The granules over budget that pinned variables force, and then the look-ups.
    pub cost: (u64, u64),
}

/// What the search decided for one kernel.
#[derive(Default)]
pub(super) struct Draft {
    /// Variables that have one address in all their kernels, from the lowest up.
    pub fixed: Vec<Slot>,
    /// Others, which it put into the holes between those.
    pub fillers: Vec<Slot>,
}

pub(super) struct Skyline {
    columns: Vec<Column>,
    pieces: Vec<Piece>,
    beams: Vec<Beam>,
}

impl Skyline {
    pub fn new(planner: &Planner, group: &Group, budgets: &[u64]) -> Self {
        let beam_of = |&variable: &usize| Beam {
            extent: planner.extent(variable, false),
            raised_align: planner.extent(variable, planner.raise_shared).align,
            pinned: planner.is_pinned(variable),
            lookups: planner.problem.variables[variable].helpers,
            seats: Vec::new(),
        };
        let mut beams: Vec<Beam> = group.variables.iter().map(beam_of).collect();
        let (mut columns, mut pieces) = (Vec::new(), Vec::new());
        for &index in &group.kernels {
            let first = pieces.len();
            pieces.extend(planner.problem.uses(index, Kind::Static).map(|used| Piece {
                variable: used.variable,
                extent: planner.extent(used.variable, false),
                beam: (group.variables.binary_search(&used.variable).ok()).filter(|_| used.shared),
            }));
            pieces[first..].sort_by_key(|piece| Reverse(piece.extent.size));
            for (position, piece) in pieces.iter().enumerate().skip(first) {
                if let Some(beam) = piece.beam {
                    beams[beam].seats.push((columns.len(), position));
                }
            }
            let kernel = &planner.problem.kernels[index];
            let strides: u64 = pieces[first..].iter().map(|it| it.extent.stride()).sum();
            columns.push(Column {
                floor: kernel.reserved,
                // Strides overstate the need, which must not rule out a layout with no holes.
                ceiling: budgets[index].max(kernel.reserved + strides),
                granule: kernel.target.lds_granule().into(),
                pieces: first..pieces.len(),
            });
        }
        Self { columns, pieces, beams }
    }

    /// How many pieces one pass places.
    pub fn work(&self) -> usize {
        self.pieces.len()
    }

    /// The beams by number of kernels, which leaves no holes if the sets of kernels nest.
    pub fn widest_first(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.beams.len()).collect();
        order.sort_by_key(|&index| {
            let beam = &self.beams[index];
            (Reverse((beam.seats.len(), beam.raised_align)), beam.extent.size)
        });
        order
    }

    /// What a pass decided, for each kernel of the group.
    pub fn drafts(&self, state: &State) -> Vec<Draft> {
        self.columns.iter().map(|it| self.draft(it, state)).collect()
    }

    /// One pass. Of `state`, only `loose` is an input.
    pub fn drop_all(&self, order: &[usize], state: &mut State) {
        let strides = |column: &Column| -> u64 {
            let pieces = &self.pieces[column.pieces.clone()];
            pieces.iter().map(|piece| piece.extent.stride()).sum()
        };
        state.heights.clear();
        state.heights.extend(self.columns.iter().map(|it| it.floor));
        state.pending.clear();
        state.pending.extend(self.columns.iter().map(strides));
        state.offsets.clear();
        state.offsets.resize(self.pieces.len(), None);
        state.fixed.clear();
        state.fixed.resize(self.beams.len(), false);

        let mut lookups = 0;
        for &index in order {
            let beam = &self.beams[index];
            state.loose[index] = false;
            match self.resting_place(beam, state) {
                Some(offset) => {
                    self.lay(beam, offset, state);
                    state.fixed[index] = true;
                }
                None => {
                    state.loose[index] = true;
                    lookups += beam.lookups;
                }
            }
        }
        let excess = self.columns.iter().enumerate().map(|(index, column)| {
            let size = state.heights[index] + state.pending[index];
            size.saturating_sub(column.ceiling).div_ceil(column.granule)
        });
        state.cost = (excess.sum(), lookups);
    }

    /// An offset for `beam` that keeps all its kernels within budget; any, if it is pinned.
    fn resting_place(&self, beam: &Beam, state: &State) -> Option<u64> {
        let mut top = 0;
        for &(column, piece) in &beam.seats {
            if state.offsets[piece].is_some() {
                return None; // It has filled a hole already.
            }
            top = top.max(state.heights[column]);
        }
        let raised = top.next_multiple_of(beam.raised_align);
        let lowest = top.next_multiple_of(beam.extent.align);
        if raised != lowest && self.try_offset(beam, raised, state).is_ok() {
            return Some(raised);
        }
        let mut offset = lowest;
        for _ in 0..=LIFTS {
            match self.try_offset(beam, offset, state) {
                Ok(()) => return Some(offset),
                Err(Some(lifted)) => offset = lifted.next_multiple_of(beam.extent.align),
                Err(None) => break,
            }
        }
        beam.pinned.then_some(lowest)
    }

    /// On failure, gives a higher offset that would let one more filler in, if there is one.
    fn try_offset(&self, beam: &Beam, offset: u64, state: &State) -> Result<(), Option<u64>> {
        for &(column, _) in &beam.seats {
            let end = offset + beam.extent.size + state.pending[column] - beam.extent.stride();
            let mut excess = end.saturating_sub(self.columns[column].ceiling);
            if excess > 0 {
                let mut hole = self.hole(column, offset, state);
                while let Some((piece, _)) = hole.next_filler(self, state) {
                    excess = excess.saturating_sub(self.pieces[piece].extent.stride());
                }
                if excess > 0 {
                    return Err(hole.lowest_miss);
                }
            }
        }
        Ok(())
    }

    fn lay(&self, beam: &Beam, offset: u64, state: &mut State) {
        for &(column, piece) in &beam.seats {
            if state.heights[column] < offset {
                let mut hole = self.hole(column, offset, state);
                while let Some((filler, start)) = hole.next_filler(self, state) {
                    state.offsets[filler] = Some(start);
                    state.pending[column] -= self.pieces[filler].extent.stride();
                }
            }
            state.offsets[piece] = Some(offset);
            state.pending[column] -= beam.extent.stride();
            state.heights[column] = offset + beam.extent.size;
        }
    }

    fn hole(&self, column: usize, end: u64, state: &State) -> Hole {
        let room = state.heights[column]..end;
        let all = self.columns[column].pieces.clone();
        let too_large =
            self.pieces[all.clone()].partition_point(|it| it.extent.size > room.end - room.start);
        // A few that are too large show how far the hole would have to grow.
        let first = all.start + too_large.saturating_sub(FILLER_WINDOW / 4);
        Hole { room, candidates: first..all.end.min(first + FILLER_WINDOW), lowest_miss: None }
    }

    fn draft(&self, column: &Column, state: &State) -> Draft {
        let mut draft = Draft::default();
        for index in column.pieces.clone() {
            let Piece { variable, beam, .. } = self.pieces[index];
            let list = match beam.is_some_and(|beam| state.fixed[beam]) {
                true => &mut draft.fixed,
                false => &mut draft.fillers,
            };
            list.extend(state.offsets[index].map(|offset| Slot { variable, offset }));
        }
        draft.fixed.sort_unstable_by_key(|slot| slot.offset);
        draft
    }
}

/// The room in one column beneath a beam, which is filled with the largest pieces first.
struct Hole {
    room: Range<u64>,
    candidates: Range<usize>,
    /// The lowest end of a piece that did not fit.
    lowest_miss: Option<u64>,
}

impl Hole {
    /// The next piece that fits, and its offset.
    fn next_filler(&mut self, skyline: &Skyline, state: &State) -> Option<(usize, u64)> {
        for index in self.candidates.by_ref() {
            let Piece { extent, beam, .. } = skyline.pieces[index];
            if state.offsets[index].is_some() || beam.is_some_and(|beam| !state.loose[beam]) {
                continue;
            }
            let start = self.room.start.next_multiple_of(extent.align);
            let end = start + extent.size;
            if end <= self.room.end {
                self.room.start = end;
                return Some((index, start));
            }
            self.lowest_miss = Some(self.lowest_miss.map_or(end, |miss| miss.min(end)));
        }
        None
    }
}
