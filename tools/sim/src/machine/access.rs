//! Loads, stores and atomics.

use smallvec::SmallVec;

use super::compute::require_known;
use super::{Culprit, Device, Lanes, Registers, Trap};
use crate::abi::{LDS_APERTURE, OUTSIDE_BUFFER, PRIVATE_APERTURE};
use crate::arithmetic::{FloatOp, Format, ScalarOp, Word, low_bits};
use crate::bytes::Bytes;
use crate::fault::FaultKind;
use crate::memory::{Region, Segment};
use crate::program::{Access, Action, Pointer, Reg, Space};
use crate::writes::Summing;

/// All memory, as one wave at one instruction sees it.
pub(crate) struct Memories<'a> {
    pub(super) device: &'a mut Device,
    pub(super) lds: &'a mut Segment,
    pub(super) private: &'a mut Segment,
    pub(super) helpers: Lanes,
    pub(super) wave_size: u32,
    pub(super) culprit: Culprit,
}

#[derive(Clone, Copy, PartialEq)]
enum Intent {
    Read,
    /// A read of memory that does not change, which may take in a whole aligned block.
    ReadConstant,
    Write,
    Update,
    /// An update whose old value nothing uses.
    BlindUpdate,
}

/// The bytes that one lane accesses.
enum Place<'a> {
    Memory {
        region: &'a mut Region,
        offset: usize,
        log: Log<'a>,
    },
    /// Reads give this, and writes are dropped.
    Nowhere(Word),
}

/// What a write reports to.
struct Log<'a> {
    changes: &'a mut u64,
    /// `None` for private memory.
    shared_changes: Option<&'a mut u64>,
    undefined_stores: &'a mut std::collections::BTreeMap<(usize, usize), Culprit>,
    summing: &'a mut Summing,
    culprit: Culprit,
}

impl Place<'_> {
    #[inline]
    fn read(&self, at: usize, width: u8) -> Word {
        match self {
            Self::Memory { region, offset, .. } => region.bytes.read(offset + at, width),
            Self::Nowhere(word) => *word,
        }
    }

    #[inline]
    fn write(&mut self, at: usize, width: u8, word: Word) {
        let Self::Memory { region, offset, log } = self else { return };
        let start = *offset + at;
        if let (Some(output), None) = (region.output, word.known()) {
            // A widened atomic writes back the undefined bytes around its own, and is not to blame.
            let carried = if word.poison { 0 } else { region.bytes.read(start, width).undefined };
            let lost = (word.unknown_bits() & !carried & low_bits(width)).to_le_bytes();
            for (byte, _) in (start..).zip(lost).filter(|&(_, bits)| bits != 0) {
                log.undefined_stores.insert((output, byte), log.culprit);
            }
        }
        let changed = u64::from(region.bytes.write(start, width, word));
        *log.changes += changed;
        if let Some(shared) = &mut log.shared_changes {
            **shared += changed;
        }
        if region.output.is_some() {
            region.writes.note_bytes(start..start + usize::from(width.div_ceil(8)));
        }
    }

    fn note_addend(&mut self, at: usize, format: Format, terms: [Word; 2], is_read: bool) {
        let Self::Memory { region, offset, log } = self else { return };
        let (terms, adder) = (terms.map(|term| term.bits), log.culprit.work_item());
        log.summing.note(region.writes.note_addend(*offset + at, format, terms, adder), is_read);
    }

    #[inline]
    fn note_float(&mut self, at: usize, format: Option<Format>) {
        if let (Self::Memory { region, offset, .. }, Some(format)) = (self, format)
            && region.output.is_some()
        {
            region.writes.note_float(*offset + at, format);
        }
    }
}

