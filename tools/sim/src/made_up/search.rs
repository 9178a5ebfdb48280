//! Looking for launches that run without a fault, leave results, and reach what passes rewrite.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use wavefold_dialects::prelude::*;
use wavefold_dialects::{Form, Module, gpu};
use wavefold_target::Target;

use super::filling::Filling;
use super::plan::Plan;
use super::steering::Steering;
use crate::fault::{Error, FaultKind};
use crate::launch::Launch;
use crate::machine::Races;
use crate::outcome::Outcome;
use crate::parameters::Parameter;
use crate::prepare::{most_work_items, required_group_size};
use crate::results::Run;
use crate::translate;
use crate::writes::Rounding;

/// The instructions of a workgroup. The search has a tenth of them, unless no plan gets by on that.
const STEP_LIMIT: u64 = 1_000_000;
/// The search ends after this many instructions, those that were translated for each run included.
const BUDGET: u64 = 1_200_000;
const MOST_PLANS: usize = 80;
/// The most times that one plan is mended and run again.
const MOST_REPAIRS: usize = 24;
const MOST_LAUNCHES: usize = 6;
/// Tried in turn for every integer. The first leaves some of the work-items outside a bound.
const INTEGERS: [i64; 3] = [150, 8, 1];
/// Tried in turn. The first ends in a partial wave of either size.
const GROUP_SIZES: [u32; 6] = [100, 256, 64, 128, 1024, 32];

/// What a launch wrote, from the least telling up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Results {
    None,
    Undefined,
    PartlyDefined,
    Defined,
}

impl Results {
    fn of(outcome: &Outcome) -> Self {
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
    results: Results,
    targets: FxHashSet<OpPtr>,
}

pub(super) struct Search<'a, 'b> {
    given: &'b Launch<'a>,
    ctx: &'b Context,
    module: &'b Module,
    kernel: Function,
    target: Target,
    parameters: Vec<Parameter>,
    /// The size of workgroup that was given or that the kernel requires.
    fixed_size: Option<[u32; 3]>,
    spent: u64,
}

/// Whether a pass may rewrite the op: it is an atomic, or works across lanes.
fn is_target(ctx: &Context, op: OpPtr) -> bool {
    let meaning = op.meaning(ctx);
    (meaning.atomic && meaning.may_write()) || (meaning.convergent && meaning.only_computes())
}

impl<'a, 'b> Search<'a, 'b> {
    pub fn new(given: &'b Launch<'a>, ctx: &'b Context, module: &'b Module) -> Result<Self, Error> {
        let (_, kernel) = given.find_kernel(ctx, module)?;
        let target = given
            .target_of(ctx, module, kernel)
            .map_err(|cause| given.refusal(&cause.to_string()))?;
        let parameters = translate::parameters(ctx, module, kernel, &target)
            .map_err(|what| given.refusal(&format!("the simulator does not support {what}")))?;
        let fixed_size = given.group_size.or_else(|| required_group_size(ctx, module, kernel));
        Ok(Self { given, ctx, module, kernel, target, parameters, fixed_size, spent: 0 })
    }

    pub fn launch(&self, plan: &Plan) -> Launch<'a> {
        let mut launch = plan.launch(self.given, &self.parameters);
        launch.step_limit.get_or_insert(STEP_LIMIT);
        launch
    }

    /// The best plan, and then those that reach targets which it misses.
    pub fn run(&mut self) -> Result<Vec<Found>, Error> {
        let first = Plan::new(&self.parameters, self.sizes(&[])[0], INTEGERS[0]);
        let (mut queue, mut tried) = (VecDeque::from([first]), FxHashSet::default());
        let (mut found, mut first_fault, mut too_long) = (Vec::<Found>::new(), None, None);
        let (mut reached, mut missing) = (FxHashSet::default(), None);
        while let Some(plan) =
            queue.pop_front().filter(|_| tried.len() < MOST_PLANS && self.spent < BUDGET)
        {
            if !tried.insert(plan.clone()) {
                continue;
            }
            let (plan, run) = match self.mend(plan, STEP_LIMIT / 10) {
                Err(_) if tried.len() > 1 => continue,
                mended => mended?,
            };
            let missing: &mut FxHashSet<_> = missing.get_or_insert_with(|| {
                queue.extend(self.plain_variants(&plan, &run.ops));
                run.ops.iter().copied().filter(|&op| is_target(self.ctx, op)).collect()
            });
            let (known, best) = (reached.len(), found.iter().map(|found| found.results).max());
            reached.extend(run.outcome.reached.iter().copied());
            let mut is_news = reached.len() > known;
            match &run.fault {
                Some((fault, _))
                    if tried.len() == 1 && matches!(fault.kind, FaultKind::Unsupported(_)) =>
                {
                    return Err(fault.clone().into());
                }
                Some((fault, _)) => {
                    first_fault.get_or_insert_with(|| fault.clone());
                    if matches!(fault.kind, FaultKind::StepLimit(_)) {
                        // Steering would only end the loop before it starts.
                        is_news = false;
                        let smaller = INTEGERS.into_iter().find(|&integer| integer < plan.integer);
                        smaller
                            .into_iter()
                            .for_each(|it| queue.push_front(plan.with(|plan| plan.integer = it)));
                        too_long.get_or_insert_with(|| plan.clone());
                    }
                    if fault.kind == FaultKind::DivergentBarrier {
                        // Some bound may have to be a whole number of workgroups.
                        queue.push_front(plan.with(|plan| plan.integer = 1024));
                    }
                    // A small workgroup shows little, so it is the last resort.
                    let is_shrunk = !self.sizes(&run.ops).contains(&plan.group_size);
                    if let Some(smaller) = self.shrunk(&plan, &run) {
                        if is_shrunk { queue.push_front(smaller) } else { queue.push_back(smaller) }
                    }
                }
                None => {
                    let next = self.found(plan.clone(), &run.outcome);
                    if next.results >= Results::PartlyDefined {
                        missing.retain(|op| !next.targets.contains(op));
                    }
                    is_news |= Some(next.results) > best;
                    found.push(next);
                }
            }
            let best = found.iter().map(|found| found.results).max();
            if best == Some(Results::Defined) && missing.is_empty() {
                break;
            }
            if is_news {
                let wants_stores = best < Some(Results::PartlyDefined);
                let is_wanted = |op: OpPtr| {
                    missing.contains(&op) || (wants_stores && op.meaning(self.ctx).may_write())
                };
                let steering =
                    Steering::new(self.ctx, self.module, self.kernel, &self.parameters, &plan);
                let mut next = steering.proposals(&run, &is_wanted);
                next.extend(
                    self.sizes(&run.ops)
                        .into_iter()
                        .map(|size| plan.with(|it| it.group_size = size)),
                );
                next.into_iter().rev().for_each(|plan| queue.push_front(plan));
            }
        }
        if let Some(plan) =
            too_long.filter(|_| found.iter().all(|it| it.results < Results::PartlyDefined))
        {
            match self.mend(plan, STEP_LIMIT)? {
                (_, Run { fault: Some((fault, _)), .. }) => first_fault = Some(fault),
                (plan, run) => found.push(self.found(plan, &run.outcome)),
            }
        }
        match first_fault.filter(|_| found.is_empty()) {
            Some(fault) => Err(fault.into()),
            None => Ok(fewest_that_cover(found)),
        }
    }

