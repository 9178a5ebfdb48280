//! Types the arguments of blocks, and makes the edges into them fit for SPIR-V's phis.

use pliron::{
    irbuild::{
        inserter::OpInsertionPoint::{AtBlockEnd, AtBlockStart, BeforeOperation},
        listener::DummyListener,
        rewriter::IRRewriter,
    },
    operation::Operation,
};
use rustc_hash::FxHashMap;
use wavefold_dialects::{Edge, edges, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{BuildSpirv, Platform, Routine, pointer_to};

use crate::parameters::adapt;

pub(super) fn settle(ctx: &mut Context, platform: &Platform, routine: &Routine) {
    let mut rewriter = IRRewriter::<DummyListener>::default();
    let b = &mut Builder::new(ctx, &mut rewriter);
    b.locate_as(routine.function.0);
    let blocks = routine.function.blocks(b.ctx);
    for (place, block) in blocks.iter().enumerate() {
        b.move_to(AtBlockStart(*block));
        for (index, argument) in block.arguments(b.ctx).into_iter().enumerate() {
            if place == 0 {
                retype(b, platform, argument, routine.parameters[index]);
            } else if let TypeKind::Pointer(_) = argument.type_kind(b.ctx) {
                let class = platform.class_of(b.ctx, argument);
                let typed = pointer_to(b.ctx, platform.pointee(b.ctx, argument), class);
                retype(b, platform, argument, typed);
            }
        }
    }
    blocks.into_iter().for_each(|block| fit_terminator(b, block.terminator(b.ctx)));
}

/// Gives an argument a new type. Its uses see the old one, through a cast.
fn retype(b: &mut Builder, platform: &Platform, argument: Value, new: TypeHandle) {
    let (old, uses) = (argument.get_type(b.ctx), argument.uses(b.ctx));
    if new != old {
        argument.set_type(b.ctx, new);
        let as_before = adapt(b, platform, argument, old);
        uses.into_iter().for_each(|it| argument.replace_use_with(b.ctx, it, &as_before));
    }
}

fn fit_terminator(b: &mut Builder, op: OpPtr) {
    let operands = op.operands(b.ctx);
    b.locate_as(op);
    b.move_to(BeforeOperation(op));
    if op.opcode(b.ctx) == Opcode::Switch && operands[0].type_kind(b.ctx) == TypeKind::Int(1) {
        let selector = b.resize(operands[0], ty::int(b.ctx, 8));
        Operation::replace_operand(op, b.ctx, 0, selector);
    }
    let mut first_edges = FxHashMap::default();
    for (place, Edge { target, operands: range, .. }) in edges(b.ctx, op).into_iter().enumerate() {
        let types: Vec<_> = target.arguments(b.ctx).iter().map(|it| it.get_type(b.ctx)).collect();
        for (index, ty) in range.clone().zip(&types) {
            let cast = b.retype(operands[index], *ty);
            Operation::replace_operand(op, b.ctx, index, cast);
        }
        // A phi tells its sources apart by block, and only a switch may name a target twice.
        let passed = &operands[range];
        let &mut (first, first_passed) = first_edges.entry(target).or_insert((place, passed));
        if first != place && (first_passed != passed || op.opcode(b.ctx) != Opcode::Switch) {
            let detour = b.new_block("detour", types);
            Operation::replace_successor(op, b.ctx, place, detour);
            b.move_to(AtBlockEnd(detour));
            b.branch(target, detour.arguments(b.ctx));
            b.move_to(BeforeOperation(op));
        }
    }
}
