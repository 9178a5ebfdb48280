//! Splits a problem into parts that do not constrain each other.

use super::planner::Planner;
use super::problem::Kind;

/// Kernels that are linked by variables which several of them share.
#[derive(Default)]
pub(super) struct Group {
    pub kernels: Vec<usize>,
    pub variables: Vec<usize>,
}

impl Planner<'_> {
    /// The groups that the variables of one kind make, with both lists in ascending order.
    pub(super) fn groups(&self, kind: Kind) -> Vec<Group> {
        let links = |variable: &usize| self.sharers[*variable].len() > 1;
        let mut seen_variable = vec![false; self.problem.variables.len()];
        let mut seen_kernel = vec![false; self.problem.kernels.len()];
        let mut groups = Vec::new();
        for seed in self.variables(kind).filter(links) {
            let mut group = Group::default();
            let mut work = vec![seed];
            while let Some(variable) = work.pop() {
                if std::mem::replace(&mut seen_variable[variable], true) {
                    continue;
                }
                group.variables.push(variable);
                for &kernel in &self.sharers[variable] {
                    if !std::mem::replace(&mut seen_kernel[kernel], true) {
                        group.kernels.push(kernel);
                        let shared = self.problem.uses(kernel, kind).filter(|used| used.shared);
                        work.extend(shared.map(|used| used.variable).filter(links));
                    }
                }
            }
            if !group.variables.is_empty() {
                group.kernels.sort_unstable();
                group.variables.sort_unstable();
                groups.push(group);
            }
        }
        groups
    }
}
