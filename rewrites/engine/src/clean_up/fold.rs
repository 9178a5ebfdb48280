//! Folding: an op that is a constant, or a value that is there already.

use pliron::{
    attribute::{AttrObj, Attribute, attr_cast},
    builtin::attr_interfaces::MaterializableAttr,
    context::Context,
    derive::op_interface,
    op::{Op, op_cast, op_impls},
    operation::Operation,
    opts::constants::ConstFoldInterface,
    result::Result,
    r#type::{TypeHandle, Typed},
    value::Value,
};
use wavefold_dialects::{
    Builder, Constant, FloatKind, MeaningExt, OpExt, OpPtr, Opcode, TypeExt, TypeKind,
    build::BuildValues,
};

/// What an op folds to.
pub enum Folded {
    /// A value that is there already.
    Value(Value),
    /// A constant. An attribute of your own says how it is made through pliron's `MaterializableAttr`.
    Constant(AttrObj),
}

/// The folder of an op with one result. Implement it with `#[op_interface_impl]`.
///
/// An op with no operands that folds to a constant is one. pliron's `ConstFoldInterface` counts too.
#[op_interface]
pub trait FoldInterface {
    /// What the result is, given those operands that are constants. It builds nothing.
    fn fold(&self, ctx: &Context, constants: &[Option<AttrObj>]) -> Option<Folded>;

    /// pliron's hook for checking the interface; there is nothing to check.
    fn verify(_op: &dyn Op, _ctx: &Context) -> Result<()>
    where
        Self: Sized,
    {
        Ok(())
    }
}

fn is_leaf(op: &Operation) -> bool {
    op.get_num_operands() == 0 && op.num_regions() == 0 && op.get_num_results() == 1
}

pub(crate) fn is_constant(ctx: &Context, op: OpPtr, opcode: Opcode) -> bool {
    opcode.is_literal()
        || opcode == Opcode::Other
            && is_leaf(&op.deref(ctx))
            && op.meaning_as(ctx, opcode).is_removable()
            && constant_of(ctx, op.result(ctx)).is_some()
}

/// The constant that a value is, in the form that folders take.
pub fn constant_of(ctx: &Context, value: Value) -> Option<AttrObj> {
    let op = value.defining_op().filter(|op| is_leaf(&op.deref(ctx)))?;
    match ask(ctx, op, &[])?.pop()?? {
        Folded::Constant(constant) => Some(constant),
        Folded::Value(_) => None,
    }
}

/// What an op with one result would fold to, were these its constant operands.
pub fn fold_with(ctx: &Context, op: OpPtr, constants: &[Option<AttrObj>]) -> Option<Folded> {
    fold_results(ctx, op, op.opcode(ctx), constants)?.pop()
}

fn ask(ctx: &Context, op: OpPtr, constants: &[Option<AttrObj>]) -> Option<Vec<Option<Folded>>> {
    let op = Operation::get_op_dyn(op, ctx);
    if let Some(op) = op_cast::<dyn FoldInterface>(&*op) {
        return Some(vec![op.fold(ctx, constants)]);
    }
    let results = op_cast::<dyn ConstFoldInterface>(&*op)?.check_fold(ctx, constants);
    Some(results.into_iter().map(|result| result.map(Folded::Constant)).collect())
}

fn fold_results(
    ctx: &Context,
    op: OpPtr,
    opcode: Opcode,
    constants: &[Option<AttrObj>],
) -> Option<Vec<Folded>> {
    let is_stock = opcode != Opcode::Other;
    if is_stock {
        let mut operands = constants.iter().zip(op.operands(ctx));
        let is_plain = |it: &AttrObj, value: Value| !is_fragile(ctx, &**it, value.get_type(ctx));
        if !operands.all(|(it, value)| it.as_ref().is_some_and(|it| is_plain(it, value))) {
            return None;
        }
        // The stock folders panic without the attributes for flags, which an op need not have.
        op.set_flags(ctx, op.flags(ctx));
    }
    let results = ask(ctx, op, constants)?;
    let types: Vec<_> = op.deref(ctx).result_types().collect();
    let can_make = |result: &Folded, ty: TypeHandle| match result {
        Folded::Value(value) => value.defining_op() != Some(op) && value.get_type(ctx) == ty,
        Folded::Constant(it) if is_stock => {
            Constant::of_attr(&**it).is_some() && !is_fragile(ctx, &**it, ty)
        }
        Folded::Constant(it) => attr_cast::<dyn MaterializableAttr>(&**it).is_some(),
    };
    if results.is_empty() || results.len() != types.len() {
        return None;
    }
    results.into_iter().zip(types).map(|(it, ty)| it.filter(|it| can_make(it, ty))).collect()
}

/// A denormal, which the function's mode may flush, or a NaN, whose bits are the hardware's choice.
fn is_fragile(ctx: &Context, constant: &dyn Attribute, ty: TypeHandle) -> bool {
    let TypeKind::Float(kind) = ty.kind(ctx) else { return false };
    let Some(Constant::Float(bits)) = Constant::of_attr(constant) else { return false };
    let fraction_bits = match kind {
        FloatKind::BFloat => 7,
        FloatKind::Half => 10,
        FloatKind::Float => 23,
        FloatKind::Double => 52,
        _ => return true,
    };
    let top_exponent = (1 << (kind.bits() - 1 - fraction_bits)) - 1;
    let exponent = bits >> fraction_bits & top_exponent;
    bits & ((1 << fraction_bits) - 1) != 0 && (exponent == 0 || exponent == top_exponent)
}

/// What each result of an op that is no constant folds to.
pub(crate) fn plan(ctx: &Context, op: OpPtr, opcode: Opcode) -> Option<Vec<Folded>> {
    let is_leaf = |value: Value| value.defining_op().is_some_and(|op| is_leaf(&op.deref(ctx)));
    let may_fold = match opcode {
        Opcode::Other => {
            let this = Operation::get_op_dyn(op, ctx);
            let has_folder =
                op_impls::<dyn FoldInterface>(&*this) || op_impls::<dyn ConstFoldInterface>(&*this);
            // An op that stays for its effect would fold for ever.
            has_folder && op.deref(ctx).has_use()
        }
        _ => op.deref(ctx).operands().all(is_leaf) && opcode.meaning().is_pure(),
    };
    // With no operands, the constant might be made by just such an op.
    let constants = may_fold.then(|| op.operands(ctx)).filter(|it| !it.is_empty())?.into_iter();
    let constants: Vec<_> = constants.map(|operand| constant_of(ctx, operand)).collect();
    fold_results(ctx, op, opcode, &constants)
}

/// Gives the users the folded values. The op is left to die, unless it has an effect.
pub(crate) fn apply(b: &mut Builder, op: OpPtr, results: Vec<Folded>) {
    let is_stock = op.opcode(b.ctx) != Opcode::Other;
    for (index, folded) in results.into_iter().enumerate() {
        let result = op.deref(b.ctx).get_result(index);
        let value = match folded {
            Folded::Value(value) => value,
            Folded::Constant(it) => match attr_cast::<dyn MaterializableAttr>(&*it) {
                Some(own) if !is_stock => {
                    let constant = own.materialize(b.ctx);
                    b.append_value(constant)
                }
                _ => {
                    let constant = Constant::of_attr(&*it).expect("the plan checked it");
                    b.constant(result.get_type(b.ctx), constant)
                }
            },
        };
        b.rewriter.replace_value_uses_with(b.ctx, result, value);
    }
}
