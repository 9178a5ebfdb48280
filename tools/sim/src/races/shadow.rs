//! The accesses that memory remembers, and the rules by which a new one races with them.

use super::order::WaveOrder;
use crate::incident::Culprit;
use crate::paged::Paged;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Load,
    Store,
    AtomicLoad,
    AtomicWrite,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Load => "a load",
            Self::Store => "a store",
            Self::AtomicLoad => "an atomic load",
            Self::AtomicWrite => "an atomic write",
        }
    }

    fn is_atomic(self) -> bool {
        matches!(self, Self::AtomicLoad | Self::AtomicWrite)
    }
}

/// One lane's access to a region.
pub(crate) struct Touch {
    pub at: Culprit,
    pub kind: Kind,
    pub offset: usize,
    pub size: usize,
    /// A bit for each byte that a store changed. The last stands for all further bytes.
    pub changed: u128,
}

/// The earlier access of a race, and the offset at which they meet.
pub(crate) struct Race {
    pub at: Culprit,
    pub kind: Kind,
    pub offset: usize,
}

/// What the lanes of a wave share that run an op between two releases.
#[derive(Clone, Copy, PartialEq)]
struct Access {
    /// With lane 0.
    at: Culprit,
    time: u32,
    kind: Kind,
    /// Whether it is made of whole 32-bit words.
    is_whole: bool,
}

/// The index of an [`Access`], and a lane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Mark(u32);

impl Mark {
    const NONE: Self = Self(0);
    /// In place of a second store: more waves stored the same value than there is room for.
    const CROWD: Self = Self(1);

    fn index(self) -> Option<usize> {
        (self.0 as usize / 64).checked_sub(1)
    }
}

/// For each word of a region, two accesses of each kind that do not follow each other. They are of
/// different workgroups if any were, so where only barriers give order no race is missed.
#[derive(Clone, Default)]
pub(crate) struct Shadow {
    /// Whether marks are kept for each byte, as they are once an access has taken part of a word.
    by_byte: bool,
    marks: [[Paged<Mark>; 2]; 4],
}

impl Shadow {
    fn split_words(&mut self) {
        self.by_byte = true;
        for marks in self.marks.as_flattened_mut() {
            for (word, mark) in std::mem::take(marks).entries() {
                marks.fill(4 * word..4 * word + 4, mark);
            }
        }
    }

    #[inline]
    fn pair(&self, kind: Kind, place: usize) -> [Mark; 2] {
        let [first, second] = &self.marks[kind as usize];
        match first.get(place) {
            Mark::NONE => [Mark::NONE; 2],
            first => [first, second.get(place)],
        }
    }
}

/// The accesses that marks name.
#[derive(Default)]
pub(crate) struct Accesses {
    all: Vec<Access>,
    unused: Vec<usize>,
    /// By site and kind, the index of the latest.
    latest: Vec<Option<usize>>,
    /// How many there may be before the unused ones are looked for.
    room: usize,
}

impl Accesses {
    const LEAST_ROOM: usize = 1 << 16;

    #[inline]
    fn mark(&mut self, access: Access, lane: u8) -> Option<Mark> {
        let slot = 4 * access.at.site.0 as usize + access.kind as usize;
        if self.latest.len() <= slot {
            self.latest.resize(slot + 1, None);
        }
        let index = self.latest[slot].filter(|&index| self.all[index] == access);
        let index = index.unwrap_or_else(|| {
            let index = self.unused.pop().unwrap_or(self.all.len());
            self.all.resize(self.all.len().max(index + 1), access);
            self.all[index] = access;
            index
        });
        self.latest[slot] = Some(index);
        u32::try_from((index + 1) * 64 + usize::from(lane)).ok().map(Mark)
    }

