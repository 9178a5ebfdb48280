//! The launches that one kernel is checked with, and what each must give.

use std::collections::BTreeSet;

use pliron::context::Context;
use wavefold_dialects::{Module, OpExt};
use wavefold_sim::{
    Counters, Difference, Error, Fault, FaultKind, Floats, Launch, MadeUp, Outcome, Races,
};

use crate::{files::position_of, run::LaunchFlags};

/// How many times the input's instructions its lowered form may run. A loop over the lanes of a
/// wave in place of each atomic stays well below this.
const MOST_GROWTH: u64 = 2000;
/// How many times the first launch's instructions one with refilled buffers may take, since its
/// huge numbers may be the bounds of loops.
const MOST_FILLING_GROWTH: u64 = 4;

pub(super) struct Trial {
    /// The first is the given launch, or the made-up one whose counters are reported.
    runs: Vec<Run>,
    made_up: bool,
    floats: Floats,
    latest: Counters,
    /// Of the last form that agreed.
    fingerprint: Option<u64>,
    /// What the kernel raced on from the start.
    races: BTreeSet<String>,
    /// The line and column of each op of the input that ran.
    pub reached: BTreeSet<(u32, u32)>,
}

struct Run {
    launch: Launch<'static>,
    description: String,
    expected: Outcome,
}

/// How a later form of the kernel went wrong.
pub(super) struct Failure {
    pub cause: Cause,
    /// Words to end the message with, which name a launch other than the first.
    pub inputs: Box<str>,
}

pub(super) enum Cause {
    Differs(Difference),
    Fails(Error),
    Races(Box<Fault>),
}

/// What a warning says is raced on. Packing renames the variables in LDS, so they count as one.
fn raced_on(warning: &Fault) -> Option<String> {
    match &warning.kind {
        FaultKind::Race { in_lds: true, .. } => Some("LDS".into()),
        FaultKind::Race { variable, .. } => Some(variable.clone()),
        FaultKind::DifferentBarriers => Some("barriers".into()),
        _ => None,
    }
}

impl Trial {
    pub fn new(
        ctx: &Context,
        module: &Module,
        launch: Launch<'static>,
        flags: &LaunchFlags,
        floats: Floats,
    ) -> Result<Self, Error> {
        let mut runs: Vec<Run> = Vec::new();
        for made_up in launch.allow_undefined_results().make_up_launches(ctx, module)? {
            let MadeUp { mut launch, description, is_refilled, .. } = made_up;
            if is_refilled || flags.allow_races {
                launch = launch.races(Races::Ignore);
            }
            let expected = match runs.first().filter(|_| is_refilled) {
                None => launch.run(ctx, module)?,
                Some(first) => {
                    let limit =
                        first.expected.counters().instructions.saturating_mul(MOST_FILLING_GROWTH);
                    let outcome = launch.clone().step_limit(limit).run(ctx, module);
                    let Some(outcome) = outcome.ok().filter(Outcome::has_defined_results) else {
                        continue;
                    };
                    outcome
                }
            };
            let limit = expected.counters().instructions.saturating_mul(MOST_GROWTH);
            let launch = launch.step_limit(limit.max(Launch::DEFAULT_STEP_LIMIT));
            let launch = flags.seed.into_iter().fold(launch, Launch::seed);
            runs.push(Run { launch, description, expected });
        }
        let outcomes = || runs.iter().map(|run| &run.expected);
        Ok(Self {
            made_up: flags.arguments.is_empty(),
            floats,
            latest: runs[0].expected.counters(),
            fingerprint: runs[0].launch.fingerprint(ctx, module).ok(),
            races: outcomes().flat_map(Outcome::warnings).filter_map(raced_on).collect(),
            reached: outcomes().flat_map(|outcome| positions(ctx, outcome)).collect(),
            runs,
        })
    }

    /// The trial, unless it could not tell a right rewrite from a wrong one.
    pub fn if_telling(
        mut self,
        ctx: &Context,
        module: &Module,
        seeded: bool,
    ) -> Result<Self, String> {
        if !self.runs.iter().any(|run| run.expected.has_defined_results()) {
            let lack = if self.runs[0].expected.wrote_results() {
                "all its results are poison or undefined"
            } else {
                "it writes no buffer or variable and returns nothing"
            };
            return Err(format!("{lack}, so there is nothing to compare"));
        }
        while let Some(Err(Failure { cause, inputs })) = seeded.then(|| self.run_all(ctx, module)) {
            match cause {
                // Another schedule may take other paths.
                Cause::Races(warning) => self.races.extend(raced_on(&warning)),
                Cause::Fails(error) => return Err(format!("under this seed: {error}{inputs}")),
                Cause::Differs(difference) => {
                    return Err(format!(
                        "its results depend on the order of lanes and waves: {difference}{inputs}"
                    ));
                }
            }
        }
        Ok(self)
    }

    /// Runs every launch on another form of the kernel, unless it is the same as the last.
    pub fn repeat(&mut self, ctx: &Context, module: &Module) -> Result<(), Failure> {
        let fingerprint = self.runs[0].launch.fingerprint(ctx, module).ok();
        if fingerprint.is_none() || fingerprint != self.fingerprint {
            self.run_all(ctx, module)?;
            self.fingerprint = fingerprint;
        }
        Ok(())
    }

    /// The same for the input, where the expected results came from another file.
    pub fn start_from(&mut self, ctx: &Context, module: &Module) -> Result<(), Failure> {
        self.reached = self.run_all(ctx, module)?;
        Ok(())
    }

    /// Gives the positions of the ops that ran.
    pub fn run_all(
        &mut self,
        ctx: &Context,
        module: &Module,
    ) -> Result<BTreeSet<(u32, u32)>, Failure> {
        let mut reached = BTreeSet::new();
        for (index, Run { launch, description, expected }) in self.runs.iter_mut().enumerate() {
            let inputs = if description.is_empty() {
                "".into()
            } else {
                format!(", with {description}").into()
            };
            let failure = |cause| Failure { cause, inputs };
            let outcome = match launch.run(ctx, module) {
                Ok(outcome) => outcome,
                Err(error) => return Err(failure(Cause::Fails(error))),
            };
            let is_new =
                |warning: &&Fault| raced_on(warning).is_some_and(|it| !self.races.contains(&it));
            let race = outcome
                .warnings()
                .iter()
                .find(is_new)
                .map(|race| Cause::Races(race.clone().into()));
            if let Some(cause) =
                race.or_else(|| expected.difference(&outcome, self.floats).map(Cause::Differs))
            {
                return Err(failure(cause));
            }
            expected.learn_floats(&outcome);
            reached.extend(positions(ctx, &outcome));
            if index == 0 {
                self.latest = outcome.counters();
            }
        }
        Ok(reached)
    }

    /// The inputs, and the work of the first and the latest form.
    pub fn summary(&self) -> String {
        let (first, latest) = (self.runs[0].expected.counters(), self.latest);
        // Made-up inputs may well make a sound kernel race.
        let race = self.races.first().filter(|_| !self.made_up);
        format!(
            "{} inputs; atomic_lane_ops {} -> {}, instructions {} -> {}{}",
            if self.made_up { "made-up" } else { "given" },
            first.atomic_lane_ops,
            latest.atomic_lane_ops,
            first.instructions,
            latest.instructions,
            race.map(|memory| format!("; it has a race on {memory} from the start"))
                .unwrap_or_default()
        )
    }
}

fn positions(ctx: &Context, outcome: &Outcome) -> impl Iterator<Item = (u32, u32)> {
    outcome.reached().iter().filter_map(|op| position_of(&op.location(ctx)))
}
