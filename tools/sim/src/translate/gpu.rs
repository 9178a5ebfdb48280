//! The ops of the `gpu` and `amdgpu` dialects.

use wavefold_dialects::prelude::*;
use wavefold_dialects::{amdgpu, gpu, lds};

use super::Translator;
use super::access::{Manner, aperture};
use super::emitter::Supported;
use super::math::combiner;
use super::shape::{Part, Scalar, Shape};
use super::wave::{self, Operand};
use crate::arithmetic::{IntOp, ScalarOp};
use crate::program::{Action, Id, Reg, WaveOp};

fn combining_op(how: gpu::Combiner, value: &[Part]) -> Supported<ScalarOp> {
    combiner(how.keyword(), &value[0])?.ok_or_else(|| format!("a reduction by {}", how.keyword()))
}

impl Translator<'_> {
    pub(super) fn gpu_op(
        &mut self,
        op: OpPtr,
        opcode: Opcode,
        operands: &[Vec<Part>],
        shape: &Shape,
    ) -> Supported<Vec<Part>> {
        if let Some(reg) = self.scalar_result(op, opcode, operands)? {
            return Ok(vec![Part::new(shape.scalars[0], reg)]);
        }
        let (ctx, target, e) = (self.ctx, &self.environment.target, &mut self.emitter);
        Ok(match (opcode, operands) {
            (Opcode::Ballot, [condition]) => vec![e.ballot(condition[0].reg(), shape.scalars[0])],
            (Opcode::ReadLane, [value, lane]) => {
                e.across_lanes(WaveOp::ReadLane, value, &[Operand::Same(lane[0].reg())])
            }
            (Opcode::ReadFirstLane, [value]) => e.across_lanes(WaveOp::ReadFirstLane, value, &[]),
            (Opcode::Shuffle, [value, amount]) => {
                let (lane, amount) = (e.id(Id::Lane), amount[0].reg());
                let source = match op.props(ctx) {
                    gpu::Shuffle::Index => amount,
                    gpu::Shuffle::Xor => e.int(IntOp::Xor, 64, lane, amount),
                    gpu::Shuffle::Up => e.int(IntOp::Sub, 64, lane, amount),
                    gpu::Shuffle::Down => e.int(IntOp::Add, 64, lane, amount),
                };
                e.across_lanes(WaveOp::Shuffle, value, &[Operand::Same(source)])
            }
            (Opcode::Reduce, [value]) => {
                let gpu::Reduction { combiner, cluster } = op.props(ctx);
                let cluster = cluster.unwrap_or(u32::MAX).clamp(1, target.wave_size());
                e.across_lanes(
                    WaveOp::Reduce { op: combining_op(combiner, value)?, cluster },
                    value,
                    &[],
                )
            }
            (Opcode::Scan, [value]) => {
                let gpu::Scan { combiner, inclusive } = op.props(ctx);
                let op = combining_op(combiner, value)?;
                let (scan, identity) = (
                    if inclusive { WaveOp::InclusiveScan(op) } else { WaveOp::ExclusiveScan(op) },
                    e.constant(wave::identity(op)),
                );
                let prefix = e.across_lanes(scan, value, &[Operand::Same(identity)]);
                [
                    prefix,
                    e.across_lanes(WaveOp::Reduce { op, cluster: target.wave_size() }, value, &[]),
                ]
                .concat()
            }
            (Opcode::Barrier, []) => {
                if matches!(op.props(ctx), gpu::Barrier::Workgroup | gpu::Barrier::WorkgroupFenced)
                {
                    e.push(Action::BarrierSignal);
                    e.push(Action::BarrierWait);
                }
                Vec::new()
            }
            (Opcode::IsSpace, [pointers]) => {
                let amdgpu::Space(space) = op.props(ctx);
                pointers
                    .iter()
                    .map(|pointer| e.is_in_space(pointer, space))
                    .collect::<Supported<_>>()?
            }
            (Opcode::BufferAtomic, [value, descriptor, index @ .., offset, scalar_offset, _]) => {
                let offset = Part::new(
                    Scalar::Int(32),
                    e.int(IntOp::Add, 32, offset[0].reg(), scalar_offset[0].reg()),
                );
                let pointer = e.buffer_pointer(
                    descriptor,
                    index.first().map(|index| &index[0]),
                    &offset,
                    shape.size,
                );
                let manner = Manner { align: 1, atomic: true, ..Manner::default() };
                e.update(pointer, shape, manner, op.props::<amdgpu::BufferAtomic>(ctx).kind, value)?
            }
            (Opcode::Dpp, [old, value]) => {
                let amdgpu::DppMove { control, row_mask, bank_mask, bound_control } = op.props(ctx);
                let op = e.dpp(target, control, row_mask, bank_mask, bound_control);
                e.across_lanes(op, old, &[Operand::Each(value)])
            }
            (Opcode::PermlaneX16, [old, value, low, high]) => {
                let amdgpu::Permlane { fetch_inactive, bound_control } = op.props(ctx);
                let permute = WaveOp::Permlane16 {
                    other_row: true,
                    fetch_inactive,
                    zero_fill: bound_control,
                    own_selector: false,
                };
                e.permlane16(target, permute, [old, value], [low[0].reg(), high[0].reg()])
            }
            (Opcode::Permlane64, [value]) => e.permlane64(target, value),
            (Opcode::WriteLane, [value, lane, old]) => e.across_lanes(
                WaveOp::WriteLane,
                value,
                &[Operand::Same(lane[0].reg()), Operand::Each(old)],
            ),
            (Opcode::SetInactive, [value, fill]) => {
                e.across_lanes(WaveOp::SetInactive, value, &[Operand::Each(fill)])
            }
            (Opcode::StrictWwm, [value]) => e.across_lanes(WaveOp::LeaveWholeWave, value, &[]),
            _ => return Err(self.op_name(op)),
        })
    }

    /// The ops whose result always fits one register.
    fn scalar_result(
        &mut self,
        op: OpPtr,
        opcode: Opcode,
        operands: &[Vec<Part>],
    ) -> Supported<Option<Reg>> {
        let (ctx, e) = (self.ctx, &mut self.emitter);
        Ok(Some(match (opcode, operands) {
            (Opcode::LaneRank, []) => e.wave(WaveOp::Rank, &[]),
            (Opcode::Elect, []) => {
                let rank = e.wave(WaveOp::Rank, &[]);
                e.equals(rank, 0)
            }
            (Opcode::LaneCount, []) => {
                let always = e.constant(1);
                let active = e.wave(WaveOp::Ballot, &[always]);
                e.scalar(ScalarOp::int(IntOp::CountOnes, 64), &[active])
            }
            (Opcode::Vote, [condition]) => e.wave(
                if op.props::<gpu::Vote>(ctx) == gpu::Vote::All {
                    WaveOp::All
                } else {
                    WaveOp::Any
                },
                &[condition[0].reg()],
            ),
            (Opcode::Id, []) => match op.props(ctx) {
                gpu::Id::WorkItemX => e.id(Id::WorkItem(0)),
                gpu::Id::WorkItemY => e.id(Id::WorkItem(1)),
                gpu::Id::WorkItemZ => e.id(Id::WorkItem(2)),
                gpu::Id::WorkgroupX => e.id(Id::Workgroup(0)),
                gpu::Id::WorkgroupY => e.id(Id::Workgroup(1)),
                gpu::Id::WorkgroupZ => e.id(Id::Workgroup(2)),
                gpu::Id::Lane => e.id(Id::Lane),
                gpu::Id::WaveSize => e.constant(self.environment.target.wave_size().into()),
                _ => return Ok(None),
            },
            (Opcode::Live, []) => e.id(Id::Live),
            (Opcode::Aperture, []) => {
                e.word(aperture(op.props::<amdgpu::Space>(ctx).0).map(|base| base >> 32).into())
            }
            (Opcode::KernelId, []) => e.word(self.environment.kernel_id.into()),
            (Opcode::LdsAddress, []) => e.constant(op.props::<lds::Slot>(ctx).offset.into()),
            (Opcode::LdsLookup, [id]) => {
                let lds::Variable(variable) = op.props(ctx);
                let offset = |frame: &lds::Frame| {
                    Some((
                        frame.id?,
                        frame.slots.iter().find(|slot| slot.variable == variable)?.offset,
                    ))
                };
                let missing = e.word(None.into());
                self.lds.frames.iter().filter_map(offset).fold(
                    missing,
                    |others, (kernel, offset)| {
                        let (chosen, offset) =
                            (e.equals(id[0].reg(), kernel.into()), e.constant(offset.into()));
                        e.select_word(chosen, offset, others)
                    },
                )
            }
            _ => return Ok(None),
        }))
    }
}
