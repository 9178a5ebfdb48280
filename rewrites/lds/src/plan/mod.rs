//! The planner: a pure function from variables and the kernels that reach them to frames.

mod barriers;
mod classic;
mod dynamic;
mod fixed;
mod frame;
mod groups;
mod search;
mod skyline;
#[cfg(test)]
mod tests;

use wavefold_target::Target;

use crate::layout::Extent;
use crate::options::{PackOptions, Strategy};
pub(crate) use barriers::{BARRIER_BYTES, NAMED_BARRIERS};
pub(crate) use frame::{Frame, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Static,
    /// Sized at launch. All those of a kernel share one address, after its static variables.
    Dynamic,
    /// Named barriers, which take numbers and no bytes.
    Barrier,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub kind: Kind,
    pub extent: Extent,
    /// Something that cannot read a table names it.
    pub pinned: bool,
    /// The helpers that would each look it up, if it were in a table.
    pub helpers: u64,
}

/// A kernel's claim on a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Use {
    pub variable: usize,
    /// The kernel reaches it through code that is lowered without knowing which kernel runs.
    pub shared: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    pub target: Target,
    pub group_size: u32,
    /// The most bytes that its frame may have.
    pub limit: u64,
    /// The bytes at the bottom of its frame that an earlier lowering gave out.
    pub reserved: u64,
    /// One bit for each barrier number that an earlier lowering gave out.
    pub taken_barriers: u32,
    /// In ascending order of variable.
    pub uses: Vec<Use>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Problem {
    pub variables: Vec<Variable>,
    pub kernels: Vec<Kernel>,
}

/// How code outside a kernel's body finds a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Address {
    /// No kernel runs any such code.
    Unshared,
    /// In the frame of the only kernel that shares it.
    Kernel { kernel: usize, offset: u64 },
    /// In the module's block.
    Module(u64),
    /// At this offset in every kernel that shares it. For a barrier, this is its number.
    Fixed(u64),
    /// By the running kernel's id.
    Table,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Plan {
    /// One for each kernel.
    pub frames: Vec<Frame>,
    /// One for each variable.
    pub addresses: Vec<Address>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PlanError {
    /// The frame is over the kernel's limit. It holds `variables`, which it may not all reach.
    OverLimit { kernel: usize, total: u128, variables: Vec<usize> },
    /// The `kernel` strategy met a variable that two kernels share.
    Ambiguous { variable: usize, kernels: [usize; 2] },
    /// No number is left for a named barrier.
    OutOfBarriers { variable: usize, kernel: usize },
}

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
    let mut plan = planner.place()?;
    if planner.raise_shared && problem.check_limits(&plan).is_err() {
        planner.raise_shared = false;
        plan = planner.place()?;
    }
    problem.check_limits(&plan)?;
    barriers::number(problem, &mut plan)?;
    Ok(plan)
}

impl Problem {
    /// The uses of `kernel` that are of one kind.
    fn uses(&self, kernel: usize, kind: Kind) -> impl Iterator<Item = Use> {
        let uses = self.kernels[kernel].uses.iter().copied();
        uses.filter(move |used| self.variables[used.variable].kind == kind)
    }

    /// Refuses what no layout could fit, which also keeps all later sums far from wrapping.
    fn check_sums(&self) -> Result<(), PlanError> {
        for (kernel, &Kernel { limit, reserved, .. }) in self.kernels.iter().enumerate() {
            let variables = || self.uses(kernel, Kind::Static).map(|used| used.variable);
            let sizes = variables().map(|variable| self.variables[variable].extent.size);
            let total = sizes.chain([reserved]).map(u128::from).sum();
            if total > u128::from(limit) {
                return Err(PlanError::OverLimit {
                    kernel,
                    total,
                    variables: variables().collect(),
                });
            }
        }
        Ok(())
    }

    fn check_limits(&self, plan: &Plan) -> Result<(), PlanError> {
        let mut frames = plan.frames.iter().enumerate();
        match frames.find(|(kernel, frame)| frame.size() > self.kernels[*kernel].limit) {
            None => Ok(()),
            Some((kernel, frame)) => Err(PlanError::OverLimit {
                kernel,
                total: frame.size().into(),
                variables: frame.slots.iter().map(|slot| slot.variable).collect(),
            }),
        }
    }
}

/// What every strategy works from.
struct Planner<'a> {
    problem: &'a Problem,
    options: PackOptions,
    /// For each variable, the kernels that share it, in ascending order.
    sharers: Vec<Vec<usize>>,
    /// Whether to super-align variables that have one address in several kernels.
    raise_shared: bool,
}

impl<'a> Planner<'a> {
    fn new(problem: &'a Problem, options: PackOptions) -> Self {
        let mut sharers = vec![Vec::new(); problem.variables.len()];
        for (index, kernel) in problem.kernels.iter().enumerate() {
            for used in kernel.uses.iter().filter(|used| used.shared) {
                sharers[used.variable].push(index);
            }
        }
        Self { problem, options, sharers, raise_shared: options.super_align }
    }

    fn place(&self) -> Result<Plan, PlanError> {
        match self.options.strategy {
            Strategy::Fixed => Ok(fixed::place(self)),
            strategy => {
                classic::check(self)?;
                let mut plan = classic::place(self, strategy, |variable| self.is_pinned(variable));
                dynamic::place(self, &mut plan, None);
                Ok(plan)
            }
        }
    }

    fn is_pinned(&self, variable: usize) -> bool {
        !self.options.tables || self.problem.variables[variable].pinned
    }

    fn extent(&self, variable: usize, raise: bool) -> Extent {
        let extent = self.problem.variables[variable].extent;
        if raise { extent.super_aligned() } else { extent }
    }

    /// The variables of one kind, in ascending order.
    fn variables(&self, kind: Kind) -> impl Iterator<Item = usize> {
        let variables = &self.problem.variables;
        (0..variables.len()).filter(move |&variable| variables[variable].kind == kind)
    }

    /// The cheapest way to find a static variable, given the frames.
    fn cheapest_address(&self, frames: &[Frame], variable: usize) -> Address {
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
