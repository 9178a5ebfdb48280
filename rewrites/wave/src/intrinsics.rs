//! The ops that are one AMDGPU intrinsic each, in both directions.

mod lower;
mod raise;

use pliron::attribute::AttrObj;
use wavefold_dialects::{
    amdgpu::Space,
    gpu::{Barrier, Id},
    prelude::*,
};
use wavefold_pass::Facts;
use wavefold_rewrite::PatternSet;
use wavefold_target::{AddressSpace, Target};

pub(crate) use self::lower::ToIntrinsic;
use crate::words;

/// Patterns that turn calls of AMDGPU intrinsics into `gpu` and `amdgpu` ops.
///
/// [`to_intrinsics`] gives each call back as it was, with its name, attributes and metadata. A call
/// with operand bundles stays a call.
pub fn raise_intrinsics(facts: &Facts) -> PatternSet<'_> {
    PatternSet::new().with(raise::RaiseIntrinsic(facts))
}

/// Patterns that turn each `gpu` or `amdgpu` op that is one AMDGPU intrinsic into a stock call of it.
///
/// The other wave operations need [`lower_wave`](crate::lower_wave) first.
pub fn to_intrinsics(facts: &Facts) -> PatternSet<'_> {
    PatternSet::new().with(ToIntrinsic(facts.target))
}

const PREFIX: &str = "llvm.amdgcn.";

/// The attribute that tells ops with one opcode apart.
#[derive(Clone, Copy, PartialEq)]
enum Variant {
    Only,
    Id(Id),
    Barrier(Barrier),
    Space(Space),
}

/// The type of an argument or a result.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    /// The type that the name is overloaded on.
    Data,
    Int(u32),
    Flat,
    Void,
}

/// An intrinsic and its op, whose operands are the first of its arguments.
struct Form {
    stem: &'static str,
    opcode: Opcode,
    variant: Variant,
    arguments: &'static [Slot],
    result: Slot,
}

const FORMS: &[Form] = {
    use Slot::*;
    const FLAG: Slot = Int(1);
    const WORD: Slot = Int(32);
    const fn plain(
        stem: &'static str,
        opcode: Opcode,
        arguments: &'static [Slot],
        result: Slot,
    ) -> Form {
        Form { stem, opcode, variant: Variant::Only, arguments, result }
    }
    const fn id(stem: &'static str, id: Id) -> Form {
        Form { variant: Variant::Id(id), ..plain(stem, Opcode::Id, &[], WORD) }
    }
    const fn barrier(stem: &'static str, barrier: Barrier) -> Form {
        Form { variant: Variant::Barrier(barrier), ..plain(stem, Opcode::Barrier, &[], Void) }
    }
    const fn is_space(stem: &'static str, space: AddressSpace) -> Form {
        Form {
            variant: Variant::Space(Space(space)),
            ..plain(stem, Opcode::IsSpace, &[Flat], FLAG)
        }
    }
    &[
        id("workitem.id.x", Id::WorkItemX),
        id("workitem.id.y", Id::WorkItemY),
        id("workitem.id.z", Id::WorkItemZ),
        id("workgroup.id.x", Id::WorkgroupX),
        id("workgroup.id.y", Id::WorkgroupY),
        id("workgroup.id.z", Id::WorkgroupZ),
        id("wavefrontsize", Id::WaveSize),
        barrier("s.barrier", Barrier::Workgroup),
        barrier("wave.barrier", Barrier::Wave),
        is_space("is.shared", AddressSpace::Lds),
        is_space("is.private", AddressSpace::Private),
        plain("ballot", Opcode::Ballot, &[FLAG], Data),
        plain("readlane", Opcode::ReadLane, &[Data, WORD], Data),
        plain("readfirstlane", Opcode::ReadFirstLane, &[Data], Data),
        plain("update.dpp", Opcode::Dpp, &[Data, Data, WORD, WORD, WORD, FLAG], Data),
        plain("permlanex16", Opcode::PermlaneX16, &[Data, Data, WORD, WORD, FLAG, FLAG], Data),
        plain("permlane64", Opcode::Permlane64, &[Data], Data),
        plain("writelane", Opcode::WriteLane, &[Data, WORD, Data], Data),
        plain("set.inactive", Opcode::SetInactive, &[Data, Data], Data),
        plain("strict.wwm", Opcode::StrictWwm, &[Data], Data),
        plain("ps.live", Opcode::Live, &[], FLAG),
    ]
};

/// Whether `llc` compiles the intrinsic of such an op with a result of this type.
fn needs_no_lowering(ctx: &Context, target: Target, opcode: Opcode, ty: TypeHandle) -> bool {
    match opcode {
        Opcode::Ballot => ty.bits(ctx) >= Some(target.wave_size().into()),
        _ => !words::MOVES.contains(opcode) || words::is_native(ctx, ty),
    }
}

fn is_own(attribute: &AttrObj) -> bool {
    let dialect = attribute.get_attr_id().dialect;
    matches!(AsRef::<str>::as_ref(&dialect), "gpu" | "amdgpu")
}

/// The attributes that say what a `gpu` or `amdgpu` op does.
pub(crate) fn own_attributes(ctx: &Context, op: OpPtr) -> Vec<(Identifier, AttrObj)> {
    let op = op.deref(ctx);
    let own = op.attributes.0.iter().filter(|(_, attribute)| is_own(attribute));
    own.map(|(key, attribute)| (key.clone(), attribute.clone())).collect()
}

/// Puts `new` in the place of `old`, with the attributes of `old` that `survives` accepts.
fn supersede(
    b: &mut wavefold_rewrite::Builder,
    old: OpPtr,
    new: OpPtr,
    survives: impl Fn(&Identifier, &AttrObj) -> bool,
) {
    let attributes = std::mem::take(&mut old.deref_mut(b.ctx).attributes).0;
    let carried = attributes.into_iter().filter(|(key, attribute)| survives(key, attribute));
    new.deref_mut(b.ctx).attributes.0.extend(carried);
    match new.value(b.ctx) {
        Some(value) => b.replace_results(old, vec![value]),
        None => b.erase(old),
    }
}
