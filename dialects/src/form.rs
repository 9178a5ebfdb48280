//! The `gpu` and `amdgpu` ops that are one intrinsic each.

use pliron::context::Context;
use wavefold_target::AddressSpace;

use crate::{
    Meaning, OpExt, OpPtr, Opcode,
    amdgpu::Space,
    gpu::{Barrier, Id},
};

/// An opcode, with the attribute that tells its intrinsics apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// An op that has one intrinsic at most.
    Plain(Opcode),
    /// A `gpu.id`.
    Id(Id),
    /// A `gpu.barrier`.
    Barrier(Barrier),
    /// An `amdgpu.is_space`.
    IsSpace(AddressSpace),
}

impl Form {
    /// The form of an op itself. [`MeaningExt::form`](crate::MeaningExt::form) also sees through calls.
    pub fn of(ctx: &Context, op: OpPtr, opcode: Opcode) -> Self {
        match opcode {
            Opcode::Id => Self::Id(op.props(ctx)),
            Opcode::Barrier => Self::Barrier(op.props(ctx)),
            Opcode::IsSpace => Self::IsSpace(op.props::<Space>(ctx).0),
            _ => Self::Plain(opcode),
        }
    }

    /// Its opcode.
    pub const fn opcode(self) -> Opcode {
        match self {
            Self::Plain(opcode) => opcode,
            Self::Id(_) => Opcode::Id,
            Self::Barrier(_) => Opcode::Barrier,
            Self::IsSpace(_) => Opcode::IsSpace,
        }
    }

    /// Gives a new op of [`Form::opcode`] the attribute of this form.
    pub fn mark(self, ctx: &Context, op: OpPtr) {
        match self {
            Self::Plain(_) => {}
            Self::Id(id) => op.set_props(ctx, id),
            Self::Barrier(barrier) => op.set_props(ctx, barrier),
            Self::IsSpace(space) => op.set_props(ctx, Space(space)),
        }
    }

    /// What an op of this form does.
    pub const fn meaning(self) -> Meaning {
        let meaning = self.opcode().meaning();
        match self {
            Self::Id(Id::WorkItemX) => meaning.needs("workitem-id-x"),
            Self::Id(Id::WorkItemY) => meaning.needs("workitem-id-y"),
            Self::Id(Id::WorkItemZ) => meaning.needs("workitem-id-z"),
            Self::Id(Id::WorkgroupX) => meaning.uniform().needs("workgroup-id-x"),
            Self::Id(Id::WorkgroupY) => meaning.uniform().needs("workgroup-id-y"),
            Self::Id(Id::WorkgroupZ) => meaning.uniform().needs("workgroup-id-z"),
            Self::Id(Id::WaveSize) => meaning.uniform(),
            _ => meaning,
        }
    }
}
