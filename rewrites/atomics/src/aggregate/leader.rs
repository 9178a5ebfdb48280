//! One lane updates a uniform address for the whole wave.

use wavefold_dialects::{Builder, Md, amdgpu::Space, prelude::*};
use wavefold_target::AddressSpace;

use super::shares::{Shares, Sharing};
use crate::{
    hide::{self, Disguise},
    update::Update,
};

#[derive(Clone, Copy)]
pub(super) struct OneAddress {
    /// Whether the flat pointer may be private. Then every lane updates its own cell.
    pub tests_private: bool,
    pub disguise: Option<Disguise>,
}

/// Returns this lane's old value, if that is used.
pub(super) fn combine(
    b: &mut Builder,
    update: Update,
    sharing: Sharing,
    how: OneAddress,
) -> Option<Value> {
    let shared = |b: &mut Builder| {
        let Shares { leader, total, before } = sharing.shares(b, update.operand(b.ctx));
        let found = sharing
            .issue_if(b, leader, total, |b| hide::reissue(b, update, how.disguise, total))?;
        let first = b.read_first_lane(found);
        Some(sharing.old_value(b, leader, first, before?))
    };
    let Some(atomic) = update.atomic.filter(|_| how.tests_private) else { return shared(b) };

    let private = i64::from(AddressSpace::Private.number());
    if atomic.op.metadata(b.ctx, "noalias.addrspace").is_none() {
        let range = Md::Tuple(vec![Md::Int(32, private), Md::Int(32, private + 1)]);
        atomic.op.set_metadata(b.ctx, "noalias.addrspace", range);
    }
    // A branch, since llc 22 miscompiles `or(is.private, elect)` once it knows the test to be true.
    let (flag, pointer, ty) = (b.int_type(1), atomic.pointer(b.ctx), atomic.value_type(b.ctx));
    let is_private =
        b.with_props(Opcode::IsSpace, Space(AddressSpace::Private), flag, vec![pointer]);
    let own = |b: &mut Builder| {
        let natural = ty.bits(b.ctx).map_or(1, |bits| bits as u32 / 8);
        let align = atomic.access(b.ctx).align.unwrap_or(natural);
        let old = b.load(ty, pointer, align);
        let new = b.apply(update.kind, old, atomic.value(b.ctx));
        b.store(new, pointer, align);
        Vec::from_iter(sharing.result_is_used.then_some(old))
    };
    let types = Vec::from_iter(sharing.result_is_used.then_some(ty));
    b.if_else(is_private, types, |b| own(b), |b| Vec::from_iter(shared(b))).pop()
}
