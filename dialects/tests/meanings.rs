//! What single ops mean: ours, intrinsics, and those of another dialect.

use pliron::{
    builtin::{op_interfaces::SingleBlockRegionInterface, ops::ModuleOp},
    derive::{op_interface_impl, pliron_op},
    ident,
    irbuild::{inserter::OpInsertionPoint, listener::DummyListener, rewriter::IRRewriter},
    operation::Operation,
    opts::dce::SideEffects,
};
use wavefold_dialects::{Builder, Conduct, Meaning, interfaces::MeaningInterface, prelude::*};
use wavefold_target::RmwKind;

#[pliron_op(name = "test.silent", format, verifier = "succ")]
struct SilentOp;

#[pliron_op(name = "test.harmless", format, verifier = "succ")]
struct HarmlessOp;

#[op_interface_impl]
impl SideEffects for HarmlessOp {
    fn has_side_effects(&self, _: &Context) -> bool {
        false
    }
}

#[pliron_op(name = "test.pure", format, verifier = "succ")]
struct PureOp;

#[op_interface_impl]
impl MeaningInterface for PureOp {
    fn meaning(&self, _: &Context) -> Meaning {
        Meaning::PURE
    }
}

/// The meaning of the op that makes a value from a word and a pointer.
fn meaning(make: impl FnOnce(&mut Builder, Value, Value) -> Value) -> Meaning {
    let (ctx, mut rewriter) = (&mut Context::new(), IRRewriter::<DummyListener>::default());
    let module = ModuleOp::new(ctx, ident!("ops"));
    let b = &mut Builder::new(ctx, &mut rewriter);
    b.move_to(OpInsertionPoint::AtBlockEnd(module.get_body(b.ctx, 0)));
    let (word, pointer) = (b.poison(ty::int(b.ctx, 32)), b.poison(ty::pointer(b.ctx, 1)));
    make(b, word, pointer).defining_op().unwrap().meaning(b.ctx)
}

fn foreign<T: Op>(b: &mut Builder, operand: Value) -> Value {
    let word = b.int_type(32);
    let op = Operation::new(b.ctx, T::get_concrete_op_info(), vec![word], vec![operand], vec![], 0);
    b.append_value(op)
}

#[test]
fn operands_and_attributes_add_to_a_row() {
    assert!(meaning(|b, word, _| b.binary_const(Opcode::SDiv, word, 3)).is_speculatable());
    let by_minus_one = meaning(|b, word, _| b.binary_const(Opcode::SDiv, word, -1));
    assert!(by_minus_one.is_pure() && !by_minus_one.is_speculatable());

    let add = |ordering| {
        meaning(|b, word, pointer| {
            b.atomic_rmw(Access::rmw(RmwKind::Add, ordering, ""), pointer, word)
        })
    };
    assert_eq!(add(Ordering::Monotonic).conduct, Conduct::Accesses);
    assert_eq!(add(Ordering::Release).conduct, Conduct::Synchronizes);

    let copy = |volatile| {
        meaning(|b, word, pointer| {
            let volatile = b.bool(volatile);
            b.intrinsic(
                "llvm.memcpy.p1.p1.i32",
                ty::void(b.ctx),
                &[pointer, pointer, word, volatile],
            )
        })
    };
    assert!(copy(true).volatile && !copy(false).volatile && copy(false).may_write());
}

#[test]
fn other_dialects_answer_through_interfaces() {
    assert_eq!(meaning(|b, word, _| foreign::<SilentOp>(b, word)), Meaning::UNKNOWN);
    assert_eq!(meaning(|b, word, _| foreign::<PureOp>(b, word)), Meaning::PURE);

    let of_number = meaning(|b, word, _| foreign::<HarmlessOp>(b, word));
    assert!(of_number.is_harmless() && of_number.is_removable() && !of_number.is_pure());
    let of_pointer = meaning(|b, _, pointer| foreign::<HarmlessOp>(b, pointer));
    assert!(of_pointer.may_read() && !of_pointer.may_write() && of_pointer.is_removable());
}
