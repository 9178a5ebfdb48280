//! Numbers for named barriers.

use std::cmp::Reverse;

use super::problem::{Address, Kind, Plan, PlanError, Problem};

/// A workgroup's named barriers are numbered from 1 to this.
pub(crate) const NAMED_BARRIERS: u64 = 16;
/// The size of a named barrier's type, and the distance between the addresses of two.
pub(crate) const BARRIER_BYTES: u64 = 16;

/// Gives each barrier the lowest number that is free in every kernel that reaches it.
///
/// An array of barriers takes consecutive numbers.
pub(super) fn number(problem: &Problem, plan: &mut Plan) -> Result<(), PlanError> {
    let mut users = vec![Vec::new(); problem.variables.len()];
    for kernel in 0..problem.kernels.len() {
        for used in problem.uses(kernel, Kind::Barrier) {
            users[used.variable].push(kernel);
        }
    }
    let mut order: Vec<usize> = (0..users.len()).filter(|&it| !users[it].is_empty()).collect();
    order.sort_by_key(|&variable| Reverse(users[variable].len()));

    let mut taken: Vec<u32> = problem.kernels.iter().map(|it| it.taken_barriers).collect();
    for variable in order {
        let users = &users[variable];
        let count = problem.variables[variable].extent.size / BARRIER_BYTES;
        let numbers_from = |first: u64| ((1u32 << count) - 1) << first;
        let busy = users.iter().fold(0, |busy, &kernel| busy | taken[kernel]);
        let mut firsts = 1..=(NAMED_BARRIERS + 1).saturating_sub(count);
        let Some(first) = firsts.find(|&first| busy & numbers_from(first) == 0) else {
            let fullest = users.iter().max_by_key(|&&it| taken[it].count_ones());
            let kernel = fullest.copied().unwrap_or_default();
            return Err(PlanError::OutOfBarriers { variable, kernel });
        };
        users.iter().for_each(|&it| taken[it] |= numbers_from(first));
        plan.addresses[variable] = Address::Fixed(first);
    }
    Ok(())
}
