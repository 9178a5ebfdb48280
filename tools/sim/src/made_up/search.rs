//! Looking for launches that run without a fault, leave results, and reach what passes rewrite.

use wavefold_dialects::prelude::*;
use wavefold_dialects::{Cfg, Form, Module, gpu};
use wavefold_target::Target;

use super::filling::Filling;
use super::plan::Plan;
use super::progress::{Found, Progress, Results};
use super::steering::Steering;
use crate::fault::{Error, FaultKind};
use crate::launch::Launch;
use crate::machine::Races;
use crate::outcome::Outcome;
use crate::parameters::Parameter;
use crate::prepare::{most_work_items, required_group_size};
use crate::results::Run;
use crate::shape::Scalar;
use crate::translate;

/// The instructions of a workgroup, and those in the search unless no plan gets by on them.
const STEP_LIMIT: u64 = 1_000_000;
const SEARCH_STEP_LIMIT: u64 = 50_000;
/// The search ends after this many instructions, those that were translated for each run included.
const BUDGET: u64 = 1_200_000;
/// The steered plans that are tried before other sizes are.
const LIKELY_PROPOSALS: usize = 12;
/// The most times that one plan is mended and run again.
const MOST_REPAIRS: usize = 24;
/// Tried in turn for every integer. The first leaves some of the work-items outside a bound.
const INTEGERS: [i64; 3] = [150, 8, 1];
/// For integers that bound a grid-stride loop: several rounds, the last of them partial.
const MANY_ROUNDS: i64 = 1100;
/// The integers that are also tried at that alone.
const MOST_BOUNDS: usize = 4;
/// Tried in turn. The first ends in a partial wave of either size.
const GROUP_SIZES: [u32; 6] = [100, 256, 64, 128, 1024, 32];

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

fn has_loop(ctx: &Context, function: Function) -> bool {
    let Cfg { successors, dominators, .. } = Cfg::new(ctx, function);
    (0..).zip(&successors).any(|(from, all)| all.iter().any(|to| dominators.dominates(*to, from)))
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
        let (first, run) = self.mend(first, SEARCH_STEP_LIMIT)?;
        let mut first_fault = run.fault.as_ref().map(|(fault, _)| fault.clone());
        if let Some(fault) = first_fault.take_if(|it| matches!(it.kind, FaultKind::Unsupported(_)))
        {
            return Err(fault.into());
        }
        let missing = run.ops.iter().copied().filter(|&op| is_target(self.ctx, op)).collect();
        let mut progress = Progress::new(missing, self.plain_variants(&first, &run.ops));
        self.follow(first, &run, &mut progress);
        while let Some(plan) = progress.next().filter(|_| self.spent < BUDGET) {
            if let Ok((plan, run)) = self.mend(plan, SEARCH_STEP_LIMIT) {
                self.follow(plan, &run, &mut progress);
            }
        }
        if let Some(plan) = progress.too_long.take().filter(|_| !progress.is_telling()) {
            match self.mend(plan, STEP_LIMIT)? {
                (_, Run { fault: Some((fault, _)), .. }) => first_fault = Some(fault),
                (plan, run) => _ = progress.add(self.found(plan, &run.outcome)),
            }
        }
        let mut found = progress.fewest_that_cover();
        if let Some(repeating) = found.first().and_then(|first| self.with_more_rounds(first)) {
            found.insert(0, repeating);
        }
        first_fault.filter(|_| found.is_empty()).map_or(Ok(found), |fault| Err(fault.into()))
    }

    /// The plan with larger integers, if it takes those to repeat the atomics. A single round shows
    /// neither whether a loop's rewrite is right nor what it saves.
    fn with_more_rounds(&mut self, found: &Found) -> Option<Found> {
        let atomics = found.targets.iter().filter(|op| op.meaning(self.ctx).atomic).count() as u64;
        let Plan { group_size, groups, .. } = found.plan;
        let sizes = group_size.into_iter().chain(self.given.groups.unwrap_or(groups));
        let once_each = sizes.map(u64::from).fold(atomics, u64::saturating_mul);
        if atomics == 0 || found.atomic_lane_ops > once_each || !has_loop(self.ctx, self.kernel) {
            return None;
        }
        let is_integer =
            |it: &(usize, &Parameter)| matches!(it.1.scalar(), Some(Scalar::Int(16..)));
        let integers = self.parameters.iter().enumerate().filter(is_integer).take(MOST_BOUNDS);
        let alone =
            |(index, _)| found.plan.with(|it| _ = it.scalars.insert((index, 0), MANY_ROUNDS));
        let all = found.plan.with(|plan| plan.integer = MANY_ROUNDS);
        let plans: Vec<_> = std::iter::once(all).chain(integers.map(alone)).collect();
        plans.into_iter().find_map(|plan| {
            let (plan, run) = self.mend(plan, SEARCH_STEP_LIMIT).ok()?;
            let more = self.found(plan, &run.outcome);
            let keeps = more.results >= found.results && more.targets.is_superset(&found.targets);
            (run.fault.is_none() && keeps && more.atomic_lane_ops > once_each).then_some(more)
        })
    }

    /// Takes in a run, and lines up the plans that it suggests.
    fn follow(&self, plan: Plan, run: &Run, progress: &mut Progress) {
        let sizes = self.sizes(&run.ops);
        let mut is_news = progress.reach(&plan, &run.outcome.reached);
        if run.fault.is_none() {
            is_news |= progress.add(self.found(plan.clone(), &run.outcome));
        }
        let with_integer = |integer| plan.with(|plan| plan.integer = integer);
        let mut next = Vec::new();
        match run.fault.as_ref().map(|(fault, _)| &fault.kind) {
            Some(FaultKind::StepLimit(_)) => {
                next.extend(INTEGERS.into_iter().find(|&it| it < plan.integer).map(with_integer));
                progress.too_long = Some(plan.clone());
            }
            // Some bound may have to be a whole number of workgroups.
            Some(FaultKind::DivergentBarrier) => next.push(with_integer(1024)),
            // A small workgroup shows little, so it waits for the other sizes.
            Some(_) if sizes.contains(&plan.group_size) => {
                progress.later.extend(self.shrunk(&plan, run))
            }
            _ => next.extend(self.shrunk(&plan, run)),
        }
        if is_news && !progress.is_done() {
            let wants_stores = !progress.is_telling();
            let is_wanted = |op: OpPtr| {
                progress.missing.contains(&op) || (wants_stores && op.meaning(self.ctx).may_write())
            };
            let steering =
                Steering::new(self.ctx, self.module, self.kernel, &self.parameters, &plan);
            let mut steered = steering.proposals(run, &is_wanted);
            let unlikely = steered.split_off(steered.len().min(LIKELY_PROPOSALS));
            next.extend(steered);
            next.extend(sizes.into_iter().map(|size| plan.with(|plan| plan.group_size = size)));
            next.extend(INTEGERS.map(with_integer));
            next.extend(unlikely);
            next.extend(run.fault.is_none().then(|| plan.with(|plan| plan.groups = [16, 1, 1])));
        }
        next.into_iter().rev().for_each(|plan| progress.soon.push_front(plan));
    }

    fn found(&self, plan: Plan, outcome: &Outcome) -> Found {
        let targets =
            outcome.reached.iter().copied().filter(|&op| is_target(self.ctx, op)).collect();
        let (sums, atomic_lane_ops) = (outcome.summing.all, outcome.counters.atomic_lane_ops);
        Found { plan, sums, results: Results::of(outcome), targets, atomic_lane_ops }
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
