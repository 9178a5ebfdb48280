//! The questions that every strategy asks of a problem.

use super::problem::{Address, Frame, Kind, Problem};
use crate::layout::Extent;
use crate::options::PackOptions;

/// What every strategy works from.
pub(super) struct Planner<'a> {
    pub problem: &'a Problem,
    pub options: PackOptions,
    /// For each variable, the kernels that share it, in ascending order.
    pub sharers: Vec<Vec<usize>>,
    /// Whether to super-align variables that have one address in several kernels.
    pub raise_shared: bool,
}

impl<'a> Planner<'a> {
    pub fn new(problem: &'a Problem, options: PackOptions) -> Self {
        let mut sharers = vec![Vec::new(); problem.variables.len()];
        for (index, kernel) in problem.kernels.iter().enumerate() {
            for used in kernel.uses.iter().filter(|used| used.shared) {
                sharers[used.variable].push(index);
            }
        }
        Self { problem, options, sharers, raise_shared: options.super_align }
    }

    pub fn is_pinned(&self, variable: usize) -> bool {
        !self.options.tables || self.problem.variables[variable].pinned
    }

    pub fn extent(&self, variable: usize, raise: bool) -> Extent {
        let extent = self.problem.variables[variable].extent;
        if raise { extent.super_aligned() } else { extent }
    }

    /// The variables of one kind, in ascending order.
    pub fn variables(&self, kind: Kind) -> impl Iterator<Item = usize> {
        let variables = &self.problem.variables;
        (0..variables.len()).filter(move |&variable| variables[variable].kind == kind)
    }

    /// The cheapest way to find a static variable, given the frames.
    pub fn cheapest_address(&self, frames: &[Frame], variable: usize) -> Address {
        let offset_in = |kernel: usize| frames[kernel].offset_of(variable);
        let [kernel, ref others @ ..] = self.sharers[variable][..] else {
            return Address::Unshared;
        };
        let Some(offset) = offset_in(kernel) else {
            unreachable!("a frame holds all that its kernel reaches")
        };
        if others.is_empty() && !self.problem.variables[variable].pinned {
            Address::Kernel { kernel, offset }
        } else if others.iter().all(|&other| offset_in(other) == Some(offset)) {
            Address::Fixed(offset)
        } else {
            Address::Table
        }
    }
}
