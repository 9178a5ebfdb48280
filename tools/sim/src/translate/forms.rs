//! What is the same as an op of a dialect and as a call of its intrinsic.

use wavefold_dialects::gpu::{self, Barrier};
use wavefold_dialects::{Form, Opcode};

use super::emitter::Supported;
use super::translator::Translator;
use super::wave::Operand::{Each, Same};
use crate::arithmetic::IntOp;
use crate::program::{Id, WaveOp};
use crate::races::{Reach, Synchronization};
use crate::shape::{Part, Shape};

impl Translator<'_> {
    /// `None` for a form whose op has attributes where its intrinsic has arguments.
    pub(super) fn formed(
        &mut self,
        form: Form,
        operands: &[Vec<Part>],
        shape: &Shape,
    ) -> Supported<Option<Vec<Part>>> {
        let (target, e) = (&self.environment.target, &mut self.emitter);
        let scalar = |reg| vec![Part::new(shape.scalars[0], reg)];
        Ok(Some(match (form, operands) {
            (Form::Id(id), []) => scalar(match id {
                gpu::Id::WorkItemX => e.id(Id::WorkItem(0)),
                gpu::Id::WorkItemY => e.id(Id::WorkItem(1)),
                gpu::Id::WorkItemZ => e.id(Id::WorkItem(2)),
                gpu::Id::WorkgroupX => e.id(Id::Workgroup(0)),
                gpu::Id::WorkgroupY => e.id(Id::Workgroup(1)),
                gpu::Id::WorkgroupZ => e.id(Id::Workgroup(2)),
                gpu::Id::Lane => e.id(Id::Lane),
                gpu::Id::WaveSize => e.constant(target.wave_size().into()),
                _ => return Ok(None),
            }),
            (Form::Barrier(barrier), []) => {
                match barrier {
                    Barrier::Wave | Barrier::WaveFenced => {
                        e.fence(Synchronization::full(Reach::Wave))
                    }
                    Barrier::Workgroup => e.barrier(),
                    Barrier::WorkgroupFenced => {
                        e.fence(Synchronization::full(Reach::Workgroup));
                        e.barrier();
                    }
                }
                Vec::new()
            }
            (Form::IsSpace(space), [pointers]) => pointers
                .iter()
                .map(|pointer| e.is_in_space(pointer, space))
                .collect::<Supported<_>>()?,
            (Form::Plain(opcode), _) => match (opcode, operands) {
                (Opcode::Live, []) => scalar(e.id(Id::Live)),
                (Opcode::InverseBallot, [mask]) => {
                    let lane = e.id(Id::Lane);
                    let shifted = e.int(IntOp::LShr, 64, mask[0].reg(), lane);
                    scalar(e.int_with(IntOp::And, 64, shifted, 1))
                }
                (Opcode::Ballot, [condition]) => {
                    vec![e.ballot(condition[0].reg(), shape.scalars[0])]
                }
                (Opcode::ReadFirstLane, [value]) => {
                    e.across_lanes(WaveOp::ReadFirstLane, value, &[])
                }
                (Opcode::ReadLane, [value, lane]) => {
                    e.question_lane(target, lane[0].reg());
                    e.across_lanes(WaveOp::ReadLane, value, &[Same(lane[0].reg())])
                }
                (Opcode::WriteLane, [value, lane, old]) => {
                    e.question_lane(target, lane[0].reg());
                    e.across_lanes(WaveOp::WriteLane, value, &[Same(lane[0].reg()), Each(old)])
                }
                (Opcode::Permlane64, [value]) => e.permlane64(target, value),
                (Opcode::SetInactive, [value, fill]) => {
                    e.across_lanes(WaveOp::SetInactive, value, &[Each(fill)])
                }
                (Opcode::StrictWwm, [value]) => e.across_lanes(WaveOp::LeaveWholeWave, value, &[]),
                _ => return Ok(None),
            },
            _ => return Ok(None),
        }))
    }
}
