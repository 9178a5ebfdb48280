//! Vectors, arrays and structs that hold addresses which are about to stop being constants.

use wavefold_dialects::prelude::*;
use wavefold_rewrite::Builder;

pub(crate) fn names_any(constant: &Constant, is_wanted: &dyn Fn(&Identifier) -> bool) -> bool {
    let mut found = false;
    constant.for_each_symbol(&mut |symbol| found |= is_wanted(symbol));
    found
}

/// Builds `constant` a member at a time, with each symbol as `address` gives it, if it does.
pub(crate) fn spell_out(
    b: &mut Builder,
    ty: TypeHandle,
    constant: Constant,
    address: &dyn Fn(&mut Builder, &Identifier) -> Option<Value>,
) -> Value {
    if let Constant::Symbol(symbol) = &constant {
        return address(b, symbol).unwrap_or_else(|| b.constant(ty, constant));
    }
    if !names_any(&constant, &|_| true) {
        return b.constant(ty, constant);
    }
    let mut members = Vec::new();
    while let Some(member_type) = ty.member(b.ctx, members.len() as u64)
        && let Some(member) = constant.member(members.len())
    {
        members.push(spell_out(b, member_type, member, address));
    }
    assemble(b, ty, members)
}

/// Inserts `members` into `poison`.
pub(crate) fn assemble(b: &mut Builder, ty: TypeHandle, members: Vec<Value>) -> Value {
    let is_vector = matches!(ty.kind(b.ctx), TypeKind::Vector(..));
    let poison = b.poison(ty);
    (0..).zip(members).fold(poison, |whole, (index, member)| match is_vector {
        true => b.insert_element(whole, member, index),
        false => b.insert_value(whole, member, index),
    })
}
