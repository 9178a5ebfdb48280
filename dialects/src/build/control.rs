//! Branches and loops, with the block surgery hidden.

use crate::Builder;
use pliron::{
    basic_block::BasicBlock,
    context::Context,
    irbuild::inserter::OpInsertionPoint::{
        self, AfterOperation, AtBlockEnd, AtBlockStart, BeforeOperation,
    },
    linked_list::{ContainsLinkedList, LinkedList},
    op::{Op, OpObj, op_cast},
    r#type::TypeHandle,
    value::Value,
};
use pliron_llvm::ops::{BrOp, CondBrOp};

use super::BuildValues;
use crate::{
    BlockExt, BlockPtr, OpExt, OpPtr, Opcode,
    interfaces::{BuildIfInterface, if_builder},
};

/// Builds control flow. Each structured helper leaves the builder after what it built, before the
/// rest of the block that it split. Splitting moves that rest, so rewrite a block from its end.
pub trait BuildControl<'a>: BuildValues<'a> {
    /// The block that the builder is in.
    fn current_block(&mut self) -> BlockPtr {
        let b = self.builder();
        b.rewriter.get_insertion_block(b.ctx).expect("the builder has an insertion point")
    }

    /// An empty block after the current one. The builder stays where it is.
    fn new_block(&mut self, label: &str, arguments: Vec<TypeHandle>) -> BlockPtr {
        let current = self.current_block();
        let b = self.builder();
        let block = BasicBlock::new(b.ctx, None, arguments);
        block.set_label(b.ctx, label.into());
        block.insert_after(b.ctx, current);
        block
    }

    /// Moves the rest of the current block into a new one, and returns that. The builder stands at
    /// the end of the old block, which needs a terminator.
    fn split(&mut self, label: &str, arguments: Vec<TypeHandle>) -> BlockPtr {
        let (head, tail) = (self.current_block(), self.new_block(label, arguments));
        let b = self.builder();
        let mut next = match b.rewriter.get_insertion_point() {
            BeforeOperation(op) => Some(op),
            AfterOperation(op) => op.deref(b.ctx).get_next(),
            AtBlockStart(block) => block.deref(b.ctx).get_head(),
            AtBlockEnd(_) | OpInsertionPoint::Unset => None,
        };
        let is_entry = head.deref(b.ctx).get_prev().is_none();
        while let Some(op) = next {
            next = op.deref(b.ctx).get_next();
            op.unlink(b.ctx);
            match fixed_count(b.ctx, op).filter(|_| is_entry) {
                // A stack slot has a fixed place only while it stays in the entry block.
                Some(count) => {
                    count.unlink(b.ctx);
                    count.insert_at_front(head, b.ctx);
                    op.insert_after(b.ctx, count);
                }
                None => op.insert_at_back(tail, b.ctx),
            }
        }
        b.move_to(AtBlockEnd(head));
        tail
    }

    /// Ends the current block with a branch.
    fn branch(&mut self, target: BlockPtr, arguments: Vec<Value>) -> OpPtr {
        let b = self.builder();
        let op = BrOp::new(b.ctx, target, arguments);
        b.append(op.get_operation())
    }

    /// Ends the current block with a conditional branch.
    fn cond_branch(
        &mut self,
        condition: Value,
        if_true: (BlockPtr, Vec<Value>),
        if_false: (BlockPtr, Vec<Value>),
    ) -> OpPtr {
        let b = self.builder();
        let op = CondBrOp::new(b.ctx, condition, if_true.0, if_true.1, if_false.0, if_false.1);
        b.append(op.get_operation())
    }

