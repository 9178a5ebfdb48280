//! The `amdgcn` intrinsics that work between lanes.

use wavefold_target::{Dpp, Generation};

use super::call::IntrinsicCall;
use crate::arithmetic::{IntOp, Relations, ScalarOp};
use crate::fault::FaultKind;
use crate::program::{Action, Id, Reg, WaveOp};
use crate::shape::Part;
use crate::translate::emitter::{Emitter, Supported};
use crate::translate::math::combiner;
use crate::translate::wave::Operand;

impl IntrinsicCall<'_> {
    pub(super) fn between_lanes(
        &self,
        e: &mut Emitter,
        name: &str,
    ) -> Supported<Option<Vec<Part>>> {
        let target = &self.environment.target;
        let first = self.arguments.first().map_or(&[][..], Vec::as_slice);
        Ok(Some(match name {
            "icmp" | "fcmp" => {
                let condition = self.comparison(e)?;
                vec![e.ballot(condition, self.result_scalar()?)]
            }
            "mbcnt.lo" => self.result(e.count_below(self.reg(0)?, 0, self.reg(1)?))?,
            "mbcnt.hi" => self.result(e.count_below(self.reg(0)?, 32, self.reg(1)?))?,
            "wwm" => e.across_lanes(WaveOp::LeaveWholeWave, first, &[]),
            // Helper lanes run everywhere here.
            "wqm" | "softwqm" | "strict.wqm" => first.to_vec(),
            "update.dpp" => {
                let op = self.dpp(e, 2)?;
                e.across_lanes(op, first, &[Operand::Each(self.parts(1)?)])
            }
            "mov.dpp" => {
                let (op, old) = (
                    self.dpp(e, 1)?,
                    first.iter().map(|part| e.poison(part.scalar)).collect::<Vec<_>>(),
                );
                e.across_lanes(op, &old, &[Operand::Each(first)])
            }
            "mov.dpp8" => {
                e.require(target, target.has_permlanex16(), "DPP8");
                let lane = e.id(Id::Lane);
                let (eight, place) =
                    (e.int_with(IntOp::And, 32, lane, 56), e.int_with(IntOp::And, 32, lane, 7));
                let shift = e.int_with(IntOp::Mul, 32, place, 3);
                let selector = e.int(IntOp::LShr, 32, self.reg(1)?, shift);
                let selector = e.int_with(IntOp::And, 32, selector, 7);
                let source = e.int(IntOp::Or, 32, eight, selector);
                e.across_lanes(WaveOp::Gather, first, &[Operand::Same(source)])
            }
            "permlane16" | "permlanex16" => {
                let (fetch_inactive, zero_fill) =
                    (self.immediate(e, 4)? != 0, self.immediate(e, 5)? != 0);
                let op = WaveOp::Permlane16 {
                    other_row: name == "permlanex16",
                    fetch_inactive,
                    zero_fill,
                    own_selector: false,
                };
                e.permlane16(target, op, [first, self.parts(1)?], [self.reg(2)?, self.reg(3)?])
            }
            "permlane16.var" | "permlanex16.var" => {
                e.require(target, target.generation() >= Generation::Gfx12, "permlane16.var");
                let op = WaveOp::Permlane16 {
                    other_row: name == "permlanex16.var",
                    fetch_inactive: self.immediate(e, 3)? != 0,
                    zero_fill: self.immediate(e, 4)? != 0,
                    own_selector: true,
                };
                let others = [Operand::Each(self.parts(1)?), Operand::Same(self.reg(2)?)];
                e.across_lanes(op, first, &others)
            }
            "permlane16.swap" | "permlane32.swap" => {
                let span = if name == "permlane16.swap" { 16 } else { 32 };
                let present = target.name() == "gfx950"
                    || (span == 16 && target.generation() >= Generation::Gfx12_5);
                e.require(target, present, name);
                let (fetch_inactive, zero_fill) =
                    (self.immediate(e, 2)? != 0, self.immediate(e, 3)? != 0);
                let swap = |upper| WaveOp::SwapRows { span, upper, fetch_inactive, zero_fill };
                let second = self.parts(1)?;
                [
                    e.across_lanes(swap(true), first, &[Operand::Each(second)]),
                    e.across_lanes(swap(false), second, &[Operand::Each(first)]),
                ]
                .concat()
            }
            "ds.bpermute" | "ds.permute" => {
                let (op, lane) = (
                    if name == "ds.permute" { WaveOp::Scatter } else { WaveOp::Gather },
                    e.permuted_lane(target, self.reg(0)?),
                );
                e.across_lanes(op, self.parts(1)?, &[Operand::Same(lane)])
            }
            "ds.swizzle" => {
                e.push(Action::CountPermute);
                e.across_lanes(WaveOp::Swizzle(self.immediate(e, 1)? as u16), first, &[])
            }
            "wave.shuffle" => {
                let lane =
                    e.int_with(IntOp::And, 32, self.reg(1)?, (target.wave_size() - 1).into());
                e.across_lanes(WaveOp::Shuffle, first, &[Operand::Same(lane)])
            }
            _ => {
                let Some(reduction) = name.strip_prefix("wave.reduce.") else { return Ok(None) };
                let Some(op) = combiner(reduction, self.part(0)?)? else { return Ok(None) };
                e.across_lanes(WaveOp::Reduce { op, cluster: target.wave_size() }, first, &[])
            }
        }))
    }

    /// The DPP move whose four controls start at argument `first`.
    fn dpp(&self, e: &mut Emitter, first: usize) -> Supported<WaveOp> {
        let [control, rows, banks, zero_fill] =
            [0, 1, 2, 3].map(|offset| self.immediate(e, first + offset));
        let number = control? as u32;
        let Some(control) = Dpp::decode(number) else {
            e.fault(FaultKind::NotOnChip(format!("the reserved DPP control {number:#x}")));
            // No lane gets past the fault, so any move will do.
            return Ok(WaveOp::ReadFirstLane);
        };
        Ok(e.dpp(&self.environment.target, control, rows? as u8, banks? as u8, zero_fill? != 0))
    }

    /// The comparison of `amdgcn.icmp` or `amdgcn.fcmp`, which give it by LLVM's number.
    fn comparison(&self, e: &mut Emitter) -> Supported<Reg> {
        const ORDERS: [Relations; 4] =
            [Relations::GREATER, Relations::AT_LEAST, Relations::LESS, Relations::AT_MOST];
        let (a, b) = (self.part(0)?, self.part(1)?);
        let (holds, signed) = match self.immediate(e, 2)? as usize {
            float @ 0..16 => {
                return Ok(e.scalar(
                    ScalarOp::FloatCompare(Relations(float as u8), a.format()?),
                    &[a.reg(), b.reg()],
                ));
            }
            32 => (Relations::EQUAL, false),
            33 => (Relations::DIFFERENT, false),
            order @ 34..42 => (ORDERS[(order - 34) % 4], order >= 38),
            _ => return Err(self.unknown()),
        };
        Ok(e.compare(holds, signed, a, b).reg())
    }
}
