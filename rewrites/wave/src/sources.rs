//! A fixed pattern of lanes.

/// For each lane, the lane that it reads, or `None` if any value will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sources([Option<u8>; 64]);

impl Sources {
    /// A source outside the wave counts as none.
    pub fn new(wave_size: u32, source: impl Fn(u32) -> Option<u32>) -> Self {
        let inside = |lane: u32| (lane < wave_size).then_some(lane);
        Self(std::array::from_fn(|lane| Some(inside(source(inside(lane as u32)?)?)? as u8)))
    }

    pub fn of(&self, lane: u32) -> Option<u32> {
        self.0[lane as usize].map(u32::from)
    }

    /// Each lane that has a source, with it.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..64).filter_map(|lane| Some((lane, self.of(lane)?)))
    }

    /// The pattern for these lanes alone.
    pub fn only(&self, lanes: u64) -> Self {
        Self::new(64, |lane| self.of(lane).filter(|_| lanes >> lane & 1 == 1))
    }

    /// The lanes whose source passes the test.
    pub fn lanes_where(&self, test: impl Fn(u32, u32) -> bool) -> u64 {
        self.iter().fold(0, |lanes, (lane, source)| lanes | u64::from(test(lane, source)) << lane)
    }

    /// The lanes that are read.
    pub fn read(&self) -> u64 {
        self.iter().fold(0, |lanes, (_, source)| lanes | 1 << source)
    }

    /// With the wave cut into groups: where in its group the source of the lanes at `place` is, by
    /// the first of them.
    pub fn at_place(&self, place: u32, group: u32) -> u32 {
        (place..64)
            .step_by(group as usize)
            .find_map(|lane| self.of(lane))
            .map_or(0, |source| source % group)
    }
}
