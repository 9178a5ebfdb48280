//! The ways to make a module smaller. None need keep its meaning, or even leave it valid.

use std::{collections::HashSet, ops::Range};

use pliron::{basic_block::BasicBlock, operation::Operation};
use pliron_llvm::ops::BrOp;
use wavefold_dialects::{
    ATTR_KEY_DEBUG_LOCATION, Attachments, Cfg, Module, edges, has_metadata, incoming, nested_ops,
    phi_inputs, prelude::*,
};

/// Changes a range of the places where it applies, and returns how many there are in all.
pub type Edit = fn(&mut Context, &mut Module, Range<usize>) -> usize;

/// Those that drop the most come first.
pub const EDITS: [Edit; 8] = [
    drop_symbols,
    |ctx, module, range| decide_branches(ctx, module, range, |_| 0),
    |ctx, module, range| decide_branches(ctx, module, range, |edges| edges - 1),
    drop_instructions,
    pass_operands_on,
    drop_phis,
    merge_blocks,
    drop_metadata,
];

fn edit_among<T: Copy>(places: &[T], range: Range<usize>, edit: impl FnMut(T)) -> usize {
    places.iter().copied().take(range.end).skip(range.start).rev().for_each(edit);
    places.len()
}

fn blocks(ctx: &Context, module: &Module) -> Vec<BlockPtr> {
    module.definitions(ctx).into_iter().flat_map(|function| function.blocks(ctx)).collect()
}

/// The ops that have a line of their own, but for terminators.
fn instructions(ctx: &Context, module: &Module) -> Vec<OpPtr> {
    let has_line = |op: &OpPtr| {
        let opcode = op.opcode(ctx);
        Constant::of_op(ctx, *op, opcode).is_none()
            && !op.flags(ctx).contains(Flags::CONSTANT_EXPR)
            && !opcode.is_terminator()
            && opcode != Opcode::Metadata
    };
    blocks(ctx, module).into_iter().flat_map(|block| block.ops(ctx)).filter(has_line).collect()
}

/// A zero for the uses of `value`, at the start of the function that `block` is in.
fn replace_by_zero(ctx: &mut Context, value: Value, block: BlockPtr) {
    let zero = match value.type_kind(ctx) {
        TypeKind::Int(bits) => Constant::int(bits, 0),
        TypeKind::Float(_) => Constant::Float(0),
        _ => Constant::Zero,
    };
    let (ty, parent) = (value.get_type(ctx), block.deref(ctx).get_parent_op(ctx));
    let entry = parent.and_then(|op| Function(op).entry(ctx)).expect("a block of a function");
    let zero = zero.into_op(ctx, ty);
    zero.insert_at_front(entry, ctx);
    value.replace_all_uses_with(ctx, &zero.result(ctx));
}

fn drop_symbols(ctx: &mut Context, module: &mut Module, range: Range<usize>) -> usize {
    let named: HashSet<_> = module
        .symbols()
        .flat_map(|(id, it)| {
            it.references
                .calls
                .iter()
                .chain(&it.references.addresses)
                .filter(move |named| **named != id)
        })
        .collect();
    let unnamed: Vec<_> =
        module.symbols().map(|(id, _)| id).filter(|id| !named.contains(id)).collect();
    edit_among(&unnamed, range, |id| module.erase(ctx, id))
}

/// Makes branches take the edge that `choose` picks from their number.
fn decide_branches(
    ctx: &mut Context,
    module: &mut Module,
    range: Range<usize>,
    choose: fn(usize) -> usize,
) -> usize {
    let ends = blocks(ctx, module).into_iter().map(|block| block.terminator(ctx));
    let branches: Vec<_> = ends.filter(|end| end.deref(ctx).get_num_successors() > 1).collect();
    let places = edit_among(&branches, range, |branch| {
        let all = edges(ctx, branch);
        let taken = &all[choose(all.len())];
        let passed = branch.operands(ctx)[taken.operands.clone()].to_vec();
        BrOp::new(ctx, taken.target, passed).get_operation().insert_before(ctx, branch);
        Operation::erase(branch, ctx);
    });
    module.definitions(ctx).into_iter().for_each(|function| drop_unreachable(ctx, function));
    places
}

