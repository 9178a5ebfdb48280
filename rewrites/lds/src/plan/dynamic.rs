//! Dynamic LDS, which starts where a kernel's static variables end.

use super::planner::Planner;
use super::problem::{Address, Kind, Plan};

/// Addresses the dynamic variables of a plan whose static ones are placed.
///
/// Kernels that share dynamic LDS start it at one address if they must, or if `budgets` allow.
/// Without `budgets`, helpers use a table wherever they may, as in LLVM.
pub(super) fn place(planner: &Planner, plan: &mut Plan, budgets: Option<&[u64]>) {
    for group in planner.groups(Kind::Dynamic) {
        let kernels = || group.kernels.iter().copied();
        let end = kernels().map(|it| plan.frames[it].size()).max();
        let align = kernels().filter_map(|it| planner.dynamic_align(it)).max();
        let start = end.unwrap_or(0).next_multiple_of(align.unwrap_or(1));
        let is_free = budgets.is_some_and(|budgets| kernels().all(|it| start <= budgets[it]));
        if is_free || group.variables.iter().any(|&it| planner.is_pinned(it)) {
            kernels().for_each(|kernel| plan.frames[kernel].dynamic = Some(start));
        }
    }
    for variable in planner.variables(Kind::Dynamic) {
        let mut starts = (planner.sharers[variable].iter()).map(|&it| plan.frames[it].size());
        let wants_fixed = budgets.is_some() || planner.is_pinned(variable);
        plan.addresses[variable] = match starts.next() {
            None => Address::Unshared,
            Some(start) if wants_fixed && starts.all(|it| it == start) => Address::Fixed(start),
            Some(_) => Address::Table,
        };
    }
}
