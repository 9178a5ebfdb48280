//! The machine as the op of another dialect sees it.

use wavefold_target::AddressSpace;

use super::place::{Intent, Place};
use super::registers::Registers;
use super::state::Turn;
use crate::arithmetic::{Word, low_bits};
use crate::fault::FaultKind;
use crate::foreign::{Host, Semantics, Wave};
use crate::incident::Ran;
use crate::lanes::Lanes;
use crate::origins::Origin;
use crate::program::{Reg, Space};

struct Visit<'a, 'b> {
    turn: &'a mut Turn<'b>,
    regs: Registers<'a>,
    operands: &'a [Vec<Reg>],
    results: &'a [Vec<(Reg, u8)>],
}

impl Turn<'_> {
    pub(super) fn run_guest(
        &mut self,
        regs: Registers,
        lanes: Lanes,
        semantics: &Semantics,
        operands: &[Vec<Reg>],
        results: &[Vec<(Reg, u8)>],
    ) -> Ran {
        for &(result, _) in results.iter().flatten() {
            regs.at(result).fill(lanes, Word::POISON);
        }
        let host = &mut Visit { turn: self, regs, operands, results };
        let ran = semantics(&mut Wave { lanes, host });
        ran.map_err(|kind| self.fault(lanes.lowest(), kind))
    }
}

impl Host for Visit<'_, '_> {
    fn operand(&self, index: usize, part: usize, lane: u32) -> Word {
        self.regs.at(self.operands[index][part]).get(lane)
    }

    fn set_result(&mut self, index: usize, part: usize, lane: u32, value: Option<u64>) {
        let (result, width) = self.results[index][part];
        self.regs.at(result).set(lane, value.map(|bits| bits & low_bits(width)).into());
    }

    fn access(
        &mut self,
        lane: u32,
        space: AddressSpace,
        address: u64,
        bytes: u8,
        stored: Option<Word>,
    ) -> Result<Word, FaultKind> {
        let space = Space::of(space).ok_or_else(|| {
            FaultKind::Unsupported(format!("an access to address space {}", space.number()))
        })?;
        let intent = if stored.is_some() { Intent::Write } else { Intent::Read };
        let spot = self
            .turn
            .locate(space, address, bytes.into(), lane, intent)
            .map_err(|fault| fault.kind)?;
        let mut loaded = Word::POISON;
        self.turn.visit(spot, lane, Word::POISON, |place: &mut Place| match stored {
            Some(word) => place.write(0, 8 * bytes, word, Origin::default()),
            None => loaded = place.read(0, 8 * bytes),
        });
        Ok(loaded)
    }
}
