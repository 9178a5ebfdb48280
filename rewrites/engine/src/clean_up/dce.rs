//! Dead code elimination. It starts from what is needed, so a cycle of unneeded values goes too.

use pliron::{
    basic_block::BasicBlock,
    context::{Context, Ptr},
    linked_list::ContainsLinkedList,
    operation::Operation,
    region::Region,
    r#type::Typed,
    value::{DefiningEntity, Value},
};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{BlockExt, BlockPtr, Constant, OpExt, OpPtr, ValueExt, edges};

use super::uses::{forget, is_free, is_optional, only_describes, values_of};
use crate::remarks::Remarks;

/// Erases the blocks of a region that its first block does not lead to. Says whether there were any.
pub fn erase_unreachable_blocks(ctx: &mut Context, region: Ptr<Region>) -> bool {
    let (head, tail) = (region.deref(ctx).get_head(), region.deref(ctx).get_tail());
    if head == tail {
        return false;
    }
    let (mut reached, mut waiting) = (FxHashSet::from_iter(head), Vec::from_iter(head));
    while let Some(block) = waiting.pop() {
        if let Some(last) = block.deref(ctx).get_tail() {
            waiting.extend(last.deref(ctx).successors().filter(|next| reached.insert(*next)));
        }
    }
    let dead: Vec<_> = region.deref(ctx).iter(ctx).filter(|it| !reached.contains(it)).collect();
    dead.iter().for_each(|block| BasicBlock::drop_all_uses(*block, ctx));
    for &block in &dead {
        values_of(ctx, block).into_iter().for_each(|value| forget(ctx, value));
        BasicBlock::erase(block, ctx);
    }
    !dead.is_empty()
}

/// Erases the ops, block arguments and blocks inside `root` that nothing needs, and says whether
/// there were any. All of that is one firing.
pub fn eliminate_dead_code(ctx: &mut Context, root: OpPtr, remarks: &mut Remarks) -> bool {
    let mut needs = Needs::default();
    let mut changed = needs.enter(ctx, root);
    while let Some(op) = needs.waiting.pop() {
        changed |= needs.enter(ctx, op);
        needs.need_operands(ctx, op);
    }

    let Needs { optional: mut ops, mut arguments, needed_ops, needed_arguments, .. } = needs;
    ops.retain(|op| !needed_ops.contains(op));
    arguments.retain(|argument| !needed_arguments.contains(argument));
    let near_argument = || Some(arguments.first()?.defining_block()?.terminator(ctx));
    let first = ops.iter().copied().find(|op| !is_free(ctx, *op)).or_else(near_argument);
    if !first.map_or(!ops.is_empty(), |first| remarks.may_fire(ctx, first, "erase-dead-code")) {
        return changed;
    }

    ops.iter().for_each(|op| Operation::drop_all_uses(*op, ctx));
    let mut values = arguments.clone();
    ops.iter().for_each(|op| values.extend(op.deref(ctx).results()));
    // Edges may still pass these values to dead arguments, until those go.
    let stand_in = Constant::Poison.into_op(ctx, values[0].get_type(ctx));
    for value in values {
        forget(ctx, value);
        value.replace_uses(ctx, stand_in.result(ctx));
    }
    for argument in arguments.into_iter().rev() {
        let index = argument.find_index(ctx);
        argument.defining_block().expect("it is an argument").remove_argument(ctx, index);
    }
    ops.into_iter().chain([stand_in]).for_each(|op| Operation::erase(op, ctx));
    true
}

#[derive(Default)]
struct Needs {
    /// The ops and arguments that may go.
    optional: Vec<OpPtr>,
    arguments: Vec<Value>,
    /// For each block whose arguments may go, each edge's branch and first operand.
    arrivals: FxHashMap<BlockPtr, Vec<(OpPtr, usize)>>,
    needed_ops: FxHashSet<OpPtr>,
    needed_arguments: FxHashSet<Value>,
    waiting: Vec<OpPtr>,
}

impl Needs {
    /// Sorts what is in the regions of a needed op. Says whether it erased a block.
    fn enter(&mut self, ctx: &mut Context, parent: OpPtr) -> bool {
        let (regions, mut erased) = (parent.deref(ctx).num_regions(), false);
        for index in 0..regions {
            let region = parent.deref(ctx).get_region(index);
            erased |= erase_unreachable_blocks(ctx, region);
            let blocks: Vec<_> = region.deref(ctx).iter(ctx).collect();
            blocks.iter().for_each(|block| self.sort_ops(ctx, *block));
            for (place, block) in blocks.into_iter().enumerate() {
                let edges = self.arrivals.get(&block).map(Vec::len);
                match place > 0 && edges == Some(block.num_preds(ctx)) {
                    true => self.arguments.extend(block.deref(ctx).arguments()),
                    false => _ = self.arrivals.remove(&block),
                }
            }
        }
        erased
    }

    fn sort_ops(&mut self, ctx: &Context, block: BlockPtr) {
        for op in block.deref(ctx).iter(ctx) {
            match is_optional(ctx, op) {
                true => self.optional.push(op),
                false => self.need_op(op),
            }
        }
        let Some(last) = block.deref(ctx).get_tail() else { return };
        for edge in edges(ctx, last).into_iter().filter(|edge| !edge.operands.is_empty()) {
            self.arrivals.entry(edge.target).or_default().push((last, edge.operands.start));
        }
    }

    fn need_op(&mut self, op: OpPtr) {
        if self.needed_ops.insert(op) {
            self.waiting.push(op);
        }
    }

    fn need_operands(&mut self, ctx: &Context, op: OpPtr) {
        let mut values = Vec::new();
        if op.deref(ctx).get_num_successors() > 0 {
            let mut operands: Vec<_> = op.deref(ctx).operands().map(Some).collect();
            for edge in edges(ctx, op).into_iter() {
                if self.arrivals.contains_key(&edge.target) {
                    operands[edge.operands].fill(None);
                }
            }
            operands.into_iter().flatten().for_each(|value| self.need(value, &mut values));
        } else if only_describes(op.opcode(ctx)) {
            let definitions = op.operands(ctx).into_iter().filter_map(|it| it.defining_op());
            definitions.filter(|it| is_free(ctx, *it)).for_each(|it| self.need_op(it));
        } else {
            op.deref(ctx).operands().for_each(|value| self.need(value, &mut values));
        }
        while let Some(argument) = values.pop() {
            let block = argument.defining_block().expect("it is an argument");
            let index = argument.find_index(ctx);
            for edge in 0..self.arrivals[&block].len() {
                let (branch, start) = self.arrivals[&block][edge];
                self.need(branch.operand(ctx, start + index), &mut values);
            }
        }
    }

    /// Adds to `arguments` one whose inputs are needed from now on.
    fn need(&mut self, value: Value, arguments: &mut Vec<Value>) {
        match value.defining_entity() {
            DefiningEntity::Op(op) => self.need_op(op),
            DefiningEntity::Block(block) => {
                if self.arrivals.contains_key(&block) && self.needed_arguments.insert(value) {
                    arguments.push(value);
                }
            }
        }
    }
}
