//! The `if` and `for` of another dialect.

use pliron::basic_block::BasicBlock;
use pliron::derive::{op_interface_impl, pliron_op};
use pliron::op::Op;
use pliron::operation::Operation;
use wavefold_dialects::interfaces::{Control, ControlInterface};
use wavefold_dialects::prelude::*;
use wavefold_sim::Launch;

#[pliron_op(name = "test.if", format, verifier = "succ")]
struct IfOp;

#[pliron_op(name = "test.for", format, verifier = "succ")]
struct ForOp;

#[pliron_op(name = "test.yield", format, verifier = "succ")]
struct YieldOp;

#[op_interface_impl]
impl ControlInterface for IfOp {
    fn control(&self, ctx: &Context) -> Control {
        Control::If { condition: self.get_operation().operand(ctx, 0) }
    }
}

#[op_interface_impl]
impl ControlInterface for ForOp {
    fn control(&self, ctx: &Context) -> Control {
        let [start, end, step, ref initial @ ..] = self.get_operation().operands(ctx)[..] else {
            panic!("a loop has bounds and a step")
        };
        Control::For { start, end, step, signed: false, initial: initial.to_vec() }
    }
}

/// The instructions that the test moves into regions.
const PARTS: &str = r"
define i32 @run() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 0 to i1
  %sum = add i32 0, 1
  ret i32 0
}";

fn create<T: Op>(
    ctx: &mut Context,
    types: &[TypeHandle],
    operands: &[Value],
    regions: usize,
) -> OpPtr {
    Operation::new(
        ctx,
        T::get_concrete_op_info(),
        types.into(),
        operands.into(),
        Vec::new(),
        regions,
    )
}

fn new_block(ctx: &mut Context, op: OpPtr, region: usize, types: &[TypeHandle]) -> BlockPtr {
    let (block, region) =
        (BasicBlock::new(ctx, None, types.into()), op.deref(ctx).get_region(region));
    block.insert_at_back(region, ctx);
    block
}

fn move_into(ctx: &Context, op: OpPtr, block: BlockPtr, operands: &[Value]) {
    op.unlink(ctx);
    op.insert_at_back(block, ctx);
    for (index, &operand) in operands.iter().enumerate() {
        Operation::replace_operand(op, ctx, index, operand);
    }
}

/// `for i in 0..id { total = if i is odd { total + i } else { total } }`
#[test]
fn each_lane_takes_its_own_arm_and_number_of_rounds() {
    let ctx = &mut Context::new();
    let module = wavefold_ll::read(ctx, "test.ll", PARTS).unwrap();
    let ops = module.definitions(ctx)[0].ops(ctx);
    let [id, odd, sum, end] = [Opcode::Call, Opcode::Trunc, Opcode::Add, Opcode::Return]
        .map(|opcode| *ops.iter().find(|op| op.opcode(ctx) == opcode).unwrap());
    let (id, zero, one) = (id.result(ctx), sum.operand(ctx, 0), sum.operand(ctx, 1));
    let word = id.get_type(ctx);

    let repeat = create::<ForOp>(ctx, &[word], &[zero, id, one, zero], 1);
    repeat.insert_before(ctx, end);
    Operation::replace_operand(end, ctx, 0, repeat.result(ctx));
    let body = new_block(ctx, repeat, 0, &[word, word]);
    let [counter, total] = body.arguments(ctx)[..] else { unreachable!() };
    move_into(ctx, odd, body, &[counter]);
    let condition = odd.result(ctx);
    let choice = create::<IfOp>(ctx, &[word], &[condition], 2);
    choice.insert_at_back(body, ctx);
    let arms = [0, 1].map(|region| new_block(ctx, choice, region, &[]));
    move_into(ctx, sum, arms[0], &[total, counter]);
    for (block, value) in [(arms[0], sum.result(ctx)), (arms[1], total), (body, choice.result(ctx))]
    {
        create::<YieldOp>(ctx, &[], &[value], 0).insert_at_back(block, ctx);
    }

    let outcome = Launch::new("run").group_size([7, 1, 1]).run(ctx, &module).unwrap();
    assert_eq!(outcome.returned().unwrap().to_vec::<i32>(), [0, 0, 1, 1, 4, 4, 9]);
}
