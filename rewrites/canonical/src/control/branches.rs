//! Branches that have only one way to go, and edits of edges.

use pliron::{
    attribute::AttrObj,
    builtin::op_interfaces::BranchOpInterface,
    irbuild::{listener::DummyListener, rewriter::IRRewriter},
    op::op_cast,
    operation::Operation,
    opts::constants::BranchOpFoldInterface,
};
use wavefold_dialects::{Builder, edges, prelude::*, switch_cases};
use wavefold_rewrite::{Remarks, constant_of, erase_if_dead};

const CONSTANT: &str = "constant-branch";
const ONE_TARGET: &str = "branch-to-one-block";
const NEGATED: &str = "branch-on-negation";

/// The metadata that a loop has on its back edge.
pub(super) const LOOP: &str = "llvm.loop";

/// The target of an edge, and the values that it passes.
pub(super) type Way = (BlockPtr, Vec<Value>);

pub(super) fn ways(ctx: &Context, branch: OpPtr) -> Vec<Way> {
    let passed = |index| branch.operand(ctx, index);
    edges(ctx, branch)
        .into_iter()
        .map(|it| (it.target, it.operands.map(passed).collect()))
        .collect()
}

/// The edge that a `CondBr` or a `Switch` takes on this condition.
pub(super) fn taken_edge(ctx: &Context, branch: OpPtr, condition: &AttrObj) -> Option<usize> {
    let Constant::Int(value) = Constant::of_attr(&**condition)? else { return None };
    Some(match branch.opcode(ctx) {
        Opcode::CondBr => value.is_zero().into(),
        _ => {
            switch_cases(ctx, branch).iter().position(|case| *case == value).map_or(0, |it| it + 1)
        }
    })
}

/// Points one edge elsewhere.
pub(super) fn redirect(ctx: &mut Context, branch: OpPtr, edge: usize, (target, values): Way) {
    let this = Operation::get_op_dyn(branch, ctx);
    let this = op_cast::<dyn BranchOpInterface>(&*this).expect("it is one of LLVM's branches");
    let old_target = branch.deref(ctx).get_successor(edge);
    let arguments = old_target.deref(ctx).get_num_arguments();
    (0..arguments).rev().for_each(|index| _ = this.remove_successor_operand(ctx, edge, index));
    Operation::replace_successor(branch, ctx, edge, target);
    values.into_iter().for_each(|value| _ = this.add_successor_operand(ctx, edge, value));
}

/// Replaces a terminator by what `build` appends, and erases its condition if that dies.
pub(super) fn replace(ctx: &mut Context, branch: OpPtr, build: impl FnOnce(&mut Builder) -> OpPtr) {
    let condition = branch.deref(ctx).operands().next().and_then(|it| it.defining_op());
    let new = build(&mut Builder::before(ctx, &mut IRRewriter::<DummyListener>::default(), branch));
    // The rest may count the edges.
    if let Some(node) =
        branch.metadata(ctx, LOOP).filter(|_| new.deref(ctx).get_num_successors() > 0)
    {
        new.set_metadata(ctx, LOOP, node);
    }
    Operation::erase(branch, ctx);
    condition.into_iter().for_each(|condition| erase_if_dead(ctx, condition));
}

/// A branch on a constant  =>  a jump. The other targets may become unreachable.
pub(super) fn fold_constant(
    ctx: &mut Context,
    branch: OpPtr,
    may_take: impl Fn(&Context, usize) -> bool,
    remarks: &mut Remarks,
) -> bool {
    match branch.opcode(ctx) {
        Opcode::CondBr | Opcode::Switch => {}
        Opcode::Other => return fold_foreign(ctx, branch, remarks),
        _ => return false,
    }
    let taken =
        constant_of(ctx, branch.operand(ctx, 0)).and_then(|it| taken_edge(ctx, branch, &it));
    let Some(taken) =
        taken.filter(|it| may_take(ctx, *it) && remarks.may_fire(ctx, branch, CONSTANT))
    else {
        return false;
    };
    let (target, values) = ways(ctx, branch).swap_remove(taken);
    replace(ctx, branch, |b| b.branch(target, values));
    true
}

fn fold_foreign(ctx: &mut Context, branch: OpPtr, remarks: &mut Remarks) -> bool {
    let this = Operation::get_op_dyn(branch, ctx);
    let Some(folder) = op_cast::<dyn BranchOpFoldInterface>(&*this) else { return false };
    let constants: Vec<_> =
        branch.operands(ctx).into_iter().map(|it| constant_of(ctx, it)).collect();
    let narrows = folder.check_fold(ctx, &constants).len() < branch.deref(ctx).get_num_successors();
    narrows && remarks.may_fire(ctx, branch, CONSTANT) && {
        let mut rewriter = IRRewriter::<DummyListener>::default();
        let b = Builder::before(ctx, &mut rewriter, branch);
        folder.fold_in_place(b.ctx, &constants, b.rewriter) == pliron::irbuild::IRStatus::Changed
    }
}

/// Whether a few selects can tell what two edges to one block pass.
pub(super) fn can_select(ctx: &Context, these: &[Value], those: &[Value]) -> bool {
    const SELECTS: usize = 4;
    let differing = || these.iter().zip(those).filter(|(a, b)| a != b);
    let is_plain = |value: &Value| {
        let scalar = value.get_type(ctx).shape(ctx).0;
        matches!(scalar, TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_))
    };
    differing().count() <= SELECTS && differing().all(|(value, _)| is_plain(value))
}

/// A branch whose edges all lead to one block  =>  a jump, with selects for what they pass.
pub(super) fn fold_one_target(ctx: &mut Context, branch: OpPtr, remarks: &mut Remarks) -> bool {
    let opcode = branch.opcode(ctx);
    let has_one_target = |op: &Operation| op.successors().all(|it| it == op.get_successor(0));
    if !matches!(opcode, Opcode::CondBr | Opcode::Switch) || !has_one_target(&branch.deref(ctx)) {
        return false;
    }
    let ways = ways(ctx, branch);
    let ((target, first), (_, last)) = (&ways[0], &ways[ways.len() - 1]);
    let can = match opcode {
        Opcode::CondBr => can_select(ctx, first, last),
        _ => ways.iter().all(|(_, values)| values == first),
    };
    can && remarks.may_fire(ctx, branch, ONE_TARGET) && {
        let condition = branch.operand(ctx, 0);
        replace(ctx, branch, |b| {
            let choose = |(&x, &y)| if x == y { x } else { b.select(condition, x, y) };
            let values = first.iter().zip(last).map(choose).collect();
            b.branch(*target, values)
        });
        true
    }
}

/// `br !c, a, b`  =>  `br c, b, a`.
pub(super) fn fold_negation(ctx: &mut Context, branch: OpPtr, remarks: &mut Remarks) -> bool {
    let condition = (branch.opcode(ctx) == Opcode::CondBr).then(|| branch.operand(ctx, 0));
    let negation = condition.and_then(|it| it.defined_by(ctx, Opcode::Xor));
    let Some(negation) = negation.filter(|xor| xor.operand(ctx, 1).as_uint(ctx) == Some(1)) else {
        return false;
    };
    // Weights would have to change places too.
    branch.metadata(ctx, "prof").is_none() && remarks.may_fire(ctx, branch, NEGATED) && {
        Operation::replace_operand(branch, ctx, 0, negation.operand(ctx, 0));
        for (edge, way) in ways(ctx, branch).into_iter().rev().enumerate() {
            redirect(ctx, branch, edge, way);
        }
        erase_if_dead(ctx, negation);
        true
    }
}
