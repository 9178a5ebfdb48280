//! A loop that holds its body as a region.

use pliron::{
    basic_block::BasicBlock,
    builtin::op_interfaces::IsTerminatorInterface,
    derive::{op_interface_impl, pliron_op},
    irbuild::inserter::OpInsertionPoint::{AfterOperation, AtBlockEnd},
    linked_list::ContainsLinkedList,
    operation::Operation,
};
use wavefold::{
    interfaces::{Control, ControlInterface},
    prelude::*,
    rewrite::Builder,
};

/// `(start, end, step, initial) -> last`. Its block takes the counter and the carried value.
#[pliron_op(name = "tiny.for", format, verifier = "succ")]
pub struct ForOp;

/// `(next)`: ends a round, with the value to carry on.
#[pliron_op(name = "tiny.yield", format, interfaces = [IsTerminatorInterface], verifier = "succ")]
pub struct YieldOp;

#[op_interface_impl]
impl ControlInterface for ForOp {
    fn control(&self, ctx: &Context) -> Control {
        let [start, end, step, initial] = self.operands(ctx);
        Control::For { start, end, step, signed: true, initial: vec![initial] }
    }
}

impl ForOp {
    /// A loop from 0 to `end`. `round` gets the counter and the carried value, and returns the next.
    pub fn build(
        b: &mut Builder,
        end: Value,
        initial: Value,
        round: impl FnOnce(&mut Builder, Value, Value) -> Value,
    ) -> Value {
        let (operands, ty) = (vec![b.i32(0), end, b.i32(1), initial], b.type_of(initial));
        let op = Operation::new(b.ctx, Self::get_concrete_op_info(), vec![ty], operands, vec![], 1);
        let last = b.append_value(op);
        let body = BasicBlock::new(b.ctx, None, vec![end.get_type(b.ctx), ty]);
        body.insert_at_front(op.deref(b.ctx).get_region(0), b.ctx);

        b.move_to(AtBlockEnd(body));
        let arguments = body.arguments(b.ctx);
        let next = vec![round(b, arguments[0], arguments[1])];
        let done = Operation::new(b.ctx, YieldOp::get_concrete_op_info(), vec![], next, vec![], 0);
        b.append(done);
        b.move_to(AfterOperation(op));
        last
    }

    pub fn operands(self, ctx: &Context) -> [Value; 4] {
        [0, 1, 2, 3].map(|index| self.op.operand(ctx, index))
    }

    pub fn body(self, ctx: &Context) -> BlockPtr {
        self.op.deref(ctx).get_region(0).deref(ctx).get_head().expect("a loop has a body")
    }
}
