//! The rules that span ops: edges, returns, dominance and symbols.

use pliron::{
    context::Context,
    linked_list::{ContainsLinkedList, LinkedList},
    result::Result,
    r#type::TypeHandle,
    value::{DefiningEntity, Value},
    verify_err,
};
use rustc_hash::FxHashMap;

use super::{op::verify_op_as, value_types::ValueTypes};
use crate::{
    Call, Callee, Cfg, Function, ModuleInfo, OpExt, OpPtr, Opcode, TypeExt, TypeKind, ValueExt,
    edges,
};

/// Growing a table costs as much as filling it.
const USUAL_OPS: usize = 400;

pub(super) fn verify_symbol_uses(
    ctx: &Context,
    info: &ModuleInfo,
    op: OpPtr,
    opcode: Opcode,
) -> Result<()> {
    let identifier = match opcode {
        Opcode::AddressOf => op.symbol(ctx),
        Opcode::Call if (Call { op }).intrinsic(ctx).is_none() => match (Call { op }).callee(ctx) {
            Callee::Direct(callee) => callee,
            _ => return Ok(()),
        },
        _ => return Ok(()),
    };
    let Some(symbol) = info.symbol(&identifier) else {
        return verify_err!(op.location(ctx), "@{} is not defined", identifier);
    };
    if opcode == Opcode::AddressOf
        && op.result_type(ctx).address_space(ctx) != Some(symbol.address_space)
    {
        return verify_err!(
            op.location(ctx),
            "@{} is in address space {}",
            symbol.name,
            symbol.address_space
        );
    }
    Ok(())
}

fn verify_edges(ctx: &Context, cfg: &Cfg, types: &ValueTypes, terminator: OpPtr) -> Result<()> {
    let op = terminator.deref(ctx);
    let edges = edges(ctx, terminator);
    if edges.len() != op.get_num_successors()
        || edges.iter().any(|edge| edge.operands.end > op.get_num_operands())
    {
        return verify_err!(
            op.loc().clone(),
            "the operands of this branch do not match its successors"
        );
    }
    for edge in edges {
        if cfg.number(edge.target).is_none_or(|number| number == 0) {
            return verify_err!(
                op.loc().clone(),
                "a branch must lead to a block of its function, other than the first"
            );
        }
        let passed = edge.operands.map(|index| types.of(ctx, op.get_operand(index)));
        if !passed.eq(edge.target.deref(ctx).arguments().map(|argument| types.of(ctx, argument))) {
            return verify_err!(
                op.loc().clone(),
                "this branch does not pass the types that its target's phis have"
            );
        }
    }
    Ok(())
}

fn verify_return(ctx: &Context, op: OpPtr, expected: TypeHandle) -> Result<()> {
    let is_void = |ty: &TypeHandle| ty.kind(ctx) == TypeKind::Void;
    let returned = op.deref(ctx).operand_types(ctx).next();
    if returned.map_or(is_void(&expected), |ty| ty == expected) {
        return Ok(());
    }
    verify_err!(op.location(ctx), "this function must return `{}`", expected.spelling(ctx))
}

fn not_dominated(ctx: &Context, user: OpPtr, value: Value) -> Result<()> {
    let name = value.value_name(ctx).map_or_else(|| "an operand".into(), |name| format!("%{name}"));
    verify_err!(user.location(ctx), "the definition of {} does not dominate this use", name)
}

pub(super) fn verify(ctx: &Context, info: &ModuleInfo, function: Function) -> Result<()> {
    let Some((result, params, _)) = function.function_type(ctx).function_parts(ctx) else {
        return verify_err!(function.0.location(ctx), "a function must have a function type");
    };
    let Some(entry) = function.entry(ctx) else { return Ok(()) };
    let cfg = Cfg::new(ctx, function);
    let types = &ValueTypes::new(ctx, &cfg.blocks);
    if !entry.deref(ctx).arguments().map(|argument| types.of(ctx, argument)).eq(params) {
        return verify_err!(
            function.0.location(ctx),
            "the first block must take the function's parameters"
        );
    }

    let unreachable = (0..cfg.blocks.len()).filter(|number| !cfg.dominators.is_reachable(*number));
    // In this order a definition that dominates a use is seen before it.
    let mut seen = FxHashMap::with_capacity_and_hasher(USUAL_OPS, Default::default());
    for number in cfg.dominators.reverse_postorder().iter().copied().chain(unreachable) {
        let block = cfg.blocks[number].deref(ctx);
        if block.get_head().is_none() {
            return verify_err!(function.0.location(ctx), "a block of this function is empty");
        }
        for op in block.iter(ctx) {
            let opcode = op.opcode(ctx);
            verify_op_as(ctx, op, opcode, types)?;
            verify_symbol_uses(ctx, info, op, opcode)?;
            let is_last = op.deref(ctx).get_next().is_none();
            if opcode != Opcode::Other && opcode.is_terminator() != is_last {
                return verify_err!(
                    op.location(ctx),
                    "a block must end with a terminator, and hold no other"
                );
            }
            match opcode {
                Opcode::Return => verify_return(ctx, op, result)?,
                _ if is_last => verify_edges(ctx, &cfg, types, op)?,
                _ => {}
            }

            let is_debug = opcode.is_annotation();
            if !is_debug && cfg.dominators.is_reachable(number) {
                let home = |value: &Value| match value.defining_entity() {
                    DefiningEntity::Op(definition) => seen.get(&definition).copied(),
                    DefiningEntity::Block(block) => cfg.number(block),
                };
                let dominates = |value: &Value| {
                    home(value).is_some_and(|home| cfg.dominators.dominates(home, number))
                };
                if let Some(value) = op.deref(ctx).operands().find(|value| !dominates(value)) {
                    return not_dominated(ctx, op, value);
                }
            }
            seen.insert(op, number);
        }
    }
    Ok(())
}
