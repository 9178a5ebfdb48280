//! The planner: a pure function from variables and the kernels that reach them to frames.

mod barriers;
mod classic;
mod dynamic;
mod fixed;
mod frame;
mod groups;
mod planner;
mod problem;
mod search;
mod skyline;
#[cfg(test)]
mod tests;

use crate::options::{PackOptions, Strategy};
pub(crate) use barriers::{BARRIER_BYTES, NAMED_BARRIERS};
use planner::Planner;
pub(crate) use problem::{Address, Kernel, Kind, Plan, PlanError, Problem, Use, Variable};

/// Gives every variable an address in every kernel that reaches it.
pub(crate) fn plan(problem: &Problem, options: PackOptions) -> Result<Plan, PlanError> {
    // Forbidding tables must not change a plan that has none.
    if !options.tables
        && let Ok(plan) = plan(problem, PackOptions { tables: true, ..options })
        && !plan.addresses.contains(&Address::Table)
    {
        return Ok(plan);
    }
    problem.check_sums()?;
    let mut planner = Planner::new(problem, options);
    let mut plan = place(&planner)?;
    if planner.raise_shared && problem.check_limits(&plan).is_err() {
        planner.raise_shared = false;
        plan = place(&planner)?;
    }
    problem.check_limits(&plan)?;
    barriers::number(problem, &mut plan)?;
    Ok(plan)
}

fn place(planner: &Planner) -> Result<Plan, PlanError> {
    match planner.options.strategy {
        Strategy::Fixed => Ok(fixed::place(planner)),
        strategy => {
            classic::check(planner)?;
            let mut plan = classic::place(planner, strategy, |it| planner.is_pinned(it));
            dynamic::place(planner, &mut plan, None);
            Ok(plan)
        }
    }
}