    /// Runs `then` where the condition holds. Returns what it returns there, and `otherwise` elsewhere.
    fn if_then(
        &mut self,
        condition: Value,
        otherwise: Vec<Value>,
        then: impl FnOnce(&mut Builder<'a>) -> Vec<Value>,
    ) -> Vec<Value> {
        let types = otherwise.iter().map(|value| self.type_of(*value)).collect();
        if let Some(dialect) = dialect_of_if(self.builder()) {
            return region_if(self.builder(), &dialect, condition, types, then, |_| otherwise);
        }
        let (join, body) = (self.split("join", types), self.new_block("then", Vec::new()));
        self.cond_branch(condition, (body, Vec::new()), (join, otherwise));
        fill(self.builder(), body, join, then);
        resume(self.builder(), join)
    }

    /// The value of `then` where the condition holds, and poison elsewhere.
    fn if_else_poison(
        &mut self,
        condition: Value,
        ty: TypeHandle,
        then: impl FnOnce(&mut Builder<'a>) -> Value,
    ) -> Value {
        let poison = self.poison(ty);
        self.if_then(condition, vec![poison], |b| vec![then(b)])[0]
    }

    /// Runs one of two arms, each of which returns values of these types.
    fn if_else(
        &mut self,
        condition: Value,
        types: Vec<TypeHandle>,
        then: impl FnOnce(&mut Builder<'a>) -> Vec<Value>,
        otherwise: impl FnOnce(&mut Builder<'a>) -> Vec<Value>,
    ) -> Vec<Value> {
        if let Some(dialect) = dialect_of_if(self.builder()) {
            return region_if(self.builder(), &dialect, condition, types, then, otherwise);
        }
        let join = self.split("join", types);
        let (if_false, if_true) =
            (self.new_block("else", Vec::new()), self.new_block("then", Vec::new()));
        self.cond_branch(condition, (if_true, Vec::new()), (if_false, Vec::new()));
        fill(self.builder(), if_true, join, then);
        fill(self.builder(), if_false, join, otherwise);
        resume(self.builder(), join)
    }

    /// Runs `body` at least once. It gets the carried values, and returns whether the loop is done
    /// and their next values. Returns the last of those.
    fn repeat_until(
        &mut self,
        initial: Vec<Value>,
        body: impl FnOnce(&mut Builder<'a>, &[Value]) -> (Value, Vec<Value>),
    ) -> Vec<Value> {
        let types = initial.iter().map(|value| self.type_of(*value)).collect();
        let (exit, header) = (self.split("done", Vec::new()), self.new_block("repeat", types));
        self.branch(header, initial);
        let b = self.builder();
        b.move_to(AtBlockEnd(header));
        let carried = header.arguments(b.ctx);
        let (done, next) = body(b, &carried);
        b.cond_branch(done, (exit, Vec::new()), (header, next.clone()));
        resume(b, exit);
        next
    }
}

impl<'a> BuildControl<'a> for Builder<'a> {}

/// The constant that counts the elements of a stack slot.
fn fixed_count(ctx: &Context, op: OpPtr) -> Option<OpPtr> {
    let count = (op.opcode(ctx) == Opcode::Alloca).then(|| op.operand(ctx, 0))?;
    count.defining_op().filter(|count| count.opcode(ctx).is_literal())
}

/// The op that builds an `if` here, where the block cannot be split.
fn dialect_of_if(b: &mut Builder) -> Option<OpObj> {
    let block = b.current_block();
    (!block.may_split(b.ctx)).then(|| if_builder(b.ctx, block)).flatten()
}

fn region_if<'a>(
    b: &mut Builder<'a>,
    dialect: &OpObj,
    condition: Value,
    types: Vec<TypeHandle>,
    then: impl FnOnce(&mut Builder<'a>) -> Vec<Value>,
    otherwise: impl FnOnce(&mut Builder<'a>) -> Vec<Value>,
) -> Vec<Value> {
    let dialect = op_cast::<dyn BuildIfInterface>(&**dialect).expect("it has the interface");
    let op = dialect.build_if(b, condition, types);
    let enter = |b: &mut Builder, index| {
        let arm = op.deref(b.ctx).get_region(index).deref(b.ctx).get_head();
        b.move_to(AtBlockEnd(arm.expect("each region of an `if` has a block")));
    };
    enter(b, 0);
    let values = then(b);
    dialect.build_yield(b, values);
    enter(b, 1);
    let values = otherwise(b);
    dialect.build_yield(b, values);
    b.move_to(AfterOperation(op));
    op.deref(b.ctx).results().collect()
}

fn fill<'a>(
    b: &mut Builder<'a>,
    arm: BlockPtr,
    join: BlockPtr,
    build: impl FnOnce(&mut Builder<'a>) -> Vec<Value>,
) {
    b.move_to(AtBlockEnd(arm));
    let values = build(b);
    b.branch(join, values);
}

fn resume(b: &mut Builder, block: BlockPtr) -> Vec<Value> {
    b.move_to(AtBlockStart(block));
    block.arguments(b.ctx)
}
