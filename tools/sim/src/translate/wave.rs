//! Operations between lanes, whether a dialect's op or an intrinsic asks for them.

use wavefold_target::{Dpp, Generation, Target};

use super::emitter::Emitter;
use crate::arithmetic::{FloatOp, IntOp, ScalarOp, Word, low_bits};
use crate::fault::FaultKind;
use crate::program::{Action, Computation, Id, Reg, WaveOp};
use crate::shape::{Part, Scalar};

/// Stands for the parts of an operand in [`Emitter::across_lanes`], or for one register as it is.
#[derive(Clone, Copy)]
pub(crate) enum Operand<'a> {
    Each(&'a [Part]),
    Same(Reg),
}

/// The value that `op` leaves every other value unchanged with.
pub(crate) fn identity(op: ScalarOp) -> u64 {
    match op {
        ScalarOp::Int { op: IntOp::Mul, .. } => 1,
        ScalarOp::Int { op: IntOp::And | IntOp::UMin, width, .. } => low_bits(width),
        ScalarOp::Int { op: IntOp::SMin, width, .. } => low_bits(width - 1),
        ScalarOp::Int { op: IntOp::SMax, width, .. } => 1 << (width - 1),
        ScalarOp::Float(op, format) => format.encode(match op {
            FloatOp::Mul => 1.0,
            FloatOp::MinNumber | FloatOp::MaxNumber => f64::NAN,
            FloatOp::Minimum => f64::INFINITY,
            FloatOp::Maximum => f64::NEG_INFINITY,
            _ => -0.0,
        }),
        _ => 0,
    }
}

impl Emitter {
    /// Faults unless the instruction is `present` on the chip.
    pub fn require(&mut self, target: &Target, present: bool, what: &str) {
        if !present {
            let lack = if target.is_generic() {
                "with no chip named".into()
            } else {
                format!("which {} lacks", target.name())
            };
            self.fault(FaultKind::NotOnChip(format!("{what}, {lack}")));
        }
    }

    pub fn dpp(
        &mut self,
        target: &Target,
        control: Dpp,
        row_mask: u8,
        bank_mask: u8,
        zero_fill: bool,
    ) -> WaveOp {
        self.require(target, target.supports_dpp(control), &format!("the DPP control {control:?}"));
        WaveOp::Dpp { control, row_mask, bank_mask, zero_fill }
    }

    pub fn id(&mut self, id: Id) -> Reg {
        self.compute(Computation::Id(id))
    }

    /// Applies an operation that moves bits between lanes to every register of a value. The first
    /// operand is such a value.
    pub fn across_lanes(&mut self, op: WaveOp, first: &[Part], others: &[Operand]) -> Vec<Part> {
        let missing = self.word(Word::POISON);
        let moved = first.iter().enumerate().map(|(index, part)| {
            self.each_word(part, |emitter, word, _| {
                let others = others.iter().map(|operand| match *operand {
                    Operand::Each(parts) => parts
                        .get(index)
                        .and_then(|part| part.words.get(word))
                        .map_or(missing, |&reg| reg),
                    Operand::Same(reg) => reg,
                });
                emitter.wave(op, &[part.words[word]].into_iter().chain(others).collect::<Vec<_>>())
            })
        });
        moved.collect()
    }

    pub fn ballot(&mut self, condition: Reg, result: Scalar) -> Part {
        let mask = self.wave(WaveOp::Ballot, &[condition]);
        self.resize(&Part::new(Scalar::Int(64), mask), result, false)
    }

    pub fn permlane16(
        &mut self,
        target: &Target,
        op: WaveOp,
        [old, value]: [&[Part]; 2],
        [low, high]: [Reg; 2],
    ) -> Vec<Part> {
        self.require(target, target.has_permlanex16(), "permlane16 or permlanex16");
        let high = self.int_with(IntOp::Shl, 64, high, 32);
        let selectors = self.int(IntOp::Or, 64, low, high);
        self.across_lanes(op, old, &[Operand::Each(value), Operand::Same(selectors)])
    }

    /// Swaps the halves of a wave of 64, and does nothing in a wave of 32.
    pub fn permlane64(&mut self, target: &Target, value: &[Part]) -> Vec<Part> {
        self.require(target, target.generation() >= Generation::Gfx11, "permlane64");
        let lane = self.id(Id::Lane);
        let source = self.int_with(IntOp::Xor, 32, lane, (target.wave_size() - 32).into());
        self.across_lanes(WaveOp::Shuffle, value, &[Operand::Same(source)])
    }

    /// The lane that a byte address of `ds_permute` or `ds_bpermute` names.
    pub fn permuted_lane(&mut self, target: &Target, address: Reg) -> Reg {
        let within = u64::from(target.bpermute_reach() - 1);
        let (lane, index) = (self.id(Id::Lane), self.int_with(IntOp::LShr, 32, address, 2));
        self.question_lane(target, index);
        self.push(Action::CountPermute);
        let group = self.int_with(IntOp::And, 32, lane, 63 & !within);
        let index = self.int_with(IntOp::And, 32, index, within);
        self.int(IntOp::Or, 32, group, index)
    }

    /// `mbcnt`: adds to `base` the bits of one half of a mask that belong to lower lanes.
    pub fn count_below(&mut self, half: Reg, first_lane: u64, base: Reg) -> Reg {
        let (lane, one) = (self.id(Id::Lane), self.constant(1));
        let own = self.int(IntOp::Shl, 64, one, lane);
        let lower = self.int(IntOp::Sub, 64, own, one);
        let lower = self.int_with(IntOp::LShr, 64, lower, first_lane);
        let counted = self.int(IntOp::And, 64, lower, half);
        let count = self.scalar(ScalarOp::int(IntOp::CountOnes, 64), &[counted]);
        self.int(IntOp::Add, 32, count, base)
    }
}
