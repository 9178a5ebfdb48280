//! Which loops end, so that an atomic that waits for their end is issued at all.

use rustc_hash::FxHashMap;
use wavefold_analysis::CycleId;
use wavefold_dialects::{Md, prelude::*};
use wavefold_rewrite::{Match, Miss};

use super::{
    counters::{Counters, End, StepTest},
    loops::Loops,
    recipe::Recipe,
    rounds::Rounds,
};
use crate::Subject;

/// The most tests that run before one nest of loops.
const MOST_TESTS: usize = 3;

/// How a loop ends, with the loops inside it.
#[derive(Default)]
pub(super) struct Ending {
    /// It ends if these hold.
    tests: Vec<StepTest>,
    may_go_on: bool,
    /// Whether anything but a count can end it or a loop inside it.
    pub may_break: bool,
    own_exits: usize,
}

impl Ending {
    pub fn of_loops(ctx: &Context, subject: &Subject, loops: &Loops) -> FxHashMap<CycleId, Self> {
        let Loops { cfg, cycles } = loops;
        let mut endings = FxHashMap::<_, Self>::default();
        for (block, cycle) in loops.blocks() {
            let exits = cfg.successors[block].iter().filter(|to| !cycles.contains(cycle, **to));
            endings.entry(cycle).or_default().own_exits += exits.count();
        }
        for cycle in cycles.iter().rev() {
            let mut here = endings.remove(&cycle).unwrap_or_default();
            here.may_go_on |= !cycles.is_reducible(cycle);
            if !here.may_go_on {
                let rounds = &Rounds::new(ctx, loops, cycle);
                here.add_own(&Counters { ctx, subject, loops, cycle, rounds });
            }
            if let Some(parent) = cycles.parent(cycle) {
                let around = endings.entry(parent).or_default();
                around.may_go_on |= here.may_go_on;
                around.may_break |= here.may_break;
                around.tests.extend(here.tests.iter().take(MOST_TESTS + 1).cloned());
            }
            endings.insert(cycle, here);
        }
        endings
    }

    fn add_own(&mut self, counters: &Counters) {
        let Rounds { conditions, last_edges, .. } = counters.rounds;
        self.may_break |= !(self.own_exits == 1
            && last_edges.is_empty()
            && matches!(conditions[..], [(only, _)] if counters.only_counts(only)));
        // A loop with no way out is a program's way to say "for ever", whatever it has promised.
        if self.own_exits > 0 && must_progress(counters) {
            return;
        }
        let ends = conditions.iter().filter_map(|(it, outcome)| counters.end(*it, *outcome));
        match ends.min_by_key(|end| matches!(end, End::If(_))) {
            Some(End::Sure) => {}
            Some(End::If(test)) => self.tests.push(test),
            None => self.may_go_on = true,
        }
    }

    /// The tests to run before the loop, each with the recipe for its inputs.
    pub fn tests(
        &self,
        ctx: &Context,
        subject: &Subject,
        loops: &Loops,
        cycle: CycleId,
    ) -> Match<Vec<(StepTest, Recipe)>> {
        let with_recipe = |test: &StepTest| {
            let recipe = Recipe::of(ctx, subject, loops, cycle, &test.inputs)?;
            recipe.is_speculatable(ctx).then(|| (test.clone(), recipe))
        };
        let may_end = !self.may_go_on && self.tests.len() <= MOST_TESTS;
        may_end.then(|| self.tests.iter().map(with_recipe).collect()).flatten().ok_or_else(|| {
            Miss::new("the loop is not known to end")
                .with_help("count to a bound from before the loop, or mark the loop `mustprogress`")
        })
    }
}

/// Such a loop must end unless it synchronizes, which relaxed atomics do not.
fn must_progress(&Counters { ctx, subject, loops, cycle, .. }: &Counters) -> bool {
    let operands = |node: &Md| subject.module.metadata.resolve(node).operands().to_vec();
    let promises = |property: &Md| {
        operands(property).first().and_then(Md::as_str) == Some("llvm.loop.mustprogress")
    };
    let is_marked = |latch: &usize| {
        let properties = loops.cfg.blocks[*latch].terminator(ctx).metadata(ctx, "llvm.loop");
        properties.is_some_and(|node| operands(&node).iter().any(promises))
    };
    let edges = loops.cfg.predecessors[loops.cycles.header(cycle)].iter();
    subject.has_attribute("mustprogress")
        || subject.has_attribute("willreturn")
        || edges.filter(|from| loops.cycles.contains(cycle, **from)).all(is_marked)
}
