//! What a search has found, and the plans that it has yet to try.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use wavefold_dialects::OpPtr;

use super::plan::Plan;
use crate::outcome::Outcome;
use crate::writes::Rounding;

const MOST_PLANS: usize = 100;
const MOST_LAUNCHES: usize = 6;

/// What a launch wrote, from the least telling up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Results {
    None,
    Undefined,
    PartlyDefined,
    Defined,
}

impl Results {
    pub fn of(outcome: &Outcome) -> Self {
        match (outcome.has_defined_results(), outcome.written_are_defined().all(|defined| defined))
        {
            (false, true) => Self::None,
            (false, false) => Self::Undefined,
            (true, false) => Self::PartlyDefined,
            (true, true) => Self::Defined,
        }
    }
}

/// A plan that runs without a fault.
pub(super) struct Found {
    pub plan: Plan,
    pub sums: Rounding,
    pub results: Results,
    pub targets: FxHashSet<OpPtr>,
    pub atomic_lane_ops: u64,
}

#[derive(Default)]
pub(super) struct Progress {
    /// What the latest runs suggest, and the plans to fall back on.
    pub soon: VecDeque<Plan>,
    pub later: VecDeque<Plan>,
    /// The last plan that ran out of steps.
    pub too_long: Option<Plan>,
    /// The targets that no plan with results has reached.
    pub missing: FxHashSet<OpPtr>,
    reached: FxHashSet<OpPtr>,
    tried: FxHashSet<Plan>,
    turns: usize,
    found: Vec<Found>,
}

impl Progress {
    pub fn new(missing: FxHashSet<OpPtr>, later: Vec<Plan>) -> Self {
        Self { missing, later: later.into(), ..Self::default() }
    }

    fn best(&self) -> Option<Results> {
        self.found.iter().map(|found| found.results).max()
    }

    pub fn is_telling(&self) -> bool {
        self.best() >= Some(Results::PartlyDefined)
    }

    pub fn is_done(&self) -> bool {
        self.best() == Some(Results::Defined) && self.missing.is_empty()
    }

    /// Until some plan has results, every third turn is a fallback's, lest steering starve them.
    pub fn next(&mut self) -> Option<Plan> {
        self.turns += 1;
        while self.turns < MOST_PLANS && !self.is_done() {
            let falls_back = !self.is_telling() && self.turns.is_multiple_of(3);
            let (first, second) = match falls_back {
                true => (&mut self.later, &mut self.soon),
                false => (&mut self.soon, &mut self.later),
            };
            let plan = first.pop_front().or_else(|| second.pop_front())?;
            if self.tried.insert(plan.clone()) {
                return Some(plan);
            }
        }
        None
    }

    /// Tells whether any of the ops that a plan ran is new.
    pub fn reach(&mut self, plan: &Plan, ops: &[OpPtr]) -> bool {
        let known = self.reached.len();
        self.reached.extend(ops);
        self.tried.insert(plan.clone());
        self.reached.len() > known
    }

    /// Tells whether its results are the best so far.
    pub fn add(&mut self, found: Found) -> bool {
        if found.results >= Results::PartlyDefined {
            self.missing.retain(|op| !found.targets.contains(op));
        }
        let is_best = Some(found.results) > self.best();
        self.found.push(found);
        is_best
    }

    /// The most telling plan first, and the earliest among equals.
    pub fn fewest_that_cover(self) -> Vec<Found> {
        let mut found = self.found;
        let mut chosen: Vec<Found> = Vec::new();
        while chosen.len() < MOST_LAUNCHES {
            let gain = |next: &Found| {
                let is_new = |op: &&OpPtr| !chosen.iter().any(|found| found.targets.contains(op));
                (
                    next.results.min(Results::PartlyDefined),
                    next.targets.iter().filter(is_new).count(),
                    next.results,
                )
            };
            let best = (0..found.len()).min_by_key(|&index| Reverse(gain(&found[index])));
            let adds =
                |&index: &usize| matches!(gain(&found[index]), (Results::PartlyDefined, 1.., _));
            let Some(index) = best.filter(|index| chosen.is_empty() || adds(index)) else { break };
            chosen.push(found.remove(index));
        }
        chosen
    }
}
