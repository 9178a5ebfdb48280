//! Vectors, arrays and structs that hold addresses which are about to stop being constants.

use std::any::TypeId;

use wavefold_dialects::prelude::*;
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, require};

/// New addresses for some symbols.
pub(crate) trait Addresses {
    fn replaces(&self, symbol: &Identifier) -> bool;

    /// The address of a symbol that it replaces.
    fn build(&self, b: &mut Builder, symbol: &Identifier) -> Option<Value>;
}

/// `<ptr @a, ptr @b>`  =>  the same vector, array or struct, built from the new addresses.
pub(crate) struct ReplaceInConstant<'a>(pub &'a dyn Addresses);

impl Pattern for ReplaceInConstant<'_> {
    const NAME: &'static str = "replace-lds-in-constant";
    type Root = AnyOp;
    type Plan = Constant;

    fn op_types(&self) -> Vec<TypeId> {
        Opcode::Constant.op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Constant> {
        let constant = Constant::of_op(ctx, op, Opcode::Constant).ok_or_else(Miss::unrelated)?;
        require!(names_any(&constant, self.0));
        Ok(constant)
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, constant: Constant) {
        let ty = op.result_type(b.ctx);
        let value = spell_out(b, ty, constant, self.0);
        b.replace(op, value);
    }
}

fn names_any(constant: &Constant, addresses: &dyn Addresses) -> bool {
    let mut found = false;
    constant.for_each_symbol(&mut |symbol| found |= addresses.replaces(symbol));
    found
}

/// Builds `constant` a member at a time.
fn spell_out(
    b: &mut Builder,
    ty: TypeHandle,
    constant: Constant,
    addresses: &dyn Addresses,
) -> Value {
    if let Constant::Symbol(symbol) = &constant {
        return addresses.build(b, symbol).unwrap_or_else(|| b.constant(ty, constant));
    }
    if !names_any(&constant, addresses) {
        return b.constant(ty, constant);
    }
    let mut members = Vec::new();
    while let Some(member_type) = ty.member(b.ctx, members.len() as u64)
        && let Some(member) = constant.member(members.len())
    {
        members.push(spell_out(b, member_type, member, addresses));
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
