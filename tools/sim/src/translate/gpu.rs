//! The ops of the `gpu` and `amdgpu` dialects.

use wavefold_dialects::prelude::*;
use wavefold_dialects::{Form, amdgpu, gpu, lds};

use super::access::aperture;
use super::emitter::Supported;
use super::math::combiner;
use super::translator::Translator;
use super::wave::{self, Operand};
use crate::arithmetic::{IntOp, ScalarOp};
use crate::program::{Id, Manner, Reg, WaveOp};
use crate::shape::{Part, Scalar, Shape};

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
        if let Some(results) = self.formed(Form::of(self.ctx, op, opcode), operands, shape)? {
            return Ok(results);
        }
        if let Some(reg) = self.scalar_result(op, opcode, operands)? {
            return Ok(vec![Part::new(shape.scalars[0], reg)]);
        }
        let (ctx, target, e) = (self.ctx, &self.environment.target, &mut self.emitter);
        Ok(match (opcode, operands) {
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
            (Opcode::BufferAtomic, [value, descriptor, index @ .., offset, scalar_offset, _]) => {
                let offset = Part::new(
                    Scalar::Int(32),
                    e.int(IntOp::Add, 32, offset[0].reg(), scalar_offset[0].reg()),
                );
                let pointer =
                    e.buffer_pointer(descriptor, index.first().map(|index| &index[0]), &offset);
                let manner = Manner::RELAXED;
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
