//! Happens-before, through barriers, fences and atomics.
//!
//! The lanes of a wave run in step, so they share one time, and a release by any of them covers
//! all. But an acquire counts only for the lanes that make it, since the optimizer may move the
//! loads of the others up. They catch up at their next acquiring fence or barrier.

use rustc_hash::FxHashMap;
use wavefold_dialects::{Access, Ordering};
use wavefold_target::Scope;

use super::clock::Clock;
use crate::incident::Culprit;
use crate::lanes::Lanes;

/// Whom a fence or an atomic synchronizes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Reach {
    Lane,
    Wave,
    Workgroup,
    Device,
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Synchronization {
    pub acquires: bool,
    pub releases: bool,
    pub reach: Reach,
}

impl Synchronization {
    pub const RELAXED: Self = Self { acquires: false, releases: false, reach: Reach::Device };
    /// What `s_waitcnt` does, which hand-tuned code has in place of a fence.
    pub const WAIT: Self = Self { acquires: false, releases: true, reach: Reach::Workgroup };

    pub const fn full(reach: Reach) -> Self {
        Self { acquires: true, releases: true, reach }
    }

    pub fn of(access: &Access, ordering: Ordering) -> Self {
        let both = matches!(ordering, Ordering::AcqRel | Ordering::SeqCst);
        Self {
            acquires: both || ordering == Ordering::Acquire,
            releases: both || ordering == Ordering::Release,
            reach: match access.known_scope() {
                Some(Scope::SingleThread) => Reach::Lane,
                Some(Scope::Wavefront) => Reach::Wave,
                Some(Scope::Workgroup) => Reach::Workgroup,
                _ => Reach::Device,
            },
        }
    }

    /// The indices of the clocks that it reaches, in a pair for the workgroup and the device.
    fn levels(self) -> std::ops::Range<usize> {
        0..(self.reach as usize).saturating_sub(Reach::Wave as usize)
    }
}

/// A word that atomics synchronize through. Widening a narrow atomic does not change it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Cell {
    pub in_lds: bool,
    pub word: u64,
}

/// What has been released into each cell, for a workgroup or for the device.
#[derive(Default)]
pub(crate) struct Published(FxHashMap<Cell, Clock>);

#[derive(Default)]
pub(crate) struct GroupOrder {
    pub published: Published,
    /// What the waves bring to the barrier that they are gathering at.
    known: Clock,
    released_to_device: Clock,
    observed_on_device: Clock,
}

pub(crate) struct WaveOrder {
    groups: u64,
    group: u64,
    wave: u8,
    pub time: u32,
    /// Whether the wave has neither done nor learned anything since its last barrier.
    pub is_settled: bool,
    /// What all lanes know, and what only some do.
    known: Clock,
    partly_known: Vec<(Lanes, Clock)>,
    /// Both together, and whether that holds the wave's own present time too.
    known_to_any: Clock,
    is_stamped: bool,
    /// What fences have left for later atomic writes to publish.
    released: [Clock; 2],
    /// What atomic reads have left for later fences to acquire.
    observed: [Clock; 2],
}

impl WaveOrder {
    /// Beyond this many sets of lanes, what they know counts for all.
    const MOST_PARTS: usize = 128;

    pub fn new(groups: u64, group: u64, wave: u8) -> Self {
        Self {
            groups,
            group,
            wave,
            time: 1,
            is_settled: true,
            known: Clock::default(),
            partly_known: Vec::new(),
            known_to_any: Clock::default(),
            is_stamped: false,
            released: Default::default(),
            observed: Default::default(),
        }
    }

    /// Whether what a wave did at `time` happened before what `lane` does now.
    #[inline]
    pub fn follows(&self, lane: u32, earlier: Culprit, time: u32) -> bool {
        let has = |clock: &Clock| clock.time(earlier.group, earlier.wave) >= time;
        (earlier.group, earlier.wave) == (self.group, self.wave)
            || has(&self.known)
            || self.partly_known.iter().any(|(lanes, clock)| lanes.contains(lane) && has(clock))
    }

    /// All that the wave has done and knows.
    fn past(&mut self) -> Clock {
        if !std::mem::replace(&mut self.is_stamped, true) {
            self.known_to_any.join(&Clock::of_wave(self.groups, self.group, self.wave, self.time));
        }
        self.known_to_any.clone()
    }

    /// Ends a time that a release has covered.
    pub fn tick(&mut self) {
        (self.time, self.is_stamped) = (self.time.saturating_add(1), false);
    }

    fn learn(&mut self, lanes: Lanes, clock: &Clock) {
        if clock.is_empty() || *clock == self.known {
            return;
        }
        self.is_settled = false;
        self.known_to_any.join(clock);
        match self.partly_known.iter_mut().rfind(|(others, part)| *others == lanes || part == clock)
        {
            Some((others, part)) => {
                *others |= lanes;
                part.join(clock);
            }
            None => self.partly_known.push((lanes, clock.clone())),
        }
        if self.partly_known.len() > Self::MOST_PARTS {
            self.known = self.known_to_any.clone();
            self.partly_known.clear();
        }
    }

    /// `everyone` tells whether `lanes` are all that the wave has.
    pub fn fence(&mut self, lanes: Lanes, everyone: bool, how: Synchronization) {
        if how.acquires && how.reach >= Reach::Wave {
            let mut clock = self.known_to_any.clone();
            how.levels().for_each(|level| clock.join(&self.observed[level]));
            self.learn(lanes, &clock);
            if everyone {
                self.known = clock;
                self.partly_known.clear();
            }
        }
        let is_news = how.reach == Reach::Device || !self.is_settled;
        if how.releases && how.reach >= Reach::Workgroup && is_news {
            let past = self.past();
            how.levels().for_each(|level| self.released[level] = past.clone());
            self.tick();
        }
    }

    pub fn read(&mut self, lane: u32, cell: Cell, how: Synchronization, from: [&Published; 2]) {
        for level in how.levels() {
            let Some(clock) = from[level].0.get(&cell) else { continue };
            self.observed[level].join(clock);
            if how.acquires {
                self.learn(Lanes(1 << lane), clock);
            }
        }
    }

    /// An update carries on what the cell's earlier writers released, and a store does not.
    pub fn write(
        &mut self,
        cell: Cell,
        how: Synchronization,
        updates: bool,
        to: [&mut Published; 2],
    ) {
        let past = how.releases.then(|| self.past());
        let levels = to.into_iter().zip(&self.released).take(if cell.in_lds { 1 } else { 2 });
        for (Published(cells), released) in levels.take(how.levels().len()) {
            let clock = past.as_ref().unwrap_or(released);
            if !updates && !cells.is_empty() {
                cells.remove(&cell);
            }
            if !clock.is_empty() {
                cells.entry(cell).or_default().join(clock);
            }
        }
    }

    /// A fence of the device's scope counts for the whole workgroup across a barrier, as it does
    /// on the hardware.
    pub fn arrive(&mut self, group: &mut GroupOrder) {
        if !self.is_settled {
            group.known.join(&self.past());
            self.tick();
        }
        group.released_to_device.join(&self.released[1]);
        group.observed_on_device.join(&self.observed[1]);
        self.is_settled = true;
    }

    pub fn leave(&mut self, group: &GroupOrder) {
        self.known.join(&group.known);
        self.known_to_any.join(&group.known);
        self.released[1].join(&group.released_to_device);
        self.observed[1].join(&group.observed_on_device);
        if self.is_settled {
            self.partly_known.clear();
            self.released[0] = Clock::default();
        }
    }
}
