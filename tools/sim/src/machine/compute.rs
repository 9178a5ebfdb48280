//! Instructions that only compute.

use super::registers::{Register, Registers};
use super::state::Turn;
use super::wave_ops;
use crate::abi::{self, DescriptorLayout};
use crate::arithmetic::{IntOp, Promises, ScalarOp, WideOp, Word, low_bits};
use crate::lanes::Lanes;
use crate::program::{BitField, Computation, Id, Reg};

/// What `freeze` makes of undefined bits: any value will do, and this one hides few mistakes.
const FROZEN: u64 = 0xa5a5_a5a5_a5a5_a5a5;

impl Turn<'_> {
    pub(super) fn compute(&self, regs: Registers, lanes: Lanes, result: Reg, what: &Computation) {
        match *what {
            Computation::Scalar(op, operands) => {
                scalar(op, lanes, operands.map(|reg| regs.at(reg)), regs.at(result))
            }
            Computation::Select { condition, if_true, if_false } => {
                let [condition, a, b] = [condition, if_true, if_false].map(|reg| regs.at(reg));
                regs.define(result, lanes, |lane| {
                    select(condition.get(lane), a.get(lane), b.get(lane))
                });
            }
            Computation::Freeze { value, width } => regs.define(result, lanes, |lane| {
                let word = regs.at(value).get(lane);
                Word::new(word.bits | word.unknown_bits() & FROZEN & low_bits(width))
            }),
            Computation::Bits(ref fields) => regs.define(result, lanes, |lane| {
                BitField::gather(
                    fields.iter().map(|field| (field, regs.at(field.source).get(lane))),
                )
            }),
            Computation::Id(id @ (Id::Workgroup(_) | Id::Wave)) => {
                regs.at(result).fill(lanes, self.id(id, 0).into())
            }
            Computation::Id(id) => regs.at(result).set_known(lanes, |lane| self.id(id, lane)),
            Computation::Buffer { descriptor, index, offset, gives_room } => {
                let layout = DescriptorLayout::of(&self.setup.target);
                regs.at(result).set_known(lanes, |lane| {
                    let known = |reg| regs.at(reg).get(lane).known();
                    let descriptor =
                        u128::from(known(descriptor[1])?) << 64 | u128::from(known(descriptor[0])?);
                    let index = index.map_or(Some(None), |index| known(index).map(Some))?;
                    let (address, room) = layout.locate(descriptor, index, known(offset)?);
                    Some(if gives_room { room } else { address })
                });
            }
            Computation::Wave(op, operands) => {
                let operands = operands.map(|reg| regs.at(reg));
                wave_ops::execute(
                    op,
                    self.setup.target.wave_size(),
                    lanes,
                    operands,
                    regs.at(result),
                );
            }
        }
        if !regs.at(result).unknown_in(lanes).is_empty() {
            regs.at(result).inherit(lanes, what.operands().into_iter().map(|reg| regs.at(reg)));
        }
    }

    fn id(&self, id: Id, lane: u32) -> Option<u64> {
        let grid = self.setup.grid;
        Some(match id {
            Id::WorkItem(_) if !self.wave.launched.contains(lane) => return None,
            Id::WorkItem(axis) => {
                abi::coordinates(self.work_item(lane).into(), self.group.size)[axis].into()
            }
            Id::Workgroup(axis) => abi::coordinates(self.group.number, grid.groups)[axis].into(),
            Id::Lane => lane.into(),
            Id::Wave => self.wave.number.into(),
            Id::Live => (!self.setup.helpers.contains(lane)).into(),
        })
    }

    /// The number in its workgroup of a lane's work-item.
    pub(super) fn work_item(&self, lane: u32) -> u32 {
        u32::from(self.wave.number) * self.setup.target.wave_size() + lane
    }
}

fn scalar(op: ScalarOp, lanes: Lanes, operands @ [a, b, c]: [&Register; 3], result: &Register) {
    if let [Some(a), Some(b), Some(c)] = operands.map(|operand| operand.alike(lanes)) {
        return result.fill(lanes, op.evaluate(a, b, c).into());
    }
    if operands.iter().any(|operand| !operand.unknown_in(lanes).is_empty()) {
        return lanes
            .into_iter()
            .for_each(|lane| result.set(lane, op.apply([a.get(lane), b.get(lane), c.get(lane)])));
    }
    // Each of the commonest operations gets a loop of its own, with no choice left inside it.
    macro_rules! with_own_loops {
        ($($name:ident),*) => {
            match op {
                $(ScalarOp::Int { op: IntOp::$name, width, promises: Promises::NONE } => {
                    result.set_known(lanes, |lane| IntOp::$name.evaluate(width, a.bits(lane), b.bits(lane), 0));
                })*
                _ => result.set_known(lanes, |lane| op.evaluate(a.bits(lane), b.bits(lane), c.bits(lane))),
            }
        };
    }
    with_own_loops!(Add, Mul, And, Or, Xor, Shl, LShr);
}

fn select(condition: Word, a: Word, b: Word) -> Word {
    match condition.known() {
        Some(0) => b,
        Some(_) => a,
        None if condition.poison || a.poison || b.poison => Word::POISON,
        None => Word::partial(a.bits, a.undefined | b.undefined | a.bits ^ b.bits),
    }
}

pub(super) fn wide(
    regs: Registers,
    lanes: Lanes,
    (op, width): (WideOp, u32),
    operands: &[Vec<Reg>; 2],
    results: &[Reg],
) {
    for lane in lanes {
        let read = |words: &Vec<Reg>| words.iter().map(|&reg| regs.at(reg).get(lane)).collect();
        let [a, b]: [Vec<Word>; 2] = operands.each_ref().map(read);
        for (&result, word) in results.iter().zip(op.apply(width, &a, &b)) {
            regs.at(result).set(lane, word);
        }
    }
    for &result in results {
        regs.at(result).inherit(lanes, operands.iter().flatten().map(|&reg| regs.at(reg)));
    }
}
