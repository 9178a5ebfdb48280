//! Branches and returns.

use std::any::TypeId;

use pliron::{
    attribute::AttrObj,
    builtin::attributes::VecAttr,
    irbuild::inserter::OpInsertionPoint::{AtBlockEnd, BeforeOperation},
};
use pliron_spirv::ops::*;
use rustc_hash::FxHashMap;
use wavefold_dialects::{Edge, OpcodeSet, edges, prelude::*, switch_cases};
use wavefold_rewrite::{AnyOp, Builder, Match, Pattern};

use crate::build::BuildSpirv;

pub(super) struct Terminator;

impl Terminator {
    /// Each successor with the values that it is passed, cast to its arguments' pointees.
    fn successors(&self, b: &mut Builder, op: OpPtr) -> Vec<(BlockPtr, Vec<Value>)> {
        let (operands, is_switch) = (op.operands(b.ctx), op.opcode(b.ctx) == Opcode::Switch);
        let mut first_edges = FxHashMap::<_, (&[Value], Vec<Value>)>::default();
        let edges = edges(b.ctx, op);
        let successor = |edge: Edge| {
            let (target, passed) = (edge.target, &operands[edge.operands]);
            let earlier = first_edges.get(&target);
            if let Some((_, cast)) = earlier.filter(|(first, _)| is_switch && *first == passed) {
                return (target, cast.clone());
            }
            let types = target.arguments(b.ctx).into_iter().map(|it| it.get_type(b.ctx));
            let types: Vec<_> = types.collect();
            let cast: Vec<_> = passed.iter().zip(types).map(|(it, ty)| b.retype(*it, ty)).collect();
            if earlier.is_none() {
                first_edges.insert(target, (passed, cast.clone()));
                return (target, cast);
            }
            // A phi tells its sources apart by block, so a second edge needs a block of its own.
            let detour = b.new_block("detour", Vec::new());
            b.move_to(AtBlockEnd(detour));
            b.make(|ctx| BranchOp::new(ctx, target, cast));
            b.move_to(BeforeOperation(op));
            (detour, Vec::new())
        };
        edges.into_iter().map(successor).collect()
    }
}

impl Pattern for Terminator {
    const NAME: &'static str = "select-terminator";
    type Root = AnyOp;
    type Plan = ();

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::range(Opcode::Br, Opcode::Unreachable).op_types()
    }

    fn check(&self, _: &Context, _: AnyOp) -> Match<()> {
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (): ()) {
        let mut successors = self.successors(b, op).into_iter();
        let mut next = || successors.next().expect("the terminator has this successor");
        let first_operand = op.deref(b.ctx).operands().next();
        match (op.opcode(b.ctx), first_operand) {
            (Opcode::Br, _) => {
                let (target, passed) = next();
                b.make(|ctx| BranchOp::new(ctx, target, passed))
            }
            (Opcode::CondBr, Some(condition)) => {
                let (yes, no) = (next(), next());
                b.make(|ctx| BranchConditionalOp::new(ctx, condition, yes.0, yes.1, no.0, no.1))
            }
            (Opcode::Switch, Some(selector)) => {
                let (default, passed) = next();
                let (targets, all_passed) = successors.unzip();
                let (ty, byte) = (b.type_of(selector), b.int_type(8));
                let case = |value| -> AttrObj { Constant::Int(value).into_attr(b.ctx, ty) };
                let cases = VecAttr(switch_cases(b.ctx, op).into_iter().map(case).collect());
                let is_boolean = ty.kind(b.ctx) == TypeKind::Int(1);
                let selector = if is_boolean { b.resize(selector, byte) } else { selector };
                b.make(|ctx| {
                    SwitchOp::new(ctx, selector, default, passed, cases, targets, all_passed)
                })
            }
            (Opcode::Return, value) => b.make(|ctx| ReturnOp::new(ctx, value)),
            _ => b.make(UnreachableOp::new),
        };
        b.finish(op, None);
    }
}
