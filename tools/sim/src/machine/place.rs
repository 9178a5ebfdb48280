//! Finding the bytes that one lane accesses, and reading and writing them.

use super::state::Turn;
use crate::abi::{LDS_APERTURE, PRIVATE_APERTURE};
use crate::arithmetic::{Format, Word, low_bits};
use crate::fault::FaultKind;
use crate::incident::{Culprit, Ran};
use crate::memory::Region;
use crate::origins::{Origin, Origins};
use crate::program::Space;
use crate::writes::Summing;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intent {
    Read,
    /// A read of memory that does not change, which may take in a whole aligned block.
    ReadConstant,
    Write,
    Update,
    /// An update whose old value nothing uses.
    BlindUpdate,
}

/// Where the bytes are. The space is not flat.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub space: Space,
    pub address: u64,
    pub region: usize,
    pub offset: usize,
    pub size: usize,
}

/// The bytes themselves, and what was done to them.
pub(super) struct Place<'a> {
    /// Without one, reads give `outside` and writes are dropped.
    pub region: Option<&'a mut Region>,
    outside: Word,
    offset: usize,
    /// The bytes after these lie past the end of a buffer descriptor.
    size: usize,
    culprit: Culprit,
    origins: &'a mut Origins,
    summing: &'a mut Summing,
    pub effect: Effect,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Effect {
    pub wrote: bool,
    /// A bit for each byte that changed. The last stands for all further bytes.
    pub changed: u128,
}

impl Place<'_> {
    /// How many of the `width` bits at `at` are inside.
    #[inline]
    fn inside(&self, at: usize, width: u8) -> u8 {
        width.min(8 * self.size.saturating_sub(at).min(8) as u8)
    }

    #[inline]
    pub fn read(&self, at: usize, width: u8) -> Word {
        let read =
            |region: &&mut Region| region.bytes.read(self.offset + at, self.inside(at, width));
        self.region.as_ref().map_or(self.outside, read)
    }

    /// Where the undefined bits of a word that was read at `at` come from.
    #[inline]
    pub fn origin(&mut self, at: usize, word: Word) -> Origin {
        let (Some(region), 1..) = (&self.region, word.undefined) else { return Origin::default() };
        let byte = self.offset + at + word.undefined.trailing_zeros() as usize / 8;
        region.origins.get(byte).or_else(|| {
            // Private memory has a copy for each lane.
            let place = || format!("offset {} of {}", byte % region.lane_stride(), region.name);
            self.origins.note(self.culprit, region.base, place)
        })
    }

    #[inline]
    pub fn write(&mut self, at: usize, width: u8, word: Word, origin: Origin) {
        let (start, width) = (self.offset + at, self.inside(at, width));
        let (Some(region), 1..) = (&mut self.region, width) else { return };
        let old = region.bytes.read(start, width);
        let bytes_of = |bits: u64| {
            (0..).zip((bits & low_bits(width)).to_le_bytes()).filter(|&(_, bits)| bits != 0)
        };
        if word.known().is_none() {
            // A widened atomic writes back the undefined bytes around its own, and is not to blame.
            let carried = if word.poison { 0 } else { old.undefined };
            for (byte, _) in bytes_of(word.unknown_bits()) {
                region.origins.set(start + byte, origin);
            }
            for (byte, _) in bytes_of(word.unknown_bits() & !carried) {
                region.spoilers.set(start + byte, region.output.map(|_| self.culprit));
            }
        }
        self.effect.wrote = true;
        if region.bytes.write(start, width, word) {
            for (byte, _) in bytes_of(old.bits ^ word.bits | old.undefined ^ word.unknown_bits()) {
                self.effect.changed |= 1 << (at + byte).min(127);
            }
        }
        if region.output.is_some() {
            region.writes.note_bytes(start..start + usize::from(width.div_ceil(8)));
        }
    }

    pub fn note_pointer(&mut self, at: usize) {
        self.region.iter_mut().for_each(|region| region.note_pointer(self.offset + at));
    }

    pub fn note_addend(&mut self, at: usize, format: Format, terms: [Word; 2], is_read: bool) {
        let Some(region) = &mut self.region else { return };
        let (terms, adder) = (terms.map(|term| term.bits), self.culprit.work_item());
        let sum = region.writes.note_addend(self.offset + at, format, terms, adder);
        self.summing.note_addend(sum);
        if is_read {
            self.summing.note_read(sum);
        }
    }

    #[inline]
    pub fn note_float(&mut self, at: usize, format: Option<Format>) {
        if let (Some(region), Some(format)) = (&mut self.region, format)
            && region.output.is_some()
            && at < self.size
        {
            region.writes.note_float(self.offset + at, format);
        }
    }
}

