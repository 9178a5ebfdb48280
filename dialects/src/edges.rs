//! Blocks, their arguments and the edges between them.

use std::ops::Range;

use pliron::{
    basic_block::BasicBlock,
    builtin::{
        attributes::OperandSegmentSizesAttr,
        op_interfaces::{ATTR_KEY_OPERAND_SEGMENT_SIZES, BranchOpInterface},
    },
    context::Context,
    derive::{format, pliron_attr},
    dict_key,
    linked_list::{ContainsLinkedList, LinkedList},
    op::op_cast,
    operation::Operation,
    r#type::TypeHandle,
    utils::apint::APInt,
    value::Value,
};
use pliron_llvm::{
    attributes::CaseValuesAttr,
    ops::{BrOp, FuncOp, SwitchOp, switch_op_attr_names::ATTR_KEY_LLVM_SWITCH_CASE_VALUES},
};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{
    Attachments, BlockPtr, Flags, OpExt, OpPtr, Text,
    dictionary::Dictionary,
    op_ext::{ATTR_KEY_NAME, NameAttr},
};

dict_key!(ATTR_KEY_PHIS, "wavefold_phis");

/// One way out of a block.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// Where it leads.
    pub target: BlockPtr,
    /// The terminator's operands that become the target's arguments.
    pub operands: Range<usize>,
}

/// The edges of a terminator, in the order of its successors. A condition is its first operand; a
/// `CondBr` has the true edge first, and a `Switch` the default.
pub fn edges(ctx: &Context, terminator: OpPtr) -> SmallVec<[Edge; 2]> {
    let op = terminator.deref(ctx);
    if op.get_num_successors() == 0 || terminator.is::<BrOp>(ctx) {
        return op
            .successors()
            .map(|target| Edge { target, operands: 0..op.get_num_operands() })
            .collect();
    }
    if terminator.opcode(ctx).is_terminator()
        && let Some(OperandSegmentSizesAttr(sizes)) =
            op.attributes.find(&ATTR_KEY_OPERAND_SEGMENT_SIZES)
    {
        let ranges = sizes.iter().scan(0, |end, size| {
            *end += *size as usize;
            Some(*end - *size as usize..*end)
        });
        return op
            .successors()
            .zip(ranges.skip(1))
            .map(|(target, operands)| Edge { target, operands })
            .collect();
    }
    let foreign = Operation::get_op_dyn(terminator, ctx);
    let branch = op_cast::<dyn BranchOpInterface>(&*foreign);
    let range = |index| branch.map_or(0..0, |branch| branch.successor_operand_range(ctx, index));
    op.successors()
        .enumerate()
        .map(|(index, target)| Edge { target, operands: range(index) })
        .collect()
}

/// The case values of a `Switch`, one for each edge after the default.
pub fn switch_cases(ctx: &Context, switch: OpPtr) -> Vec<APInt> {
    let op = switch.deref(ctx);
    let cases = op.attributes.find::<CaseValuesAttr>(&ATTR_KEY_LLVM_SWITCH_CASE_VALUES);
    cases.iter().flat_map(|cases| &cases.0).map(|case| case.value()).collect()
}

/// For each edge into a block, its terminator and the operands that become the block's arguments.
pub fn incoming(ctx: &Context, block: BlockPtr) -> Vec<(OpPtr, Range<usize>)> {
    let arriving = |terminator| {
        let arriving = edges(ctx, terminator).into_iter().filter(move |edge| edge.target == block);
        arriving.map(move |edge| (terminator, edge.operands))
    };
    terminators_into(ctx, block).into_iter().flat_map(arriving).collect()
}

/// What LLVM says of a phi or a parameter, beyond its type.
#[format("`(` $name ` ` $flags ` ` $attachments `)`")]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Phi {
    /// Empty if it has none.
    pub name: Text,
    /// Its fast-math flags.
    pub flags: Flags,
    /// Its metadata, `!dbg` included.
    pub attachments: Attachments,
}

#[pliron_attr(name = "llx.phis", format = "`[` vec($0, CharSpace(`,`)) `]`", verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct PhisAttr(Vec<Phi>);

outlined!(PhisAttr);

/// Questions about a block, and edits that keep its phis in step.
pub trait BlockExt: Copy + Into<BlockPtr> {
    /// Its ops, in order.
    fn ops(self, ctx: &Context) -> Vec<OpPtr> {
        self.into().deref(ctx).iter(ctx).collect()
    }

    /// Its arguments.
    fn arguments(self, ctx: &Context) -> Vec<Value> {
        self.into().deref(ctx).arguments().collect()
    }

    /// Whether its region may hold more blocks, so that a rewrite may branch here. A function's may.
    /// Another op's may only if it has several already, since few ops say that they need one.
    fn may_split(self, ctx: &Context) -> bool {
        let block = self.into().deref(ctx);
        let has_siblings = block.get_prev().is_some() || block.get_next().is_some();
        has_siblings
            || block.get_parent_op(ctx).is_none_or(|op| Operation::is_op::<FuncOp>(op, ctx))
    }

    /// Whether `if_then` and `if_else` work in it: by splitting it, or through the
    /// [`BuildIfInterface`](crate::interfaces::BuildIfInterface) of an op around it. A loop needs a split.
    fn may_branch(self, ctx: &Context) -> bool {
        self.may_split(ctx) || crate::interfaces::if_builder(ctx, self.into()).is_some()
    }

