//! Stack slots, which lie at the same address in all lanes of a wave.

use super::registers::{Register, Registers};
use super::state::{Device, Turn};
use crate::bytes::Bytes;
use crate::fault::FaultKind;
use crate::incident::Ran;
use crate::lanes::Lanes;
use crate::memory::Region;
use crate::program::Reg;

/// The most bytes of private memory that a lane can have.
const MAX_PRIVATE: u64 = 1 << 20;
/// The unused bytes between stack slots, so that running past one is noticed.
const SLOT_GAP: u64 = 256;

/// The most bytes of the stacks and registers of all waves that run side by side.
const MAX_STACKS: u64 = 1 << 30;

/// What the simulator may need for a wave with this much private memory and this many registers.
pub(super) fn bytes(wave_size: u32, private: u64, registers: usize) -> u64 {
    private * u64::from(wave_size) + (registers * size_of::<Register>()) as u64
}

impl Device {
    pub(super) fn require_stack(&self, bytes: u64) -> Result<(), FaultKind> {
        if self.stack_bytes + bytes <= MAX_STACKS {
            return Ok(());
        }
        Err(FaultKind::Unsupported(format!("stacks of more than {MAX_STACKS} bytes in all")))
    }
}

impl Turn<'_> {
    /// An address above every slot so far, and no higher than the next.
    pub(super) fn stack_top(&self) -> u64 {
        self.wave
            .private
            .regions
            .last()
            .map_or(self.setup.stack_start, |last| last.end() + SLOT_GAP)
    }

    pub(super) fn allocate(
        &mut self,
        lanes: Lanes,
        size: u64,
        align: u64,
    ) -> Result<u64, FaultKind> {
        let base = self.stack_top().next_multiple_of(align.max(16));
        if base.saturating_add(size) > MAX_PRIVATE {
            return Err(FaultKind::OutOfBounds(format!(
                "a lane needs more than {MAX_PRIVATE} bytes of stack"
            )));
        }
        self.device.require_stack(bytes(self.setup.target.wave_size(), base + size, 0))?;
        let slot = Region::new("a stack slot", base, Bytes::undefined(size as usize));
        self.wave
            .private
            .regions
            .push(Region { owners: lanes.0, ..slot.for_each_lane(self.setup.target.wave_size()) });
        Ok(base)
    }

    /// A slot stays until all its lanes have given it up, since they may do so on different paths.
    pub(super) fn restore_stack(&mut self, regs: Registers, lanes: Lanes, saved: Reg) -> Ran {
        self.require_known(regs, lanes, saved, "the stack pointer")?;
        let slots = &mut self.wave.private.regions;
        for slot in slots.iter_mut() {
            slot.owners &= !lanes.matching(|lane| regs.at(saved).bits(lane) <= slot.base).0;
        }
        while slots.pop_if(|slot| slot.owners == 0).is_some() {}
        Ok(())
    }
}