impl Turn<'_> {
    /// `None` if the access has no bytes, or is a helper lane's write.
    #[inline(always)]
    pub(super) fn locate(
        &mut self,
        space: Space,
        address: u64,
        size: u64,
        lane: u32,
        intent: Intent,
    ) -> Ran<Option<Spot>> {
        let (space, address) = match (space, address >> 32 << 32) {
            (Space::Flat, LDS_APERTURE) => (Space::Lds, address - LDS_APERTURE),
            (Space::Flat, PRIVATE_APERTURE) => (Space::Private, address - PRIVATE_APERTURE),
            (Space::Flat, _) => (Space::Global, address),
            _ => (space, address),
        };
        let (writes, slack) = match intent {
            Intent::Read => (false, 4),
            Intent::ReadConstant => (false, size.next_power_of_two().clamp(4, 64)),
            Intent::Write => (true, 1),
            Intent::Update | Intent::BlindUpdate => (true, 4),
        };
        if size == 0 || writes && space != Space::Private && self.setup.helpers.contains(lane) {
            return Ok(None);
        }
        let (segment, memory) = match space {
            Space::Lds => (&self.group.lds, "LDS"),
            Space::Private => (&self.wave.private, "private memory"),
            _ => (&self.device.global, "global memory"),
        };
        let Some(index) = segment.find(address, size, slack) else {
            let (kind, miss) = segment.out_of_bounds(memory, address, size);
            self.device.miss = miss;
            return Err(self.fault(lane, kind));
        };
        let region = &segment.regions[index];
        if writes && !region.writable {
            return Err(self.fault(lane, FaultKind::ReadOnly(region.name.to_string())));
        }
        self.device.wrote_output |= writes && region.output.is_some();
        let copy = if space == Space::Private { lane as usize * region.lane_stride() } else { 0 };
        let (offset, size) = (copy + (address - region.base) as usize, size as usize);
        if !matches!(intent, Intent::Write | Intent::BlindUpdate)
            && let Some(sum) = region.writes.sum_in(offset..offset + size)
        {
            self.device.summing.note_read(sum);
        }
        Ok(Some(Spot { space, address, region: index, offset, size }))
    }

    /// Lets `visit` read and write the bytes. Where there are none it reads `outside`.
    #[inline]
    pub(super) fn visit(
        &mut self,
        spot: Option<Spot>,
        lane: u32,
        outside: Word,
        visit: impl FnOnce(&mut Place),
    ) -> Effect {
        let (culprit, device) = (self.culprit(lane), &mut *self.device);
        let segment = match spot.map(|spot| spot.space) {
            Some(Space::Lds) => &mut self.group.lds,
            Some(Space::Private) => &mut self.wave.private,
            _ => &mut device.global,
        };
        let mut place = Place {
            region: spot.map(|spot| &mut segment.regions[spot.region]),
            outside,
            offset: spot.map_or(0, |spot| spot.offset),
            size: spot.map_or(0, |spot| spot.size),
            culprit,
            origins: &mut device.origins,
            summing: &mut device.summing,
            effect: Effect::default(),
        };
        visit(&mut place);
        let effect = place.effect;
        if effect.changed != 0 {
            device.changes += 1;
            device.shared_changes +=
                u64::from(spot.is_some_and(|spot| spot.space != Space::Private));
        }
        effect
    }
}
