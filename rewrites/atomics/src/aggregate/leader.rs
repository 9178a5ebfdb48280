//! One lane updates a uniform address for the whole wave.

use wavefold_dialects::{amdgpu::Space, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::AddressSpace;

use super::shares::{Shares, Sharing};
use crate::update::Update;

#[derive(Clone, Copy)]
pub(super) struct OneAddress {
    /// Whether the flat pointer may be private. Then every lane issues its own atomic.
    pub tests_private: bool,
    /// Whether the address gets a zero that LLVM takes to differ between lanes.
    pub hides: bool,
}

/// Returns this lane's old value, if that is used.
pub(super) fn combine(
    b: &mut Builder,
    update: Update,
    sharing: Sharing,
    how: OneAddress,
) -> Option<Value> {
    let (operand, address) = (update.operand(b.ctx), update.address(b.ctx));
    let Shares { leader, mut total, before } = sharing.shares(b, operand);
    let mut issues = leader;
    let private = how.tests_private.then(|| {
        let flag = b.int_type(1);
        b.with_props(Opcode::IsSpace, Space(AddressSpace::Private), flag, address.clone())
    });
    if let Some(private) = private {
        (issues, total) = (b.or(private, leader), b.select(private, operand, total));
    }

    let found = issue_if(b, issues, sharing, total, |b| {
        let address = if how.hides { hidden_address(b, update) } else { address };
        update.reissue(b, &address, total)
    })?;
    let first = b.read_first_lane(found);
    let old = sharing.old_value(b, leader, first, before?);
    Some(private.map_or(old, |private| b.select(private, found, old)))
}

/// Builds `atomic` for the lanes that issue it, and returns what they found if that is used.
pub(super) fn issue_if(
    b: &mut Builder,
    issues: Value,
    sharing: Sharing,
    operand: Value,
    atomic: impl FnOnce(&mut Builder) -> Value,
) -> Option<Value> {
    if sharing.result_is_used {
        let ty = b.type_of(operand);
        return Some(b.if_else_poison(issues, ty, |b| atomic(b)));
    }
    b.if_then(issues, Vec::new(), |b| {
        atomic(b);
        Vec::new()
    });
    None
}

/// An empty assembly statement passes a zero through a vector register.
pub(super) fn hidden_address(b: &mut Builder, update: Update) -> Vec<Value> {
    let (word, zero) = (b.int_type(32), b.i32(0));
    let pass_through =
        Callee::Asm { template: String::new(), constraints: "=v,0".into(), side_effects: false };
    let opaque = b.call(pass_through, word, &[zero]);
    update.offset_address(b, opaque)
}