    /// Makes room again, if there are many more accesses than the shadows could name last time.
    pub fn forget_unnamed<'a>(&mut self, shadows: impl Iterator<Item = &'a Shadow>) {
        if !self.unused.is_empty() || self.all.len() < self.room.max(Self::LEAST_ROOM) {
            return;
        }
        let (mut named, mut count) = (vec![false; self.all.len()], 0);
        let marks = shadows.flat_map(|shadow| shadow.marks.as_flattened()).flat_map(Paged::entries);
        for index in marks.filter_map(|(_, mark)| mark.index()) {
            (named[index], count) = (true, count + 1);
        }
        self.unused = (0..named.len()).filter(|&index| !named[index]).collect();
        self.room = (2 * (named.len() - self.unused.len())).max(count / 16);
        self.latest.clear();
    }

    /// Remembers the access, and gives the first earlier one that it races with.
    #[inline]
    pub fn note(&mut self, shadow: &mut Shadow, order: &WaveOrder, touch: &Touch) -> Option<Race> {
        let Touch { at, kind, offset, size, changed } = *touch;
        let is_whole = (offset | size).is_multiple_of(4);
        if !is_whole && !shadow.by_byte {
            shadow.split_words();
        }
        let access = Access { at: Culprit { lane: 0, ..at }, time: order.time, kind, is_whole };
        let mark = self.mark(access, at.lane)?;
        let newcomer = Newcomer { all: &self.all, order, access, mark, lane: at.lane.into() };
        let (shift, bytes) = if shadow.by_byte { (0, 1) } else { (2, 0xf) };
        let mut race = None;
        for place in offset >> shift..(offset + size) >> shift {
            let is_change = changed >> ((place << shift) - offset).min(127) & bytes != 0;
            if let Some(rival) = newcomer.enter(shadow, place, is_change) {
                let Access { at, kind, .. } = self.all[rival.index()?];
                let at = Culprit { lane: rival.0 as u8 % 64, ..at };
                race.get_or_insert(Race { at, kind, offset: place << shift });
            }
        }
        race
    }
}

struct Newcomer<'a> {
    all: &'a [Access],
    order: &'a WaveOrder,
    access: Access,
    mark: Mark,
    lane: u32,
}

impl Newcomer<'_> {
    #[inline]
    fn unordered(&self, mark: Mark) -> Option<&Access> {
        let earlier = &self.all[mark.index()?];
        (!self.order.follows(self.lane, earlier.at, earlier.time)).then_some(earlier)
    }

    /// An atomic on a word may stand for one on a byte, and leave its neighbours as they are.
    #[inline]
    fn races_with(&self, mark: Mark) -> bool {
        let may_be_widened =
            |a: &Access, b: &Access| a.kind.is_atomic() && a.is_whole && !b.is_whole;
        self.unordered(mark).is_some_and(|earlier| {
            !may_be_widened(earlier, &self.access) && !may_be_widened(&self.access, earlier)
        })
    }

    /// Leaves a mark in one place, and gives the mark that it races with there.
    #[inline]
    fn enter(&self, shadow: &mut Shadow, place: usize, is_change: bool) -> Option<Mark> {
        let rival = |kind| shadow.pair(kind, place).into_iter().find(|&mark| self.races_with(mark));
        // Two stores are of one value, so a load needs to follow only one of them.
        let unseen_store = || match shadow.pair(Kind::Store, place) {
            [first, second] if second == Mark::NONE || self.races_with(second) => {
                self.races_with(first).then_some(first)
            }
            _ => None,
        };
        let kind = self.access.kind;
        let found = match kind {
            Kind::Load => unseen_store().or_else(|| rival(Kind::AtomicWrite)),
            Kind::AtomicLoad => unseen_store(),
            Kind::AtomicWrite => rival(Kind::Store).or_else(|| rival(Kind::Load)),
            Kind::Store if !is_change && rival(Kind::Store).is_some() => None,
            Kind::Store => {
                let kinds = [Kind::Store, Kind::Load, Kind::AtomicWrite, Kind::AtomicLoad];
                let found = kinds.into_iter().find_map(rival);
                let [first, second] = &mut shadow.marks[kind as usize];
                first.set(place, self.mark);
                second.set(place, Mark::NONE);
                return found;
            }
        };
        let pair = shadow.pair(kind, place);
        let (slot, mark) = match pair.map(|mark| self.unordered(mark)) {
            _ if pair.iter().any(|mark| mark.index() == self.mark.index()) => return found,
            [None, _] => (0, self.mark),
            [_, None] if pair[1] != Mark::CROWD => (1, self.mark),
            _ if kind == Kind::Store => (1, Mark::CROWD),
            [Some(first), Some(second)]
                if first.at.group == self.access.at.group && first.at.group != second.at.group =>
            {
                return found;
            }
            _ => (1, self.mark),
        };
        shadow.marks[kind as usize][slot].set(place, mark);
        found
    }
}
