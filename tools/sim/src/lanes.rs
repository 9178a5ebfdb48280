//! Sets of lanes.

use std::ops::{BitAnd, BitOrAssign, Sub};

/// A set of lanes of one wave, as in the exec mask. Iterates from the lowest up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lanes(pub u64);

impl Lanes {
    /// Lanes 0 to `count - 1`.
    pub fn first(count: u32) -> Self {
        Self(u64::MAX.unbounded_shr(64 - count))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> u64 {
        self.0.count_ones().into()
    }

    #[inline]
    pub fn contains(self, lane: u32) -> bool {
        self.0.unbounded_shr(lane) & 1 != 0
    }

    /// The lowest lane of a set that is not empty.
    pub fn lowest(self) -> u32 {
        self.0.trailing_zeros()
    }

    /// The lanes for which `test` holds.
    pub fn matching(self, mut test: impl FnMut(u32) -> bool) -> Self {
        Self(self.into_iter().fold(0, |set, lane| set | u64::from(test(lane)) << lane))
    }
}

impl IntoIterator for Lanes {
    type Item = u32;
    type IntoIter = LaneIter;

    fn into_iter(self) -> LaneIter {
        LaneIter(self.0)
    }
}

pub(crate) struct LaneIter(u64);

impl Iterator for LaneIter {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

impl BitAnd for Lanes {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOrAssign for Lanes {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Sub for Lanes {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
