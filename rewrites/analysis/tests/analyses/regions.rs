//! Uniformity through a DSL's `if` and `for`.

use pliron::{
    basic_block::BasicBlock,
    derive::{op_interface_impl, pliron_op},
    irbuild::{inserter::OpInsertionPoint, listener::DummyListener, rewriter::IRRewriter},
    operation::Operation,
};
use wavefold_dialects::{
    Builder,
    interfaces::{Control, ControlInterface},
    prelude::*,
};

use crate::Analysed;

/// `(condition)` or `(start, end, step, carried)`.
#[pliron_op(name = "test.control", format, verifier = "succ")]
struct ControlOp;

#[op_interface_impl]
impl ControlInterface for ControlOp {
    fn control(&self, ctx: &Context) -> Control {
        match self.op.operands(ctx)[..] {
            [start, end, step, carried] => {
                Control::For { start, end, step, signed: false, initial: vec![carried] }
            }
            ref other => Control::If { condition: other[0] },
        }
    }
}

#[pliron_op(name = "test.opaque", format, verifier = "succ")]
struct OpaqueOp;

/// Whether these are uniform: the result of an op with one region, the arguments of its block, and
/// the sum that the block yields. Operands and the addend are `u` for uniform or `d` for divergent.
fn uniform<T: Op>(operands: &str, arguments: usize, addend: char) -> Vec<bool> {
    let mut asked = Vec::new();
    let analysed = Analysed::edited(
        "define void @f(i32 inreg %u, i32 %d) {\n ret void\n}",
        |ctx, function| {
            let (entry, word) = (function.entry(ctx).unwrap(), ty::int(ctx, 32));
            let parameters = entry.arguments(ctx);
            let value = |kind| parameters[usize::from(kind == 'd')];
            let op = Operation::new(
                ctx,
                T::get_concrete_op_info(),
                vec![word],
                operands.chars().map(value).collect(),
                vec![],
                1,
            );
            op.insert_at_front(entry, ctx);
            let (body, region) =
                (BasicBlock::new(ctx, None, vec![word; arguments]), op.deref(ctx).get_region(0));
            body.insert_at_back(region, ctx);

            let mut rewriter = IRRewriter::<DummyListener>::default();
            let b = &mut Builder::new(ctx, &mut rewriter);
            b.move_to(OpInsertionPoint::AtBlockEnd(body));
            let sum = b.add(body.arguments(b.ctx).pop().unwrap_or(value('u')), value(addend));
            let end = Operation::new(
                b.ctx,
                OpaqueOp::get_concrete_op_info(),
                vec![],
                vec![sum],
                vec![],
                0,
            );
            b.append(end);
            asked = [vec![op.result(ctx)], body.arguments(ctx), vec![sum]].concat();
        },
    );
    asked.into_iter().map(|value| analysed.uniformity.is_uniform(value)).collect()
}

#[test]
fn an_if_merges_by_its_condition() {
    assert_eq!(uniform::<ControlOp>("u", 0, 'u'), [true, true]);
    assert_eq!(uniform::<ControlOp>("d", 0, 'u'), [false, true]);
    assert_eq!(uniform::<ControlOp>("u", 0, 'd'), [false, false]);
}

#[test]
fn a_for_keeps_its_lanes_in_step_until_they_leave() {
    assert_eq!(uniform::<ControlOp>("uuuu", 2, 'u'), [true, true, true, true]);
    assert_eq!(uniform::<ControlOp>("uduu", 2, 'u'), [false, true, true, true]);
    assert_eq!(uniform::<ControlOp>("duuu", 2, 'u'), [false, false, true, true]);
    assert_eq!(uniform::<ControlOp>("uuuu", 2, 'd'), [false, true, false, false]);
}

#[test]
fn nothing_is_uniform_in_an_op_that_does_not_say_how_it_runs() {
    assert_eq!(uniform::<OpaqueOp>("u", 1, 'u'), [false, false, false]);
}
