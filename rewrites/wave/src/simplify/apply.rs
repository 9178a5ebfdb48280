//! Carries out a plan.

use pliron::{
    irbuild::{listener::DummyListener, rewriter::IRRewriter},
    linked_list::{ContainsLinkedList, LinkedList},
    operation::Operation,
};
use rustc_hash::FxHashMap;
use wavefold_dialects::{incoming, prelude::*};
use wavefold_rewrite::{Builder, erase_if_dead};
use wavefold_target::Target;

use super::{
    descent,
    ladder::Ladder,
    plan::{Plan, Single, Tested},
};
use crate::moves::read_lane_or_zero;

/// Builds everything from the old values, and only then puts the new ones in their place. So the
/// plan stays true to the end.
pub(super) fn apply(ctx: &mut Context, function: Function, target: Target, plan: &Plan) {
    for call in plan.tolerant_calls.iter().filter_map(|op| Call::of(ctx, *op)) {
        tolerate_poison(ctx, call);
    }
    let entry = function.entry(ctx).expect("the function has a body");
    let groups = groups(ctx, function, &plan.tested);
    let rewriter = &mut IRRewriter::<DummyListener>::default();
    let mut replacements = Vec::new();

    for (ladder, raised) in &plan.raised {
        let end = ladder.end(ctx);
        let b = &mut Builder::before(ctx, rewriter, end);
        replacements.push((ladder.output(), raised.build(b, ladder.input())));
    }
    let mut tests = FxHashMap::default();
    for &Tested { numbering, .. } in &plan.tested {
        tests.entry(numbering).or_insert_with(|| {
            let sum = numbering.value.defining_op().filter(|op| op.opcode(ctx) != Opcode::Id);
            let next = sum.map_or(entry.ops(ctx).first().copied(), |sum| sum.deref(ctx).get_next());
            descent::test(
                &mut Builder::before(ctx, rewriter, next.expect("a terminator follows")),
                numbering,
            )
        });
    }
    for (end, group) in groups.into_iter().rev() {
        let members: Vec<_> =
            group.iter().map(|tested| (&tested.ladder, &tested.shortcut)).collect();
        let b = &mut Builder::before(ctx, rewriter, end);
        let results = group[0].descent.build(b, tests[&group[0].numbering], &members);
        replacements.extend(group.iter().map(|tested| tested.ladder.output()).zip(results));
    }
    // Last, since a ladder that ends in a phi is built before a permute that may read it.
    for (permute, single) in &plan.singles {
        let Ok(single) = single else { continue };
        let b = &mut Builder::before(ctx, rewriter, permute.op);
        let value = permute.value(b.ctx);
        let moved = match single {
            Single::Route(route) => route.build(b, value),
            Single::OneLane { address, is_active } => {
                let address = address.build(b);
                let number = b.binary_const(Opcode::LShr, address, 2);
                let lane = b.binary_const(Opcode::And, number, (target.wave_size() - 1).into());
                read_lane_or_zero(b, value, lane, (!is_active).then(|| target.wave_size()))
            }
        };
        replacements.push((permute.op.result(b.ctx), moved));
    }

    // A permute that moves nothing is replaced by its operand, which may be replaced in turn.
    let mut heirs = FxHashMap::default();
    for &(old, new) in &replacements {
        let new =
            std::iter::successors(Some(new), |new| heirs.get(new).copied()).last().unwrap_or(new);
        old.replace_uses(ctx, new);
        heirs.insert(old, new);
    }
    replacements
        .iter()
        .filter_map(|(old, _)| old.defining_op())
        .for_each(|op| erase_if_dead(ctx, op));
    let steps = plan.tested.iter().flat_map(|tested| tested.ladder.steps.iter().rev());
    steps.filter(|step| step.taken_if.is_some()).for_each(|step| starve_phi(ctx, step.result));
}

/// Ladders of one shape that can run side by side, with the op before which they do, in the order
/// of those ops. Their permutes then share a wait, as they did before.
fn groups<'a>(
    ctx: &Context,
    function: Function,
    tested: &'a [Tested],
) -> Vec<(OpPtr, Vec<&'a Tested>)> {
    let places: FxHashMap<_, _> = function.ops(ctx).into_iter().zip(0..).collect();
    let mut tested: Vec<_> = tested.iter().collect();
    tested.sort_by_key(|tested| places[&tested.ladder.end(ctx)]);
    let is_ready = |ladder: &Ladder, end: OpPtr| {
        // A phi may be what another ladder ends with.
        let phi_block = ladder.input().defining_block();
        let start = phi_block.and_then(|block| block.deref(ctx).get_head());
        let input =
            ladder.input().defining_op().or(start).filter(|op| op.block(ctx) == ladder.block);
        ladder.block == end.block(ctx) && input.is_none_or(|input| places[&input] < places[&end])
    };
    let shape =
        |tested: &Tested| (tested.descent, tested.numbering, tested.shortcut.starts_with_permute);
    let mut groups: Vec<(OpPtr, Vec<&Tested>)> = Vec::new();
    for next in tested {
        match groups.last_mut() {
            Some((end, group))
                if shape(group[0]) == shape(next) && is_ready(&next.ladder, *end) =>
            {
                group.push(next)
            }
            _ => groups.push((next.ladder.end(ctx), vec![next])),
        }
    }
    groups
}

fn tolerate_poison(ctx: &Context, call: Call) {
    let mut signature = call.signature(ctx);
    let params = signature.params.iter_mut().map(|param| &mut param.words);
    let strict = params.chain([&mut signature.result]).filter(|words| words.contains("noundef"));
    if strict.map(|words| *words = words.replace("noundef", "").trim().into()).count() > 0 {
        call.set_signature(ctx, signature);
    }
}

/// Gives an unused phi poison for its inputs, and erases what only it used.
fn starve_phi(ctx: &mut Context, phi: Value) {
    let Some(block) = phi.defining_block().filter(|_| !phi.has_users(ctx)) else { return };
    let (ty, rewriter) = (phi.get_type(ctx), &mut IRRewriter::<DummyListener>::default());
    for (branch, operands) in incoming(ctx, block) {
        let index = operands.start + phi.find_index(ctx);
        let (input, poison) =
            (branch.operand(ctx, index), Builder::before(ctx, rewriter, branch).poison(ty));
        Operation::replace_operand(branch, ctx, index, poison);
        input.defining_op().into_iter().for_each(|op| erase_if_dead(ctx, op));
    }
}
