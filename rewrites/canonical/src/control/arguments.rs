//! Block arguments that say nothing new.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use wavefold_dialects::{Cfg, incoming, prelude::*};
use wavefold_rewrite::Remarks;

const TRIVIAL: &str = "trivial-argument";
const REPEATED: &str = "repeated-argument";

pub(super) fn simplify_all(ctx: &mut Context, cfg: &Cfg, remarks: &mut Remarks) -> bool {
    let order = &cfg.dominators.reverse_postorder()[1..];
    let mut changed = false;
    // An outer loop's argument is seen to be trivial only after an inner loop's.
    for &block in order.iter().chain(order.iter().rev()) {
        changed |= simplify(ctx, cfg, block, remarks);
    }
    changed
}

/// An argument that gets one value on every edge  =>  that value; and two that get the same  =>  one.
///
/// The block must be reachable, or the value might be made of the argument.
pub(super) fn simplify(ctx: &mut Context, cfg: &Cfg, number: usize, remarks: &mut Remarks) -> bool {
    let block = cfg.blocks[number];
    let arguments = block.arguments(ctx);
    if arguments.is_empty() {
        return false;
    }
    let edges = incoming(ctx, block);
    if edges.iter().any(|(_, operands)| operands.len() != arguments.len()) {
        return false;
    }
    let (mut seen, mut replaced) = (FxHashMap::default(), Vec::new());
    for (index, argument) in arguments.into_iter().enumerate() {
        let inputs = edges.iter().map(|(branch, passed)| branch.operand(ctx, passed.start + index));
        // `None` is the argument itself, so that two which only keep their values are alike.
        let inputs: Vec<_> = inputs.map(|input| (input != argument).then_some(input)).collect();
        let (value, name) = match only_input(ctx, cfg, number, &inputs) {
            Some(value) => (value, TRIVIAL),
            None => match seen.entry((inputs, block.phi(ctx, index).flags)) {
                Entry::Occupied(twin) => (*twin.get(), REPEATED),
                Entry::Vacant(place) => {
                    place.insert(argument);
                    continue;
                }
            },
        };
        if remarks.may_fire(ctx, edges[0].0, name) {
            argument.replace_uses(ctx, value);
            replaced.push(index);
        }
    }
    replaced.iter().rev().for_each(|index| block.remove_argument(ctx, *index));
    !replaced.is_empty()
}

/// Poison may be taken for the value, if that is there on every way to the block.
fn only_input(ctx: &Context, cfg: &Cfg, block: usize, inputs: &[Option<Value>]) -> Option<Value> {
    let all = || inputs.iter().flatten().copied();
    let is_poison = |value: &Value| value.defined_by(ctx, Opcode::Poison).is_some();
    let first = all().next()?;
    if all().all(|input| input == first) {
        return Some(first);
    }
    let value = all().find(|input| !is_poison(input))?;
    let home = cfg.number(value.get_parent_block(ctx)?)?;
    let is_there = home != block && cfg.dominators.dominates(home, block);
    (is_there && all().all(|input| input == value || is_poison(&input))).then_some(value)
}
