//! The launches that one kernel is checked with, and what each must give.

use pliron::context::Context;
use wavefold_dialects::Module;
use wavefold_sim::{Counters, Difference, Error, Floats, Launch, Outcome};

use crate::run::LaunchFlags;

/// How many times the input's instructions its lowered form may run. A loop over the lanes of a
/// wave in place of each atomic stays well below this.
const MOST_GROWTH: u64 = 2000;
/// How many times the first launch's instructions a further filling may take, since its huge
/// numbers may be the bounds of loops.
const MOST_FILLING_GROWTH: u64 = 4;

pub(super) struct Trial {
    /// The first is the given launch, or the made-up one whose counters are reported.
    runs: Vec<Run>,
    made_up: bool,
    floats: Floats,
    latest: Counters,
}

struct Run {
    launch: Launch<'static>,
    /// What the buffers hold, in all but the first.
    filling: Option<&'static str>,
    expected: Outcome,
}

/// How a later form of the kernel went wrong.
pub(super) struct Failure {
    pub cause: Cause,
    /// Words to end the message with, which name a further filling.
    pub inputs: Box<str>,
}

pub(super) enum Cause {
    Differs(Difference),
    Fails(Error),
}

impl Trial {
    pub fn new(
        ctx: &Context,
        module: &Module,
        launch: Launch<'static>,
        flags: &LaunchFlags,
        floats: Floats,
    ) -> Result<Self, Error> {
        let run = |launch: Launch<'static>, filling| {
            let expected = launch.run(ctx, module)?;
            let launch =
                launch.step_limit(expected.counters().instructions.saturating_mul(MOST_GROWTH));
            let launch = flags.seed.into_iter().fold(launch, Launch::seed);
            Ok::<_, Error>(Run { launch, filling, expected })
        };
        let launch = launch.allow_undefined_results().make_up_inputs(ctx, module)?;
        let first = run(launch.clone(), None)?;
        let (made_up, latest) = (flags.arguments.is_empty(), first.expected.counters());
        let fillings = if made_up { launch.further_fillings(&first.expected) } else { Vec::new() };
        let further = fillings.into_iter().filter_map(|(filling, launch)| {
            // The first launch has shown how workgroups get along, and one takes half the time.
            let launch = launch.groups(flags.groups.unwrap_or([1; 3]));
            let limit = latest.instructions.saturating_mul(MOST_FILLING_GROWTH);
            run(launch.step_limit(limit), Some(filling))
                .ok()
                .filter(|run| run.expected.has_defined_results())
        });
        Ok(Self { runs: [first].into_iter().chain(further).collect(), made_up, floats, latest })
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
        if seeded {
            self.repeat(ctx, module).map_err(|Failure { cause, inputs }| match cause {
                Cause::Fails(error) => format!("under this seed: {error}{inputs}"),
                Cause::Differs(difference) => {
                    format!(
                        "its results depend on the order of lanes and waves: {difference}{inputs}"
                    )
                }
            })?;
        }
        Ok(self)
    }

    /// Runs every launch on another form of the kernel.
    pub fn repeat(&mut self, ctx: &Context, module: &Module) -> Result<(), Failure> {
        for Run { launch, filling, expected } in &mut self.runs {
            let failure = |cause| Failure {
                cause,
                inputs: filling
                    .map(|filling| format!(", with buffers of {filling}").into())
                    .unwrap_or_default(),
            };
            let outcome = launch.run(ctx, module).map_err(|error| failure(Cause::Fails(error)))?;
            if let Some(difference) = expected.difference(&outcome, self.floats) {
                return Err(failure(Cause::Differs(difference)));
            }
            expected.learn_floats(&outcome);
            if filling.is_none() {
                self.latest = outcome.counters();
            }
        }
        Ok(())
    }

    /// The inputs, and the work of the first and the latest form.
    pub fn summary(&self) -> String {
        let (first, latest) = (self.runs[0].expected.counters(), self.latest);
        format!(
            "{} inputs; atomic_lane_ops {} -> {}, instructions {} -> {}",
            if self.made_up { "made-up" } else { "given" },
            first.atomic_lane_ops,
            latest.atomic_lane_ops,
            first.instructions,
            latest.instructions
        )
    }
}
