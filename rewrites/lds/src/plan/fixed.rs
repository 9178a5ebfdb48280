//! The default strategy: one address for each shared variable, within each kernel's budget.

use super::planner::Planner;
use super::problem::{Address, Frame, Kernel, Kind, Plan, Slot};
use super::skyline::{Draft, Skyline};
use super::{classic, dynamic, search};
use crate::options::{Budget, Strategy};

pub(super) fn place(planner: &Planner) -> Plan {
    let problem = planner.problem;
    let hybrid = classic::place(planner, Strategy::Hybrid, |_| false);
    let budgets: Vec<u64> = (0..problem.kernels.len())
        .map(|kernel| budget(planner, kernel, hybrid.frames[kernel].size()))
        .collect();

    let mut frames = hybrid.frames.clone();
    for group in planner.groups(Kind::Static) {
        let tabled = |frames: &[Frame]| {
            let variables = group.variables.iter().copied();
            let is_tabled = |&it: &usize| planner.cheapest_address(frames, it) == Address::Table;
            variables.filter(is_tabled).collect::<Vec<usize>>()
        };
        let lookups = |tabled: &[usize]| -> u64 {
            tabled.iter().map(|&it| problem.variables[it].helpers).sum()
        };
        let hybrid_tabled = tabled(&frames);
        let hybrid_fits = (group.kernels.iter()).all(|&it| frames[it].size() <= budgets[it]);
        if hybrid_fits && hybrid_tabled.is_empty() {
            continue;
        }
        let skyline = Skyline::new(planner, &group, &budgets);
        let drafts = skyline.drafts(&search::best_pass(&skyline));
        for (&kernel, draft) in group.kernels.iter().zip(drafts) {
            frames[kernel] = finish(planner, kernel, draft, budgets[kernel], &frames[kernel]);
        }
        let hybrid_will_do = hybrid_fits && !hybrid_tabled.iter().any(|&it| planner.is_pinned(it));
        if hybrid_will_do && lookups(&hybrid_tabled) < lookups(&tabled(&frames)) {
            for &kernel in &group.kernels {
                frames[kernel] = hybrid.frames[kernel].clone();
            }
        }
    }

    let mut addresses = hybrid.addresses;
    for variable in planner.variables(Kind::Static) {
        addresses[variable] = planner.cheapest_address(&frames, variable);
    }
    let mut plan = Plan { frames, addresses };
    dynamic::place(planner, &mut plan, Some(&budgets));
    plan
}

/// The most bytes that `kernel` may take, given what it takes under `hybrid`.
fn budget(planner: &Planner, kernel: usize, hybrid_size: u64) -> u64 {
    let Kernel { target, group_size, limit, .. } = &planner.problem.kernels[kernel];
    let granule = u64::from(target.lds_granule());
    let mut budget = hybrid_size.next_multiple_of(granule).min(*limit);
    let dynamic_align = planner.dynamic_align(kernel);
    // With dynamic LDS, occupancy is not known until launch.
    if planner.options.budget == Budget::Occupancy && dynamic_align.is_none() {
        let occupancy = |bytes: u64| target.workgroups_per_cu(bytes as u32, *group_size);
        while budget + granule <= *limit && occupancy(budget + granule) == occupancy(budget) {
            budget += granule;
        }
    }
    budget - budget % dynamic_align.unwrap_or(1)
}

/// Makes a frame from a draft, giving up fixed addresses from the top until it is within budget.
///
/// The search only estimates the padding above its last fixed variable, so a draft can be over.
fn finish(planner: &Planner, kernel: usize, draft: Draft, budget: u64, hybrid: &Frame) -> Frame {
    let around = |placed: &[Slot]| planner.frame_around(kernel, placed, budget);
    let mut frame = around(&draft.fixed);
    if frame.size() > budget {
        let as_drafted = around(&[&draft.fixed[..], &draft.fillers[..]].concat());
        frame = std::cmp::min_by_key(frame, as_drafted, Frame::size);
    }
    let (pinned, mut optional): (Vec<Slot>, Vec<Slot>) =
        (draft.fixed.iter()).partition(|slot| planner.is_pinned(slot.variable));
    let mut step = 1;
    while frame.size() > budget && !optional.is_empty() {
        optional.truncate(optional.len().saturating_sub(step));
        frame = around(&[&pinned[..], &optional[..]].concat());
        step *= 2;
    }
    if frame.size() > budget && pinned.is_empty() && hybrid.size() < frame.size() {
        return hybrid.clone();
    }
    frame
}
