//! Ladders: chains of steps, such as those of a sum over a wave.

use pliron::linked_list::ContainsLinkedList;
use rustc_hash::FxHashMap;
use wavefold_dialects::prelude::*;

use super::{
    origins::origin,
    step::{Finder, Join, Step},
};

/// Steps that join alike, and that the same lanes take. Nothing else uses what passes between them.
pub(super) struct Ladder {
    pub steps: Vec<Step>,
    /// The block in which it ends.
    pub block: BlockPtr,
}

impl Ladder {
    pub fn join(&self) -> &Join {
        &self.steps[0].join
    }

    /// The fast-math flags of all steps.
    pub fn flags(&self) -> Flags {
        self.steps.iter().fold(Flags::FAST, |flags, step| flags & step.flags)
    }

    pub fn input(&self) -> Value {
        self.steps[0].own
    }

    pub fn output(&self) -> Value {
        self.steps[self.steps.len() - 1].result
    }

    pub fn permutes(&self) -> impl Iterator<Item = OpPtr> {
        self.steps.iter().flat_map(|step| step.permutes.iter().copied())
    }

    /// The last op of its block before which a replacement can stand.
    pub fn end(&self, ctx: &Context) -> OpPtr {
        match self.output().defining_op() {
            Some(last) if last.block(ctx) == self.block => last,
            Some(_) => self.block.terminator(ctx),
            None => self.block.deref(ctx).get_head().expect("a block has a terminator"),
        }
    }
}

/// The ladders of two steps or more among `ops`, which come after those that they use.
pub(super) fn find_ladders(finder: &Finder, ops: &[OpPtr]) -> Vec<Ladder> {
    let ctx = finder.ctx;
    let mut ladders: Vec<Ladder> = Vec::new();
    let mut by_output = FxHashMap::default();
    for step in ops.iter().filter_map(|op| finder.step(*op)) {
        let before = by_output.get(&origin(ctx, step.own, 0)).copied().filter(|index: &usize| {
            let ladder = &ladders[*index];
            ladder.block == step.from
                && finder.follows(&step, &ladder.steps[ladder.steps.len() - 1])
        });
        // A step that was sunk to its user may end a ladder. Its input may come too late to start one.
        let is_sunk = step.result.defining_op().is_some_and(|op| op.block(ctx) != step.from);
        let index = match before {
            Some(index) => index,
            None if is_sunk => continue,
            None => {
                ladders.push(Ladder { steps: Vec::new(), block: step.from });
                ladders.len() - 1
            }
        };
        by_output.insert(origin(ctx, step.result, 0), index);
        ladders[index].block = step.to;
        ladders[index].steps.push(step);
    }
    ladders.retain(|ladder| ladder.steps.len() >= 2);
    ladders
}
