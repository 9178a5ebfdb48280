//! The casts that stand between converted values and the others, so that the IR stays well typed.

use pliron::{
    context::Context,
    derive::{op_interface_impl, pliron_op},
    irbuild::{listener::DummyListener, rewriter::IRRewriter},
    op::Op,
    operation::Operation,
    opts::dce::SideEffects,
    r#type::{TypeHandle, Typed},
    value::Value,
};
use wavefold_dialects::{Builder, OpExt, OpPtr, ValueExt, nested_ops_by_type};

use super::types::TypeConverter;

/// `(value) -> value`: the same value in another type. A partial conversion may leave some, and a
/// later one removes those that cancel.
#[pliron_op(name = "rewrite.cast", format, verifier = "succ")]
pub struct CastOp;

#[op_interface_impl]
impl SideEffects for CastOp {
    fn has_side_effects(&self, _: &Context) -> bool {
        false
    }
}

/// The value that `value` was cast from, or itself, that has this type.
fn source_of_type(ctx: &Context, value: Value, ty: TypeHandle) -> Option<Value> {
    let source = |value: &Value| {
        value.defining_op().filter(|op| op.is::<CastOp>(ctx)).map(|cast| cast.operand(ctx, 0))
    };
    std::iter::successors(Some(value), source).filter(|value| value.get_type(ctx) == ty).last()
}

/// Gives one operand another type.
pub(super) fn cast_operand(ctx: &mut Context, user: OpPtr, index: usize, to: TypeHandle) {
    let value = user.operand(ctx, index);
    let cast = source_of_type(ctx, value, to).unwrap_or_else(|| {
        let cast =
            Operation::new(ctx, CastOp::get_concrete_op_info(), vec![to], vec![value], vec![], 0);
        Builder::before(ctx, &mut IRRewriter::<DummyListener>::default(), user).append_value(cast)
    });
    Operation::replace_operand(user, ctx, index, cast);
}

/// Removes the casts that cancel or are unused, and builds those that the converter can.
pub(super) fn resolve(ctx: &mut Context, root: OpPtr, types: &TypeConverter) {
    let casts = |ctx: &Context| {
        nested_ops_by_type(ctx, root, &mut |op_type| op_type == std::any::TypeId::of::<CastOp>())
    };
    for cast in casts(ctx) {
        if let Some(source) = source_of_type(ctx, cast.operand(ctx, 0), cast.result_type(ctx)) {
            cast.result(ctx).replace_uses(ctx, source);
        }
    }
    let mut unused = casts(ctx);
    unused.retain(|cast| !cast.deref(ctx).has_use());
    while let Some(cast) = unused.pop() {
        let source = cast.operand(ctx, 0).defining_op();
        Operation::erase(cast, ctx);
        unused.extend(source.filter(|op| op.is::<CastOp>(ctx) && !op.deref(ctx).has_use()));
    }
    let Some(build) = &types.cast else { return };
    for cast in casts(ctx) {
        let (source, to) = (cast.operand(ctx, 0), cast.result_type(ctx));
        let mut rewriter = IRRewriter::<DummyListener>::default();
        let b = &mut Builder::before(ctx, &mut rewriter, cast);
        if let Some(value) = build(b, source, to) {
            b.replace_results(cast, vec![value]);
        }
    }
}
