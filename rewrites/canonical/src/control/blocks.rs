//! Blocks that do nothing, and blocks that are really one.

use pliron::{basic_block::BasicBlock, linked_list::LinkedList, operation::Operation};
use wavefold_dialects::{Cfg, prelude::*};
use wavefold_rewrite::{Remarks, forget_debug_uses_beyond};

use super::branches::{self, LOOP, Way, can_select, redirect, ways};

const BYPASS: &str = "bypass-empty-block";
const MERGE: &str = "merge-blocks";

/// Leaves the blocks that it empties unreachable.
pub(super) fn simplify(ctx: &mut Context, cfg: &Cfg, remarks: &mut Remarks) -> bool {
    let order = cfg.dominators.reverse_postorder();
    let mut places = vec![0; cfg.blocks.len()];
    order.iter().enumerate().for_each(|(place, block)| places[*block] = place);
    let is_header = |block: BlockPtr| {
        let comes_back =
            |to: usize| cfg.predecessors[to].iter().any(|it| places[*it] >= places[to]);
        cfg.number(block).is_some_and(comes_back)
    };
    let headers: rustc_hash::FxHashSet<_> =
        cfg.blocks.iter().copied().filter(|it| is_header(*it)).collect();

    let mut changed = false;
    // From the end, so that nested branches with nothing in them go in one pass.
    for &number in order.iter().rev() {
        let block = cfg.blocks[number];
        changed |= branches::fold_one_target(ctx, block.terminator(ctx), remarks);
        if number != 0 && !headers.contains(&block) {
            changed |= bypass(ctx, block, &|target| headers.contains(&target), remarks);
        }
    }
    // From the start, so that each op moves once.
    for &number in &order[1..] {
        changed |= merge(ctx, cfg.blocks[number], remarks);
    }
    changed
}

/// The ops before the terminator, last first. Debug information does not count.
pub(super) fn instructions(ctx: &Context, block: BlockPtr) -> impl Iterator<Item = OpPtr> {
    let before = move |op: &OpPtr| op.deref(ctx).get_prev();
    let ops = std::iter::successors(before(&block.terminator(ctx)), before);
    ops.filter(move |op| !op.is_debug(ctx))
}

/// What an edge passes on, given what it passed to the block in between.
pub(super) fn passed_on(arguments: &[Value], given: &[Value], onward: &Way) -> Way {
    let resolve =
        |value: &Value| arguments.iter().position(|it| it == value).map_or(*value, |it| given[it]);
    (onward.0, onward.1.iter().map(resolve).collect())
}

/// An edge to a block that only jumps on  =>  an edge to where it jumps.
fn bypass(
    ctx: &mut Context,
    block: BlockPtr,
    is_header: &dyn Fn(BlockPtr) -> bool,
    remarks: &mut Remarks,
) -> bool {
    let jump = block.terminator(ctx);
    if jump.opcode(ctx) != Opcode::Br || instructions(ctx, block).next().is_some() {
        return false;
    }
    let (onward, arguments) = (ways(ctx, jump).remove(0), block.arguments(ctx));
    let stays_here = |argument: &Value| argument.users(ctx).iter().all(|user| *user == jump);
    // A loop keeps its one way in and its one way back, and that its metadata.
    let serves_loop =
        is_header(onward.0) && block.num_preds(ctx) > 1 || jump.metadata(ctx, LOOP).is_some();
    if serves_loop || !arguments.iter().all(stays_here) {
        return false;
    }

    let mut changed = false;
    for slot in block.uses(ctx) {
        let (branch, edge) = (slot.user_op(), slot.find_index(ctx));
        let way = match branch.opcode(ctx) {
            Opcode::Br | Opcode::CondBr => {
                let all = ways(ctx, branch);
                let way = passed_on(&arguments, &all[edge].1, &onward);
                // A phi has one value for each block that leads to it.
                if all.iter().any(|other| other.0 == way.0 && !can_select(ctx, &other.1, &way.1)) {
                    continue;
                }
                way
            }
            Opcode::Switch if onward.1.is_empty() => onward.clone(),
            _ => continue,
        };
        if remarks.may_fire(ctx, jump, BYPASS) {
            redirect(ctx, branch, edge, way);
            changed = true;
        }
    }
    if changed {
        forget_debug_uses_beyond(ctx, block);
    }
    if !block.has_pred(ctx) {
        Operation::drop_all_uses(jump, ctx);
    }
    changed
}

/// A block that one jump leads to  =>  the end of the block that jumps.
fn merge(ctx: &mut Context, block: BlockPtr, remarks: &mut Remarks) -> bool {
    if block.num_preds(ctx) != 1 {
        return false;
    }
    let source = block.get_pred(ctx, 0);
    let jump = source.terminator(ctx);
    let can_merge = source != block && jump.opcode(ctx) == Opcode::Br && !makes_token(ctx, block);
    if !can_merge || !remarks.may_fire(ctx, jump, MERGE) {
        return false;
    }
    for (index, argument) in block.arguments(ctx).into_iter().enumerate() {
        argument.replace_uses(ctx, jump.operand(ctx, index));
    }
    Operation::erase(jump, ctx);
    for op in block.ops(ctx) {
        op.unlink(ctx);
        op.insert_at_back(source, ctx);
    }
    BasicBlock::erase(block, ctx);
    true
}

/// What makes a loop's convergence token must be the first convergent op of its block.
fn makes_token(ctx: &Context, block: BlockPtr) -> bool {
    instructions(ctx, block)
        .any(|op| op.deref(ctx).result_types().any(|ty| ty.kind(ctx) == TypeKind::Token))
}