    fn found(&self, plan: Plan, outcome: &Outcome) -> Found {
        let targets =
            outcome.reached.iter().copied().filter(|&op| is_target(self.ctx, op)).collect();
        Found { plan, sums: outcome.summing.all, results: Results::of(outcome), targets }
    }

    /// Runs a plan until its buffers are large enough, and hold what the kernel takes them to.
    fn mend(&mut self, mut plan: Plan, steps: u64) -> Result<(Plan, Run), Error> {
        let mut repairs = 0..MOST_REPAIRS;
        loop {
            let launch = self.launch(&plan).step_limit(self.given.step_limit.unwrap_or(steps));
            let run = launch.races(Races::Ignore).attempt(self.ctx, self.module)?;
            self.spent += run.outcome.counters.instructions + 4 * run.ops.len() as u64;
            let mended = plan.with(|plan| {
                plan.learn(&run.seen);
                // Packing the variables may add some padding.
                let taken = run.static_lds + run.static_lds / 8;
                let free = u64::from(self.target.lds_bytes()).saturating_sub(taken);
                run.miss.iter().for_each(|miss| plan.grow(miss, free as u32));
            });
            if mended == plan || repairs.next().is_none() {
                return Ok((plan, run));
            }
            plan = mended;
        }
    }

    /// The sizes of workgroup to try. A kernel that asks for its id along y gets square ones too.
    fn sizes(&self, ops: &[OpPtr]) -> Vec<[u32; 3]> {
        let most = most_work_items(self.ctx, self.kernel);
        let mut sizes: Vec<_> = GROUP_SIZES.map(|items| [items.min(most), 1, 1]).into();
        if ops.iter().any(|op| op.form(self.ctx) == Form::Id(gpu::Id::WorkItemY)) {
            let squares = [16, 8, 32].into_iter().filter(|side| side * side <= most);
            sizes.splice(2..2, squares.map(|side| [side, side, 1]));
        }
        self.fixed_size.map_or(sizes, |size| vec![size])
    }

    /// The plan with each size of workgroup and each integer, and on zeros.
    fn plain_variants(&self, plan: &Plan, ops: &[OpPtr]) -> Vec<Plan> {
        let mut variants = Vec::new();
        for size in self.sizes(ops).into_iter().take(3) {
            for (integer, filling) in
                INTEGERS.into_iter().flat_map(|it| [(it, Filling::Small), (it, Filling::Zeros)])
            {
                variants.push(
                    plan.with(|it| {
                        (it.group_size, it.integer, it.filling) = (size, integer, filling)
                    }),
                );
            }
        }
        variants
    }

    /// The plan without the workgroups or the work-items from the one that was out of bounds on.
    fn shrunk(&self, plan: &Plan, run: &Run) -> Option<Plan> {
        let (fault, _) = run.fault.as_ref().filter(|_| run.miss.is_some())?;
        let item = fault.wave * self.target.wave_size() + fault.lane;
        let size = match plan.group_size {
            _ if fault.workgroup != [0; 3] => return Some(plan.with(|plan| plan.groups = [1; 3])),
            _ if item == 0 || self.fixed_size.is_some() => return None,
            [x, ..] if item < x => [item, 1, 1],
            [x, ..] => [x, item / x, 1],
        };
        Some(plan.with(|plan| plan.group_size = size))
    }
}

/// The most telling plan first, and the earliest among equals.
fn fewest_that_cover(mut found: Vec<Found>) -> Vec<Found> {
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
        let adds = |&index: &usize| matches!(gain(&found[index]), (Results::PartlyDefined, 1.., _));
        let Some(index) = best.filter(|index| chosen.is_empty() || adds(index)) else { break };
        chosen.push(found.remove(index));
    }
    chosen
}
