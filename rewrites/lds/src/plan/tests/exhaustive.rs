//! The fewest look-ups that any layout within budget has.

use super::*;

/// Tries every layout. Any layout can be slid down until each variable rests on another, so it
/// is enough to stack the variables in every order.
pub(super) struct Exhaustive<'a> {
    problem: &'a Problem,
    budgets: Vec<u64>,
    /// What is left to stack: a variable, and the kernels that agree on this address for it.
    blocks: Vec<(usize, Vec<usize>)>,
}

impl Exhaustive<'_> {
    pub fn fewest_lookups(problem: &Problem) -> u64 {
        let planner = Planner::new(problem, PackOptions::default());
        let hybrid = plan(problem, with(Strategy::Hybrid)).unwrap();
        let fits = |fixed: &u32| {
            let mut blocks = Vec::new();
            for (index, kernel) in problem.kernels.iter().enumerate() {
                let own = |used: &&Use| !used.shared || fixed & 1 << used.variable == 0;
                blocks.extend(kernel.uses.iter().filter(own).map(|it| (it.variable, vec![index])));
            }
            let shared = planner.sharers.iter().cloned().enumerate();
            blocks
                .extend(shared.filter(|(it, kernels)| fixed & 1 << it != 0 && !kernels.is_empty()));
            let budgets = sizes(&hybrid).iter().map(|it| it.next_multiple_of(GRANULE)).collect();
            let search = Exhaustive { problem, budgets, blocks };
            search.stacks(0, &vec![0; problem.kernels.len()], (0, 0))
        };
        let lookups = |fixed: &u32| -> u64 {
            let tabled = |&it: &usize| fixed & 1 << it == 0 && planner.sharers[it].len() > 1;
            let variables = planner.variables(Kind::Static).filter(tabled);
            variables.map(|it| problem.variables[it].helpers).sum()
        };
        let mut choices: Vec<u32> = (0..1 << problem.variables.len()).collect();
        choices.sort_by_key(lookups);
        lookups(&choices.into_iter().find(fits).unwrap())
    }

    /// Blocks are stacked in ascending order of `(offset, index)`, so no layout is tried twice.
    fn stacks(&self, done: u64, heights: &[u64], last: (u64, usize)) -> bool {
        let extent = |variable: usize| self.problem.variables[variable].extent;
        let left = || (self.blocks.iter().enumerate()).filter(|(index, _)| done & 1 << index == 0);
        let mut needs: Vec<u64> = heights.iter().map(|&height| height.max(last.0)).collect();
        let mut is_open = vec![false; heights.len()];
        for (_, (variable, kernels)) in left() {
            for &kernel in kernels {
                needs[kernel] += extent(*variable).size;
                is_open[kernel] = true;
            }
        }
        let need = |kernel: usize| {
            if is_open[kernel] { needs[kernel] } else { heights[kernel] }
        };
        if (0..heights.len()).any(|kernel| need(kernel) > self.budgets[kernel]) {
            return false;
        }
        left().next().is_none()
            || left().any(|(index, (variable, kernels))| {
                let Extent { size, align } = extent(*variable);
                let top = kernels.iter().map(|&kernel| heights[kernel]).max().unwrap();
                let place = (top.next_multiple_of(align), index);
                let mut heights = heights.to_vec();
                kernels.iter().for_each(|&it| heights[it] = place.0 + size);
                place >= last && self.stacks(done | 1 << index, &heights, place)
            })
    }
}