    /// Its last op.
    fn terminator(self, ctx: &Context) -> OpPtr {
        self.into().deref(ctx).get_tail().expect("a verified block ends with a terminator")
    }

    /// Its label in the input.
    fn label(self, ctx: &Context) -> Option<Text> {
        self.into().deref(ctx).attributes.find(&ATTR_KEY_NAME).map(|NameAttr(name)| name.clone())
    }

    /// Labels the block. The writer makes repeated labels distinct.
    fn set_label(self, ctx: &Context, label: Text) {
        self.into().deref_mut(ctx).attributes.set(ATTR_KEY_NAME.clone(), NameAttr(label));
    }

    /// The name, flags and metadata of one argument.
    fn phi(self, ctx: &Context, index: usize) -> Phi {
        let block = self.into().deref(ctx);
        block
            .attributes
            .get(&ATTR_KEY_PHIS)
            .and_then(|PhisAttr(phis)| phis.get(index).cloned())
            .unwrap_or_default()
    }

    /// Sets what [`BlockExt::phi`] reads.
    fn set_phi(self, ctx: &Context, index: usize, phi: Phi) {
        let attributes = &mut self.into().deref_mut(ctx).attributes;
        if attributes.find::<PhisAttr>(&ATTR_KEY_PHIS).is_none() && phi != Phi::default() {
            attributes.set(ATTR_KEY_PHIS.clone(), PhisAttr(Vec::new()));
        }
        if let Some(PhisAttr(phis)) = attributes.get_mut(&ATTR_KEY_PHIS) {
            phis.resize(phis.len().max(index + 1), Phi::default());
            phis[index] = phi;
        }
    }

    /// Adds an argument, for which `passed` gives the value on each edge of a terminator.
    fn add_argument(
        self,
        ctx: &mut Context,
        ty: TypeHandle,
        mut passed: impl FnMut(&mut Context, OpPtr) -> Value,
    ) -> Value {
        let block = self.into();
        let index = BasicBlock::push_argument(block, ctx, ty);
        for terminator in terminators_into(ctx, block) {
            let value = passed(ctx, terminator);
            change_edges(ctx, terminator, block, Change::Push(value));
        }
        block.deref(ctx).get_argument(index)
    }

    /// Removes an argument from the block and from each edge into it. Only those edges may use it.
    fn remove_argument(self, ctx: &mut Context, index: usize) {
        let block = self.into();
        for terminator in terminators_into(ctx, block) {
            change_edges(ctx, terminator, block, Change::Remove(index));
        }
        if let Some(PhisAttr(phis)) = block.deref_mut(ctx).attributes.get_mut(&ATTR_KEY_PHIS)
            && index < phis.len()
        {
            phis.remove(index);
        }
        BasicBlock::remove_argument(block, ctx, index);
    }
}

impl BlockExt for BlockPtr {}

/// Each terminator that leads to `block`, once.
fn terminators_into(ctx: &Context, block: BlockPtr) -> Vec<OpPtr> {
    let mut seen = FxHashSet::default();
    block.uses(ctx).into_iter().map(|slot| slot.user_op()).filter(|op| seen.insert(*op)).collect()
}

#[derive(Clone, Copy)]
enum Change {
    Push(Value),
    Remove(usize),
}

/// Changes what each edge from `terminator` to `block` passes.
fn change_edges(ctx: &mut Context, terminator: OpPtr, block: BlockPtr, change: Change) {
    if terminator.is::<SwitchOp>(ctx) {
        return change_cases(ctx, terminator, block, change);
    }
    let op = Operation::get_op_dyn(terminator, ctx);
    let branch =
        op_cast::<dyn BranchOpInterface>(&*op).expect("a terminator with successors is a branch");
    let successors: Vec<_> = terminator.deref(ctx).successors().collect();
    for successor in (0..successors.len()).filter(|index| successors[*index] == block) {
        match change {
            Change::Push(value) => _ = branch.add_successor_operand(ctx, successor, value),
            Change::Remove(index) => _ = branch.remove_successor_operand(ctx, successor, index),
        }
    }
}

/// Sets all operands at once: pliron would move them for each case, of which there may be thousands.
fn change_cases(ctx: &Context, switch: OpPtr, block: BlockPtr, change: Change) {
    let old = switch.operands(ctx);
    let mut segments = vec![old[..1].to_vec()];
    for edge in edges(ctx, switch) {
        let mut passed = old[edge.operands].to_vec();
        match change {
            _ if edge.target != block => {}
            Change::Push(value) => passed.push(value),
            Change::Remove(index) => _ = passed.remove(index),
        }
        segments.push(passed);
    }
    old.iter().for_each(|_| _ = Operation::pop_operand(switch, ctx));
    segments.iter().flatten().for_each(|value| _ = Operation::push_operand(switch, ctx, *value));
    let sizes = segments.iter().map(|segment| segment.len() as u32).collect();
    switch.set_attr(ctx, &ATTR_KEY_OPERAND_SEGMENT_SIZES, OperandSegmentSizesAttr(sizes));
}

/// For each edge into the block of `phi`, the block that it leaves and the value that it passes.
pub fn phi_inputs(ctx: &Context, phi: Value) -> Vec<(BlockPtr, Value)> {
    let Some(block) = phi.defining_block() else { return Vec::new() };
    let index = phi.find_index(ctx);
    let input = |(branch, operands): (OpPtr, Range<usize>)| {
        (branch.block(ctx), branch.operand(ctx, operands.start + index))
    };
    incoming(ctx, block).into_iter().map(input).collect()
}
