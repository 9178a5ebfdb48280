//! Converting the types of operands, block arguments, signatures and ops that only carry values.

use pliron::{
    builtin::{
        attributes::TypeAttr,
        op_interfaces::{CallOpInterface, IsTerminatorInterface, SymbolOpInterface},
        type_interfaces::FunctionTypeInterface,
    },
    context::Context,
    irbuild::rewriter::{IRRewriter, Rewriter},
    linked_list::ContainsLinkedList,
    op::op_impls,
    operation::Operation,
    r#type::{TypeHandle, Typed, type_impls},
    value::Value,
};
use wavefold_dialects::{BlockExt, BlockPtr, Call, OpExt, OpPtr, TypeExt, TypeKind, op_type};

use super::{casts::cast_operand, types::TypeConverter};
use crate::worklist::Touched;

/// The op whose patterns are running, and the types that its operands had. It rides in the context.
struct Originals(OpPtr, Vec<TypeHandle>);

/// The type that an operand of a conversion pattern's root had before it was converted.
pub fn original_type(ctx: &Context, op: OpPtr, index: usize) -> TypeHandle {
    let mut all = ctx.aux_data.values().filter_map(|data| data.downcast_ref::<Originals>());
    let original = all.find(|originals| originals.0 == op).map(|originals| originals.1[index]);
    original.unwrap_or_else(|| op.operand(ctx, index).get_type(ctx))
}

/// Runs `work` with the op's operands converted. They stay so if it says that it took the op.
pub(super) fn with_converted_operands(
    ctx: &mut Context,
    op: OpPtr,
    types: &TypeConverter,
    work: impl FnOnce(&mut Context) -> bool,
) {
    let operands = op.operands(ctx);
    let originals: Vec<_> = operands.iter().map(|operand| operand.get_type(ctx)).collect();
    for (index, &from) in originals.iter().enumerate() {
        let to = types.convert(ctx, from);
        if to != from {
            cast_operand(ctx, op, index, to);
        }
    }
    let key = ctx.aux_data.insert(Box::new(Originals(op, originals)));
    if !work(ctx) {
        for (index, operand) in operands.into_iter().enumerate() {
            Operation::replace_operand(op, ctx, index, operand);
        }
    }
    ctx.aux_data.remove(key);
}

/// The types of an op's operands and results.
pub(super) fn types_of(ctx: &Context, op: OpPtr) -> Vec<TypeHandle> {
    let op = op.deref(ctx);
    op.operand_types(ctx).chain(op.result_types()).collect()
}

pub(super) fn blocks_of(ctx: &Context, op: OpPtr) -> Vec<BlockPtr> {
    op.deref(ctx).regions().flat_map(|region| region.deref(ctx).iter(ctx)).collect()
}

/// The function type that a symbol states.
pub(super) fn signature_of(ctx: &Context, op: OpPtr) -> Option<TypeHandle> {
    let is_function = |ty: &TypeHandle| {
        ty.kind(ctx) == TypeKind::Function
            || type_impls::<dyn FunctionTypeInterface>(&*ty.deref(ctx))
    };
    let this = op.deref(ctx);
    let types = this.attributes.0.values().filter_map(|value| value.downcast_ref::<TypeAttr>());
    let signature = types.map(|ty| TypeHandle::from(ty.clone())).find(is_function)?;
    op_impls::<dyn SymbolOpInterface>(&*Operation::get_op_dyn(op, ctx)).then_some(signature)
}

/// A call, an op that the converter names, or a terminator in a function or in such an op.
pub(super) fn only_carries(ctx: &Context, op: OpPtr, types: &TypeConverter) -> bool {
    let this = Operation::get_op_dyn(op, ctx);
    let is_named = |op| types.carriers.contains(&op_type(ctx, op));
    let follows = |parent| is_named(parent) || signature_of(ctx, parent).is_some();
    is_named(op)
        || Call::of(ctx, op).is_some_and(|call| call.intrinsic(ctx).is_none())
        || op_impls::<dyn CallOpInterface>(&*this)
        || op_impls::<dyn IsTerminatorInterface>(&*this)
            && op.deref(ctx).get_parent_op(ctx).is_some_and(follows)
}

fn convert_values(
    ctx: &mut Context,
    values: Vec<Value>,
    types: &TypeConverter,
    rewriter: &mut IRRewriter<Touched>,
) {
    for value in values {
        rewriter.set_value_type(ctx, value, types.convert(ctx, value.get_type(ctx)));
    }
    cast_back(ctx, rewriter.get_listener_mut());
}

/// Converts the arguments of the blocks in an op's own regions.
pub(super) fn convert_arguments(
    ctx: &mut Context,
    op: OpPtr,
    types: &TypeConverter,
    rewriter: &mut IRRewriter<Touched>,
) {
    let arguments = blocks_of(ctx, op).into_iter().flat_map(|block| block.arguments(ctx)).collect();
    convert_values(ctx, arguments, types, rewriter);
}

/// Converts every type of an op but those of its operands.
pub(super) fn convert_in_place(
    ctx: &mut Context,
    op: OpPtr,
    types: &TypeConverter,
    rewriter: &mut IRRewriter<Touched>,
) {
    let mut attributes = op.deref(ctx).attributes.clone();
    for ty in attributes.0.values_mut().filter_map(|value| value.downcast_mut::<TypeAttr>()) {
        *ty = types.convert(ctx, ty.clone().into()).into();
    }
    op.deref_mut(ctx).attributes = attributes;
    let mut values: Vec<_> = op.deref(ctx).results().collect();
    values.extend(op.deref(ctx).successors().flat_map(|block| block.arguments(ctx)));
    convert_values(ctx, values, types, rewriter);
    convert_arguments(ctx, op, types, rewriter);
}

/// Gives each user of a value whose type changed the type that it knew.
pub(super) fn cast_back(ctx: &mut Context, touched: &mut Touched) {
    for (r#use, known) in touched.retyped.as_mut().map(std::mem::take).unwrap_or_default() {
        if touched.is_alive(ctx, r#use.user_op())
            && let Ok(index) = r#use.try_find_index(ctx)
        {
            cast_operand(ctx, r#use.user_op(), index, known);
        }
    }
}