fn drop_unreachable(ctx: &mut Context, function: Function) {
    let cfg = Cfg::new(ctx, function);
    let (mut due, mut reached) = (vec![0], HashSet::new());
    while let Some(block) = due.pop() {
        if reached.insert(block) {
            due.extend(&cfg.successors[block]);
        }
    }
    let dead = || (0..cfg.blocks.len()).filter(|it| !reached.contains(it)).map(|it| cfg.blocks[it]);
    dead().for_each(|block| BasicBlock::drop_all_uses(block, ctx));
    for block in dead() {
        // Debug records may name a value that does not reach them.
        let results = block.ops(ctx).into_iter().filter_map(|op| op.value(ctx));
        let used: Vec<_> =
            results.chain(block.arguments(ctx)).filter(|it| it.is_used(ctx)).collect();
        used.into_iter().for_each(|value| replace_by_zero(ctx, value, block));
        BasicBlock::erase(block, ctx);
    }
}

fn drop_instructions(ctx: &mut Context, module: &mut Module, range: Range<usize>) -> usize {
    edit_among(&instructions(ctx, module), range, |op| {
        if let Some(value) = op.value(ctx).filter(|value| value.is_used(ctx)) {
            replace_by_zero(ctx, value, op.block(ctx));
        }
        Operation::erase(op, ctx);
    })
}

/// `%y = add %x, 1` goes, and `%x` takes its place.
fn pass_operands_on(ctx: &mut Context, module: &mut Module, range: Range<usize>) -> usize {
    let stand_in = |ctx: &Context, op: OpPtr| {
        let value = op.value(ctx)?;
        let fits = |it: &Value| *it != value && it.get_type(ctx) == value.get_type(ctx);
        op.operands(ctx).into_iter().filter(fits).min_by_key(|it| Constant::of(ctx, *it).is_some())
    };
    let mut ops = instructions(ctx, module);
    ops.retain(|op| stand_in(ctx, *op).is_some());
    edit_among(&ops, range, |op| {
        if let Some(operand) = stand_in(ctx, op) {
            op.result(ctx).replace_all_uses_with(ctx, &operand);
            Operation::erase(op, ctx);
        }
    })
}

/// A phi gives way to its only input, or else to zero.
fn drop_phis(ctx: &mut Context, module: &mut Module, range: Range<usize>) -> usize {
    let joins = blocks(ctx, module).into_iter().filter(|block| block.has_pred(ctx));
    let phis: Vec<_> = joins
        .flat_map(|block| block.arguments(ctx).into_iter().map(move |phi| (block, phi)))
        .collect();
    edit_among(&phis, range, |(block, phi)| {
        match phi_inputs(ctx, phi)[..] {
            [(_, input)] if input != phi => phi.replace_all_uses_with(ctx, &input),
            _ => replace_by_zero(ctx, phi, block),
        }
        block.remove_argument(ctx, phi.find_index(ctx));
    })
}

/// A block that only one plain branch leads to takes the place of that branch.
fn merge_blocks(ctx: &mut Context, module: &mut Module, range: Range<usize>) -> usize {
    let only_branch = |ctx: &Context, block: BlockPtr| match &incoming(ctx, block)[..] {
        [(branch, passed)] if passed.is_empty() && branch.opcode(ctx) == Opcode::Br => {
            Some(*branch).filter(|branch| branch.block(ctx) != block)
        }
        _ => None,
    };
    let mut joined = blocks(ctx, module);
    joined.retain(|block| only_branch(ctx, *block).is_some());
    edit_among(&joined, range, |block| {
        let Some(branch) = only_branch(ctx, block) else { return };
        for op in block.ops(ctx) {
            op.unlink(ctx);
            op.insert_before(ctx, branch);
        }
        Operation::erase(branch, ctx);
        BasicBlock::erase(block, ctx);
    })
}

fn drop_metadata(ctx: &mut Context, module: &mut Module, range: Range<usize>) -> usize {
    let mut ops = nested_ops(ctx, module.operation());
    ops.retain(|op| has_metadata(ctx, *op));
    edit_among(&ops, range, |op| {
        op.set_attachments(ctx, Attachments::default());
        op.deref_mut(ctx).attributes.0.remove(&ATTR_KEY_DEBUG_LOCATION);
    })
}
