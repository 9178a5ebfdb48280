//! Loads, stores and atomics.

use smallvec::SmallVec;

use super::place::{Intent, Place, Spot};
use super::registers::Registers;
use super::state::Turn;
use crate::arithmetic::{FloatOp, ScalarOp, Word};
use crate::banks::Addresses;
use crate::bytes::Bytes;
use crate::fault::FaultKind;
use crate::incident::Ran;
use crate::lanes::Lanes;
use crate::origins::Origin;
use crate::program::{Access, Action, Manner, Pointer, Reg, Space};

/// A copy or a fill of this many bytes counts as a step, so that a huge one ends.
const BYTES_PER_STEP: u64 = 16;

impl Turn<'_> {
    /// Carries out an instruction that accesses memory.
    pub(super) fn access(&mut self, regs: Registers, lanes: Lanes, action: &Action) -> Ran {
        match *action {
            Action::Alloca { result, count, size, align } => {
                self.require_known(regs, lanes, count, "the size of an alloca")?;
                let count = lanes.into_iter().map(|lane| regs.at(count).bits(lane)).max();
                let size = size.saturating_mul(count.unwrap_or(0));
                let base = self.allocate(lanes, size, align);
                let base = base.map_err(|kind| self.fault(lanes.lowest(), kind))?;
                regs.at(result).fill(lanes, Word::new(base));
            }
            Action::SaveStack(result) => regs.at(result).fill(lanes, Word::new(self.stack_top())),
            Action::RestoreStack(saved) => self.restore_stack(regs, lanes, saved)?,
            Action::Load(ref access) => {
                let intent =
                    if access.manner.invariant { Intent::ReadConstant } else { Intent::Read };
                self.each(regs, lanes, access, intent, |place, lane| {
                    access.addresses.iter().for_each(|&at| place.note_pointer(at));
                    for field in &access.fields {
                        load(regs, field.reg, lane, place, field.offset, field.width);
                    }
                })?;
            }
            Action::Store(ref access) => {
                self.each(regs, lanes, access, Intent::Write, |place, lane| {
                    store(regs, access, place, lane)
                })?;
            }
            Action::Update { ref access, op, ref old, old_is_used } => {
                let intent = if old_is_used { Intent::Update } else { Intent::BlindUpdate };
                self.update(regs, lanes, access, intent, op, old)?;
            }
            Action::CompareSwap { ref access, ref expected, ref old, success } => {
                self.compare_swap(regs, lanes, access, [expected, old], success)?;
            }
            Action::CopyBytes { to, from, length } => {
                self.write_bytes(regs, lanes, to, length, |turn, lane, length| {
                    let spot = turn.find(regs, from, length, lane, Intent::Read)?;
                    let (mut bytes, mut origin) =
                        (Bytes::zeros(length as usize), Origin::default());
                    let effect = turn.visit(spot, lane, Word::ZERO, |place| {
                        for at in 0..bytes.len() {
                            let byte = place.read(at, 8);
                            origin = origin.or_else(|| place.origin(at, byte));
                            bytes.write(at, 8, byte);
                        }
                    });
                    turn.watch(spot, lane, from.1, Intent::Read, effect)?;
                    Ok((bytes, origin))
                })?;
            }
            Action::FillBytes { to, byte, length } => {
                self.write_bytes(regs, lanes, to, length, |_, lane, _| {
                    let mut bytes = Bytes::zeros(1);
                    bytes.write(0, 8, regs.at(byte).get(lane));
                    Ok((bytes, regs.at(byte).origin.get()))
                })?;
            }
            _ => {}
        }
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
    ) -> Ran {
        self.each(regs, lanes, access, intent, |place, lane| {
            for (field, &old) in access.fields.iter().zip(old) {
                let before = load(regs, old, lane, place, field.offset, field.width);
                let value = regs.at(field.reg).get(lane);
                let after = op.map_or(value, |op| op.apply([before, value, Word::ZERO]));
                let origin = |reg| regs.at(reg).origin_in(Lanes(1 << lane));
                place.write(
                    field.offset,
                    field.width,
                    after,
                    origin(field.reg).or_else(|| origin(old)),
                );
                place.note_float(field.offset, field.format);
                if let Some(ScalarOp::Float(FloatOp::Add | FloatOp::Sub, format)) = op {
                    place.note_addend(
                        field.offset,
                        format,
                        [before, value],
                        intent == Intent::Update,
                    );
                }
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
    ) -> Ran {
        self.each(regs, lanes, access, Intent::Update, |place, lane| {
            let mut equal = Some(true);
            for ((field, &expected), &old) in access.fields.iter().zip(expected).zip(old) {
                let before = load(regs, old, lane, place, field.offset, field.width);
                let same = before.equals(regs.at(expected).get(lane), field.width);
                equal = equal.zip(same).map(|(so_far, same)| so_far && same);
            }
            regs.at(success).set(lane, equal.map_or(Word::partial(0, 1), Word::from));
            match equal {
                Some(true) => store(regs, access, place, lane),
                Some(false) => {}
                None => {
                    let compared = old.iter().chain(expected).map(|&reg| regs.at(reg));
                    regs.at(success).inherit(Lanes(1 << lane), compared);
                    let origin = regs.at(success).origin.get();
                    for field in &access.fields {
                        place.write(field.offset, field.width, Word::POISON, origin);
                    }
                }
            }
        })?;
        let live = lanes - self.setup.helpers;
        let failed = live.matching(|lane| regs.at(success).get(lane) == Word::ZERO);
        self.device.costs.at(self.site).cas_failures += failed.len();
        Ok(())
    }

    /// Repeats what `contents` gives over `length` bytes.
    fn write_bytes(
        &mut self,
        regs: Registers,
        lanes: Lanes,
        to: (Pointer, Manner),
        length: Reg,
        mut contents: impl FnMut(&mut Self, u32, u64) -> Ran<(Bytes, Origin)>,
    ) -> Ran {
        self.require_known(regs, lanes, length, "a length")?;
        let mut in_lds = Addresses::new();
        for lane in lanes.matching(|lane| regs.at(length).bits(lane) != 0) {
            let length = regs.at(length).bits(lane);
            // A wild length must fault before that much is gathered.
            let spot = self.find(regs, to, length, lane, Intent::Write)?;
            self.spend(lane, length / BYTES_PER_STEP)?;
            let (bytes, origin) = contents(self, lane, length)?;
            let effect = self.visit(spot, lane, Word::ZERO, |place| {
                for at in 0..length as usize {
                    place.write(at, 8, bytes.read(at % bytes.len(), 8), origin);
                }
            });
            self.watch(spot, lane, to.1, Intent::Write, effect)?;
            in_lds.extend(lds_address(spot, lane));
        }
        let longest = in_lds.iter().map(|&(lane, _)| regs.at(length).bits(lane.into())).max();
        let shape = [longest.unwrap_or(0), to.1.align];
        self.device.costs.access_lds(self.site, &self.setup.target, &in_lds, shape, false);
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
    ) -> Ran {
        let Access { pointer, size, mut manner, .. } = *access;
        let mut order: SmallVec<[u32; 64]> = lanes.into_iter().collect();
        if manner.atomic.is_some() {
            manner.align = manner.align.max(size.next_power_of_two());
            self.device.random.iter_mut().for_each(|random| random.shuffle(&mut order));
        }
        let (mut in_lds, mut in_global) = (Addresses::new(), 0);
        for lane in order {
            let spot = self.find(regs, (pointer, manner), size, lane, intent)?;
            let is_dropped = self.setup.helpers.contains(lane) && manner.atomic.is_some();
            let outside = if is_dropped { Word::POISON } else { Word::ZERO };
            let effect = self.visit(spot, lane, outside, |place| {
                if let Some(region) = &mut place.region {
                    region.accessed_as = region.accessed_as.or(access.element);
                }
                visit(place, lane);
            });
            self.watch(spot, lane, manner, intent, effect)?;
            in_lds.extend(lds_address(spot, lane));
            in_global += u64::from(spot.is_some_and(|spot| spot.space == Space::Global));
        }
        if manner.atomic.is_some_and(|[how, _]| how.releases) {
            self.wave.order.tick();
        }
        let costs = &mut self.device.costs;
        if matches!(intent, Intent::Update | Intent::BlindUpdate) {
            costs.at(self.site).atomic_lane_ops += (lanes - self.setup.helpers).len();
            costs.at(self.site).global_atomic_lane_ops += in_global;
        }
        if !in_lds.is_empty() {
            let is_load = matches!(intent, Intent::Read | Intent::ReadConstant);
            costs.access_lds(self.site, &self.setup.target, &in_lds, [size, manner.align], is_load);
        }
        Ok(())
    }

    /// Where one lane's bytes are. A buffer descriptor bounds each word of them by itself.
    #[inline(always)]
    fn find(
        &mut self,
        regs: Registers,
        (pointer, manner): (Pointer, Manner),
        mut size: u64,
        lane: u32,
        intent: Intent,
    ) -> Ran<Option<Spot>> {
        let atomic = manner.atomic.is_some();
        if let Some(room) = pointer.room {
            self.require_known(regs, Lanes(1 << lane), room, "an address")?;
            match regs.at(room).bits(lane) {
                room if room >= size => {}
                room if atomic || room < 4 => return Ok(None),
                room => size = room / 4 * 4,
            }
        }
        self.require_known(regs, Lanes(1 << lane), pointer.address, "an address")?;
        let (address, align) = (regs.at(pointer.address).bits(lane), manner.align);
        let spot = self.locate(pointer.space, address, size, lane, intent)?;
        if address & (align - 1) != 0 {
            return Err(self.fault(lane, FaultKind::Misaligned { address, align, atomic }));
        }
        Ok(spot)
    }
}

#[inline]
fn lds_address(spot: Option<Spot>, lane: u32) -> Option<(u8, u32)> {
    spot.filter(|spot| spot.space == Space::Lds).map(|spot| (lane as u8, spot.address as u32))
}

#[inline]
fn load(regs: Registers, reg: Reg, lane: u32, place: &mut Place, at: usize, width: u8) -> Word {
    let word = place.read(at, width);
    regs.at(reg).set(lane, word);
    if word.undefined != 0 {
        regs.at(reg).origin.set(place.origin(at, word));
    }
    word
}

#[inline]
fn store(regs: Registers, access: &Access, place: &mut Place, lane: u32) {
    for field in &access.fields {
        let value = regs.at(field.reg);
        place.write(field.offset, field.width, value.get(lane), value.origin_in(Lanes(1 << lane)));
        place.note_float(field.offset, field.format);
    }
}
