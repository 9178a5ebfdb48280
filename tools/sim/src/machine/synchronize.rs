//! Barriers and fences, and showing each access to the search for races.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::place::{Effect, Intent, Spot};
use super::state::{Races, Turn};
use crate::fault::FaultKind;
use crate::incident::{Incident, Ran, Site};
use crate::lanes::Lanes;
use crate::program::{Manner, Space};
use crate::races::{Cell, Kind, Race, Reach, Synchronization, Touch};

impl Turn<'_> {
    pub(super) fn fence(&mut self, lanes: Lanes, how: Synchronization) {
        self.wave.unfenced_store.take_if(|_| how.releases && how.reach >= Reach::Workgroup);
        if self.setup.races != Races::Ignore {
            self.wave.order.fence(lanes, (self.wave.launched - lanes).is_empty(), how);
        }
    }

    /// A barrier orders memory even without fences, which earns it a warning.
    pub(super) fn signal_barrier(&mut self, lanes: Lanes) -> Ran {
        self.forbid(self.wave.launched - lanes, || FaultKind::DivergentBarrier)?;
        (self.wave.signalled, self.wave.polls) = (true, 0);
        self.device.costs.at(self.site).barriers += 1;
        self.wave.order.arrive(&mut self.group.order);

        let at = self.culprit(lanes.lowest());
        let has_company = self.group.size.iter().product::<u32>() > self.setup.target.wave_size();
        if let Some(store) = self.wave.unfenced_store.take()
            && has_company
            && self.device.is_news([self.site; 2], 0)
        {
            let other = Some(("this store needs a release fence after it".into(), store));
            self.device.warnings.push(Incident { kind: FaultKind::UnfencedBarrier, at, other });
        }

        // A barrier in a function of its own is another one at each call.
        let calls = self.wave.frames.iter().fold(0, |hash, frame| {
            FxBuildHasher.hash_one((hash, frame.function, frame.block, frame.next))
        });
        let (first, first_calls) = *self.group.meeting.get_or_insert((at, calls));
        if (first.site, first_calls) == (at.site, calls) || self.setup.races == Races::Ignore {
            return Ok(());
        }
        let words = if first.site == at.site { "came by another call" } else { "waits here" };
        let other = Some((format!("another wave {words}"), first));
        self.report(Incident { kind: FaultKind::DifferentBarriers, at, other }, u64::MAX)
    }

    pub(super) fn hold_races(&mut self) {
        if self.setup.races != Races::Ignore {
            self.group.unused_loads.insert((self.wave.number, self.site), None);
        }
    }

    pub(super) fn use_load(&mut self, load: Site) -> Ran {
        let held = self.group.unused_loads.remove(&(self.wave.number, load)).flatten();
        held.map_or(Ok(()), |(race, base)| self.report(race, base))
    }

    /// Follows what an access acquires and releases, and looks for one that it races with.
    #[inline]
    pub(super) fn watch(
        &mut self,
        spot: Option<Spot>,
        lane: u32,
        manner: Manner,
        intent: Intent,
        Effect { wrote, changed }: Effect,
    ) -> Ran {
        let is_watched = self.setup.races != Races::Ignore && !manner.invariant;
        let Some(spot) = spot.filter(|spot| is_watched && spot.space != Space::Private) else {
            return Ok(());
        };
        let (at, in_lds) = (self.culprit(lane), spot.space == Space::Lds);
        let (device, group, order) = (&mut *self.device, &mut *self.group, &mut self.wave.order);
        order.is_settled = false;
        // Code from before the memory model signals through volatile accesses between fences.
        let signalling =
            manner.atomic.map(|[success, failure]| if wrote { success } else { failure });
        if let Some(how) = signalling.or(manner.volatile.then_some(Synchronization::RELAXED)) {
            let cell = Cell { in_lds, word: spot.address / 4 };
            if intent != Intent::Write {
                order.read(lane, cell, how, [&group.order.published, &device.published]);
            }
            if wrote {
                let updates = intent != Intent::Write || spot.size < 4;
                order.write(
                    cell,
                    how,
                    updates,
                    [&mut group.order.published, &mut device.published],
                );
            }
        }
        let segment = if in_lds { &mut group.lds } else { &mut device.global };
        let region = &mut segment.regions[spot.region];
        let kind = match (manner.atomic.is_some() || manner.is_guess, intent, wrote) {
            _ if !region.writable || manner.volatile && manner.atomic.is_none() => return Ok(()),
            (true, Intent::Read, _) => Kind::AtomicLoad,
            (true, ..) => Kind::AtomicWrite,
            (false, _, true) => Kind::Store,
            (false, _, false) => Kind::Load,
        };
        if in_lds && kind == Kind::Store {
            self.wave.unfenced_store = Some(at);
        }
        let touch = Touch { at, kind, offset: spot.offset, size: spot.size, changed };
        let race = device.accesses.note(&mut region.shadow, order, &touch);
        let Some(Race { at: earlier, kind: rival, offset }) = race else { return Ok(()) };
        let base = region.base;
        let race = || {
            let (variable, offset) = (region.name.to_string(), offset as u64);
            let kind = FaultKind::Race { variable, in_lds, offset, access: kind.noun() };
            let other = Some((format!("nothing orders it with {}", rival.noun()), earlier));
            Incident { kind, at, other }
        };
        for load in [at, earlier].into_iter().filter(|load| load.group == at.group) {
            if let Some(held) = group.unused_loads.get_mut(&(load.wave, load.site)) {
                held.get_or_insert_with(|| (race(), base));
                return Ok(());
            }
        }
        if device.warned.contains(&(at.site, earlier.site, base)) {
            return Ok(());
        }
        let race = race();
        self.report(race, base)
    }

    /// A fault, or a warning if races are allowed and this is the first of its kind.
    #[cold]
    fn report(&mut self, incident: Incident, base: u64) -> Ran {
        if self.setup.races == Races::Fault {
            return Err(incident.into());
        }
        let other = incident.other.as_ref().map_or(incident.at, |&(_, other)| other);
        if self.device.is_news([incident.at.site, other.site], base) {
            self.device.warnings.push(incident);
        }
        Ok(())
    }
}
