//! The typing rules of the `gpu` and `amdgpu` ops that LLVM has no instruction for.

use pliron::{attribute::Attribute, r#type::TypeHandle};
use wavefold_target::{AddressSpace, RmwKind};

use super::subject::{Subject, Verdict, rule};
use crate::{
    OpExt, Opcode, OpcodeSet, TypeExt,
    TypeKind::{Float, Int, Pointer, Vector},
    amdgpu, gpu, lds,
};

pub(super) const OPCODES: OpcodeSet = OpcodeSet::GPU.union(OpcodeSet::AMDGPU);

impl Subject<'_> {
    fn props<T: Attribute + Clone>(&self) -> Result<T, &'static str> {
        self.op.try_props(self.ctx).ok_or("lacks its attribute")
    }

    /// Whether `types` are one type that can cross lanes.
    fn crosses_lanes(&self, types: &[TypeHandle]) -> Verdict {
        let fits = matches!(types[0].shape(self.ctx).0, Int(_) | Float(_) | Pointer(_));
        rule(
            fits && types.iter().all(|ty| *ty == types[0]),
            "takes and gives one integer, float, pointer or vector type",
        )
    }

    fn combines(&self, combiner: gpu::Combiner, types: &[TypeHandle]) -> Verdict {
        self.crosses_lanes(types)?;
        let fits = matches!(
            (combiner.is_float(), types[0].shape(self.ctx).0),
            (true, Float(_)) | (false, Int(_))
        );
        rule(fits, "has an operation that does not fit its type")
    }
}

pub(super) fn check(subject: &Subject) -> Verdict {
    use Opcode::*;
    let &Subject { ctx, opcode, operands, results, .. } = subject;
    let is = |ty: TypeHandle, bits| ty.kind(ctx) == Int(bits);
    let is_lds = |ty: TypeHandle| ty.kind(ctx) == Pointer(AddressSpace::Lds.number());
    let has_aperture = || {
        let amdgpu::Space(space) = subject.props()?;
        rule(
            matches!(space, AddressSpace::Lds | AddressSpace::Private),
            "works on LDS or private memory",
        )
    };
    match (opcode, operands, results) {
        (Ballot, &[vote], &[mask]) if is(vote, 1) && (is(mask, 32) || is(mask, 64)) => Ok(()),
        (Elect | Live, [], &[flag]) if is(flag, 1) => Ok(()),
        (Vote, &[vote], &[flag]) if is(vote, 1) && is(flag, 1) => {
            subject.props::<gpu::Vote>().map(drop)
        }
        (LaneRank | LaneCount, [], &[count]) if is(count, 32) => Ok(()),
        (ReadLane, &[value, lane], &[result]) if is(lane, 32) => {
            subject.crosses_lanes(&[value, result])
        }
        (ReadFirstLane | Permlane64 | StrictWwm, &[value], &[result]) => {
            subject.crosses_lanes(&[value, result])
        }
        (Shuffle, &[value, lane], &[result]) if is(lane, 32) => {
            subject.props::<gpu::Shuffle>().and(subject.crosses_lanes(&[value, result]))
        }
        (Reduce, &[value], &[result]) => {
            let gpu::Reduction { combiner, cluster } = subject.props()?;
            rule(
                cluster.is_none_or(u32::is_power_of_two),
                "needs a cluster that is a power of two",
            )?;
            subject.combines(combiner, &[value, result])
        }
        (Scan, &[value], &[prefix, total]) => {
            subject.combines(subject.props::<gpu::Scan>()?.combiner, &[value, prefix, total])
        }
        (Id, [], &[id]) if is(id, 32) => subject.props::<gpu::Id>().map(drop),
        (Barrier, [], []) => subject.props::<gpu::Barrier>().map(drop),

        (IsSpace, &[pointer], &[flag]) if pointer.kind(ctx) == Pointer(0) && is(flag, 1) => {
            has_aperture()
        }
        (Aperture, [], &[half]) if is(half, 32) => has_aperture(),
        (BufferAtomic, &[value, descriptor, ref rest @ ..], &[old]) => {
            let amdgpu::BufferAtomic { kind, structured } = subject.props()?;
            let is_descriptor = match descriptor.kind(ctx) {
                Vector(word, 4) => is(word, 32),
                other => other == Pointer(AddressSpace::BufferResource.number()),
            };
            rule(is_descriptor, "takes a `<4 x i32>` or a buffer resource")?;
            rule(
                rest.len() == 3 + usize::from(structured) && rest.iter().all(|ty| is(*ty, 32)),
                "takes i32 offsets",
            )?;
            rule(
                kind == RmwKind::Xchg || kind.is_float() == matches!(value.shape(ctx).0, Float(_)),
                "does not work on this type",
            )?;
            subject.crosses_lanes(&[value, old])
        }
        (Dpp, &[old, value], &[result]) => {
            subject.props::<amdgpu::DppMove>().and(subject.crosses_lanes(&[old, value, result]))
        }
        (PermlaneX16, &[old, value, low, high], &[result]) if is(low, 32) && is(high, 32) => {
            subject.props::<amdgpu::Permlane>().and(subject.crosses_lanes(&[old, value, result]))
        }
        (WriteLane, &[value, lane, old], &[result]) if is(lane, 32) => {
            subject.crosses_lanes(&[value, old, result])
        }
        (SetInactive, &[value, fill], &[result]) => subject.crosses_lanes(&[value, fill, result]),

        (LdsFrame, [], []) => subject.props::<lds::Frame>().map(drop),
        (LdsAddress, [], &[address]) if is_lds(address) => subject.props::<lds::Slot>().map(drop),
        (LdsLookup, &[id], &[address]) if is(id, 32) && is_lds(address) => {
            subject.props::<lds::Variable>().map(drop)
        }
        (KernelId, [], &[id]) if is(id, 32) => Ok(()),
        _ => Err("does not have the operands and results that its page gives"),
    }
}
