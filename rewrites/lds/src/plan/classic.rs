//! LLVM's four strategies: a block at one address, and a frame for each kernel around it.

use std::cmp::Reverse;

use super::planner::Planner;
use super::problem::{Address, Frame, Kind, Plan, PlanError, Slot};
use crate::layout::{Extent, pack};
use crate::options::Strategy;

/// Refuses what the `kernel` strategy cannot do.
pub(super) fn check(planner: &Planner) -> Result<(), PlanError> {
    if planner.options.strategy == Strategy::Kernel {
        for variable in planner.variables(Kind::Static) {
            if let [first, second, ..] = planner.sharers[variable][..] {
                let kernels = [first, second];
                return Err(PlanError::Ambiguous { variable, kernels });
            }
        }
    }
    Ok(())
}

/// Places the static variables. Those that `avoids_table` join the block if they would need one.
pub(super) fn place(
    planner: &Planner,
    strategy: Strategy,
    avoids_table: impl Fn(usize) -> bool,
) -> Plan {
    let Planner { problem, sharers, .. } = planner;
    let most_shared = most_shared(planner).filter(|_| strategy == Strategy::Hybrid);
    let joins_block = |&variable: &usize| match sharers[variable].len() {
        0 => false,
        _ if strategy == Strategy::Module => true,
        1 => false,
        _ => avoids_table(variable) || most_shared == Some(&sharers[variable]),
    };
    let members: Vec<usize> = planner.variables(Kind::Static).filter(joins_block).collect();
    let mut has_block = vec![false; problem.kernels.len()];
    for &kernel in members.iter().flat_map(|&variable| &sharers[variable]) {
        has_block[kernel] = true;
    }
    let block = lay_out_block(planner, &members, &has_block);

    let frames: Vec<_> = (problem.kernels.iter().enumerate())
        .map(|(index, kernel)| {
            let placed = if has_block[index] { &block[..] } else { &[] };
            let has_block = has_block[index] && planner.options.strategy != Strategy::Fixed;
            Frame { has_block, ..planner.frame_around(index, placed, kernel.limit) }
        })
        .collect();

    let mut addresses = vec![Address::Unshared; problem.variables.len()];
    for variable in planner.variables(Kind::Static) {
        addresses[variable] = match sharers[variable].len() {
            0 => Address::Unshared,
            1 if strategy != Strategy::Table || avoids_table(variable) => {
                planner.cheapest_address(&frames, variable)
            }
            _ => Address::Table,
        };
    }
    for Slot { variable, offset } in block {
        addresses[variable] = match problem.variables[variable].pinned {
            true => Address::Fixed(offset),
            false => Address::Module(offset),
        };
    }
    Plan { frames, addresses }
}

/// The kernels of the variable that `hybrid` builds its block on. Ties break as in LLVM.
fn most_shared<'a>(planner: &'a Planner) -> Option<&'a Vec<usize>> {
    let root = planner.variables(Kind::Static).max_by_key(|&index| {
        let variable = &planner.problem.variables[index];
        let kernels = planner.sharers[index].len();
        (kernels, Reverse(variable.extent.size), &variable.name)
    })?;
    Some(&planner.sharers[root])
}

fn lay_out_block(planner: &Planner, members: &[usize], has_block: &[bool]) -> Vec<Slot> {
    let floor = (planner.problem.kernels.iter().zip(has_block))
        .filter_map(|(kernel, &has_block)| has_block.then_some(kernel.reserved))
        .max();
    let extents: Vec<Extent> =
        (members.iter()).map(|&variable| planner.extent(variable, planner.raise_shared)).collect();
    let reserved = 0..floor.unwrap_or(0);
    (members.iter().zip(pack(&extents, &[reserved]).offsets))
        .map(|(&variable, offset)| Slot { variable, offset })
        .collect()
}
