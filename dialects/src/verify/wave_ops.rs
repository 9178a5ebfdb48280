//! The rules of the `gpu` and `amdgpu` ops that LLVM has no instruction for: their row's signature,
//! and what their attribute asks.

use pliron::attribute::Attribute;
use wavefold_target::{AddressSpace, RmwKind};

use super::subject::{Subject, Verdict, rule};
use crate::{
    OpExt, Opcode, TypeExt,
    TypeKind::{Float, Int},
    amdgpu, gpu, lds,
    signature::{Types, describe},
    ty,
};

pub(super) fn check(subject: &Subject) -> Result<(), String> {
    let &Subject { ctx, opcode, operands: arguments, results, .. } = subject;
    let result = match (opcode, results) {
        (Opcode::Scan, &[prefix, total]) if prefix == total => prefix,
        (Opcode::Scan, _) | (_, [_, _, ..]) => return Err("has the wrong results".into()),
        (_, &[result]) => result,
        (_, []) => ty::void(ctx),
    };
    match (Types { ctx, result, arguments }).fitting(opcode.signature()) {
        Some(_) => Ok(check_attribute(subject)?),
        None => Err(format!("must be {}", describe(opcode.signature()))),
    }
}

impl Subject<'_> {
    fn props<T: Attribute + Clone>(&self) -> Result<T, &'static str> {
        self.op.try_props(self.ctx).ok_or("lacks its attribute")
    }

    fn combines(&self, combiner: gpu::Combiner) -> Verdict {
        let kind = self.results[0].shape(self.ctx).0;
        let fits = matches!((combiner.is_float(), kind), (true, Float(_)) | (false, Int(_)));
        rule(fits, "has an operation that does not fit its type")
    }
}

fn check_attribute(subject: &Subject) -> Verdict {
    use Opcode::*;
    match subject.opcode {
        Vote => subject.props::<gpu::Vote>().map(drop),
        Shuffle => subject.props::<gpu::Shuffle>().map(drop),
        Id => subject.props::<gpu::Id>().map(drop),
        Barrier => subject.props::<gpu::Barrier>().map(drop),
        Dpp => subject.props::<amdgpu::DppMove>().map(drop),
        PermlaneX16 => subject.props::<amdgpu::Permlane>().map(drop),
        LdsFrame => subject.props::<lds::Frame>().map(drop),
        LdsAddress => subject.props::<lds::Slot>().map(drop),
        LdsLookup => subject.props::<lds::Variable>().map(drop),
        Scan => subject.combines(subject.props::<gpu::Scan>()?.combiner),
        Reduce => {
            let gpu::Reduction { combiner, cluster } = subject.props()?;
            rule(
                cluster.is_none_or(u32::is_power_of_two),
                "needs a cluster that is a power of two",
            )?;
            subject.combines(combiner)
        }
        IsSpace | Aperture => {
            let amdgpu::Space(space) = subject.props()?;
            rule(
                matches!(space, AddressSpace::Lds | AddressSpace::Private),
                "works on LDS or private memory",
            )
        }
        BufferAtomic => {
            let amdgpu::BufferAtomic { kind, structured } = subject.props()?;
            let is_float = matches!(subject.results[0].shape(subject.ctx).0, Float(_));
            rule(
                subject.operands.len() == 5 + usize::from(structured),
                "has an index only if it is structured",
            )?;
            rule(kind == RmwKind::Xchg || kind.is_float() == is_float, "does not work on this type")
        }
        _ => Ok(()),
    }
}