impl Memories<'_> {
    /// Carries out an instruction that accesses memory.
    pub(super) fn execute(
        &mut self,
        regs: Registers,
        lanes: Lanes,
        action: &Action,
    ) -> Result<(), Trap> {
        match *action {
            Action::Alloca { result, count, size, align } => {
                require_known(regs, lanes, count, "the size of an alloca")?;
                let count = lanes.into_iter().map(|lane| regs.at(count).bits(lane)).max();
                let size = size.saturating_mul(count.unwrap_or(0));
                let base =
                    self.allocate(lanes, size, align).map_err(|kind| (lanes.lowest(), kind))?;
                regs.at(result).fill(lanes, Word::new(base));
                Ok(())
            }
            Action::SaveStack(result) => {
                regs.at(result).fill(lanes, Word::new(self.stack_top()));
                Ok(())
            }
            Action::RestoreStack(saved) => self.restore_stack(regs, lanes, saved),
            Action::Load(ref access) => self.each(
                regs,
                lanes,
                access,
                if access.invariant { Intent::ReadConstant } else { Intent::Read },
                |place, lane| {
                    for field in &access.fields {
                        regs.at(field.reg).set(lane, place.read(field.offset, field.width));
                    }
                },
            ),
            Action::Store(ref access) => {
                self.each(regs, lanes, access, Intent::Write, |place, lane| {
                    store(regs, access, place, lane)
                })
            }
            Action::Update { ref access, op, ref old, old_is_used } => {
                let intent = if old_is_used { Intent::Update } else { Intent::BlindUpdate };
                self.update(regs, lanes, access, intent, op, old)
            }
            Action::CompareSwap { ref access, ref expected, ref old, success } => {
                self.compare_swap(regs, lanes, access, [expected, old], success)
            }
            Action::CopyBytes { to, from, length, aligns: [to_align, from_align] } => {
                require_known(regs, lanes, from.address, "an address")?;
                self.write_bytes(regs, lanes, (to, to_align), length, |memories, lane, length| {
                    let address = regs.at(from.address).bits(lane);
                    require_aligned(address, from_align, false)?;
                    let source = memories.place(from.space, address, length, lane, Intent::Read)?;
                    let mut bytes = Bytes::zeros(length as usize);
                    (0..bytes.len()).for_each(|at| _ = bytes.write(at, 8, source.read(at, 8)));
                    Ok(bytes)
                })
            }
            Action::FillBytes { to, byte, length, align } => {
                self.write_bytes(regs, lanes, (to, align), length, |_, lane, _| {
                    let mut bytes = Bytes::zeros(1);
                    bytes.write(0, 8, regs.at(byte).get(lane));
                    Ok(bytes)
                })
            }
            _ => Ok(()),
        }
    }

    /// Reads up to 64 bits for one lane.
    pub fn read(
        &mut self,
        space: Space,
        address: u64,
        width: u8,
        lane: u32,
    ) -> Result<Word, FaultKind> {
        Ok(self.place(space, address, width.div_ceil(8).into(), lane, Intent::Read)?.read(0, width))
    }

    /// Writes up to 64 bits for one lane.
    pub fn write(
        &mut self,
        space: Space,
        address: u64,
        width: u8,
        lane: u32,
        word: Word,
    ) -> Result<(), FaultKind> {
        self.place(space, address, width.div_ceil(8).into(), lane, Intent::Write)?
            .write(0, width, word);
        Ok(())
    }

    fn update(
        &mut self,
        regs: Registers,
        lanes: Lanes,
        access: &Access,
        intent: Intent,
        op: Option<ScalarOp>,
        old: &[Reg],
    ) -> Result<(), Trap> {
        self.device.counters.atomic_lane_ops += (lanes - self.helpers).len();
        let summed = match op {
            Some(ScalarOp::Float(FloatOp::Add | FloatOp::Sub, format)) => Some(format),
            _ => None,
        };
        self.each(regs, lanes, access, intent, |place, lane| {
            for (field, &old) in access.fields.iter().zip(old) {
                let (before, value) =
                    (place.read(field.offset, field.width), regs.at(field.reg).get(lane));
                let after = op.map_or(value, |op| op.apply([before, value, Word::ZERO]));
                place.write(field.offset, field.width, after);
                place.note_float(field.offset, field.format);
                if let Some(format) = summed {
                    let is_read = intent == Intent::Update;
                    place.note_addend(field.offset, format, [before, value], is_read);
                }
                regs.at(old).set(lane, before);
            }
        })
    }

    fn compare_swap(
        &mut self,
        regs: Registers,
        lanes: Lanes,
        access: &Access,
        [expected, old]: [&[Reg]; 2],
        success: Reg,
    ) -> Result<(), Trap> {
        self.each(regs, lanes, access, Intent::Update, |place, lane| {
            let mut equal = Some(true);
            for ((field, &expected), &old) in access.fields.iter().zip(expected).zip(old) {
                let before = place.read(field.offset, field.width);
                regs.at(old).set(lane, before);
                let same = before.equals(regs.at(expected).get(lane), field.width);
                equal = equal.zip(same).map(|(so_far, same)| so_far && same);
            }
            regs.at(success).set(lane, equal.map(u64::from).into());
            match equal {
                Some(true) => store(regs, access, place, lane),
                Some(false) => {}
                None => access
                    .fields
                    .iter()
                    .for_each(|field| place.write(field.offset, field.width, Word::POISON)),
            }
        })?;
        let live = lanes - self.helpers;
        let failed = live.matching(|lane| regs.at(success).get(lane) == Word::ZERO);
        self.device.counters.atomic_lane_ops += live.len();
        self.device.counters.cas_failures += failed.len();
        Ok(())
    }

    /// Repeats what `contents` gives over `length` bytes.
    fn write_bytes(
        &mut self,
        regs: Registers,
        lanes: Lanes,
        (to, align): (Pointer, u64),
        length: Reg,
        mut contents: impl FnMut(&mut Self, u32, u64) -> Result<Bytes, FaultKind>,
    ) -> Result<(), Trap> {
        require_known(regs, lanes, length, "a length")?;
        let lanes = lanes.matching(|lane| regs.at(length).bits(lane) != 0);
        require_known(regs, lanes, to.address, "an address")?;
        for lane in lanes {
            let (address, length) = (regs.at(to.address).bits(lane), regs.at(length).bits(lane));
            let trap = |kind| (lane, kind);
            // A wild length must fault before that much is gathered.
            self.place(to.space, address, length, lane, Intent::Write).map_err(trap)?;
            require_aligned(address, align, false).map_err(trap)?;
            let bytes = contents(self, lane, length).map_err(trap)?;
            let mut place =
                self.place(to.space, address, length, lane, Intent::Write).map_err(trap)?;
            (0..length as usize).for_each(|at| place.write(at, 8, bytes.read(at % bytes.len(), 8)));
        }
        Ok(())
    }

    /// Visits the place of each lane: from the lowest up, or for a seeded atomic in any order.
    #[inline]
    fn each(
        &mut self,
        regs: Registers,
        lanes: Lanes,
        access: &Access,
        intent: Intent,
        mut visit: impl FnMut(&mut Place, u32),
    ) -> Result<(), Trap> {
        let Access { pointer, size, atomic, .. } = *access;
        require_known(regs, lanes, pointer.address, "an address")?;
        let mut order: SmallVec<[u32; 64]> = lanes.into_iter().collect();
        if let (true, Some(random)) = (atomic, &mut self.device.random) {
            random.shuffle(&mut order);
        }
        let align = if atomic { access.align.max(size.next_power_of_two()) } else { access.align };
        for lane in order {
            let address = regs.at(pointer.address).bits(lane);
            let mut place = self
                .place(pointer.space, address, size, lane, intent)
                .map_err(|kind| (lane, kind))?;
            require_aligned(address, align, atomic).map_err(|kind| (lane, kind))?;
            if let Place::Memory { region, .. } = &mut place {
                region.accessed_as = region.accessed_as.or(access.element);
            }
            visit(&mut place, lane);
        }
        Ok(())
    }

    #[inline]
    fn place(
        &mut self,
        space: Space,
        address: u64,
        size: u64,
        lane: u32,
        intent: Intent,
    ) -> Result<Place<'_>, FaultKind> {
        let (space, address) = match (space, address >> 32 << 32) {
            (Space::Flat, LDS_APERTURE) => (Space::Lds, address - LDS_APERTURE),
            (Space::Flat, PRIVATE_APERTURE) => (Space::Private, address - PRIVATE_APERTURE),
            (_, OUTSIDE_BUFFER) => return Ok(Place::Nowhere(Word::ZERO)),
            _ => (space, address),
        };
        let (writes, slack) = match intent {
            Intent::Read => (false, 4),
            Intent::ReadConstant => (false, size.next_power_of_two().clamp(4, 64)),
            Intent::Write => (true, 1),
            Intent::Update | Intent::BlindUpdate => (true, 4),
        };
        if writes && space != Space::Private && self.helpers.contains(lane) {
            return Ok(Place::Nowhere(Word::POISON));
        }
        let Device {
            global, changes, shared_changes, undefined_stores, wrote_output, summing, ..
        } = &mut *self.device;
        let (segment, memory) = match space {
            Space::Flat | Space::Global => (global, "global memory"),
            Space::Lds => (&mut *self.lds, "LDS"),
            Space::Private => (&mut *self.private, "private memory"),
        };
        let Some(index) = segment.find(address, size, slack) else {
            return Err(segment.out_of_bounds(memory, address, size));
        };
        let region = &mut segment.regions[index];
        if writes && !region.writable {
            return Err(FaultKind::ReadOnly(region.name.to_string()));
        }
        *wrote_output |= writes && region.output.is_some();
        let copy = if space == Space::Private { lane as usize * region.lane_stride() } else { 0 };
        let offset = copy + (address - region.base) as usize;
        if !matches!(intent, Intent::Write | Intent::BlindUpdate) {
            summing.is_read |= region.writes.has_regroupable_sum_in(offset..offset + size as usize);
        }
        let shared_changes = (space != Space::Private).then_some(shared_changes);
        let log = Log {
            changes,
            shared_changes,
            undefined_stores,
            summing,
            culprit: Culprit { lane, ..self.culprit },
        };
        Ok(Place::Memory { region, offset, log })
    }
}

#[inline]
fn require_aligned(address: u64, align: u64, atomic: bool) -> Result<(), FaultKind> {
    if address & (align - 1) == 0 {
        Ok(())
    } else {
        Err(FaultKind::Misaligned { address, align, atomic })
    }
}

#[inline]
fn store(regs: Registers, access: &Access, place: &mut Place, lane: u32) {
    for field in &access.fields {
        place.write(field.offset, field.width, regs.at(field.reg).get(lane));
        place.note_float(field.offset, field.format);
    }
}
