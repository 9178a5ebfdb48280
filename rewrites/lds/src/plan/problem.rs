//! What the planner takes and gives, as plain data.

use wavefold_target::Target;

use crate::layout::Extent;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub variable: usize,
    pub offset: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Frame {
    /// The static variables, in ascending order of variable.
    pub slots: Vec<Slot>,
    /// The end of the last static byte.
    pub static_size: u64,
    /// Where dynamic LDS starts, if the kernel reaches any.
    pub dynamic: Option<u64>,
    /// Whether the slots include all of the module's block.
    pub has_block: bool,
}

impl Frame {
    /// The bytes that the kernel takes before any are added at launch.
    pub fn size(&self) -> u64 {
        self.dynamic.unwrap_or(self.static_size)
    }

    pub fn offset_of(&self, variable: usize) -> Option<u64> {
        let found = (self.slots).binary_search_by_key(&variable, |slot| slot.variable);
        found.ok().map(|index| self.slots[index].offset)
    }
}

impl Problem {
    /// The uses of `kernel` that are of one kind.
    pub(super) fn uses(&self, kernel: usize, kind: Kind) -> impl Iterator<Item = Use> {
        let uses = self.kernels[kernel].uses.iter().copied();
        uses.filter(move |used| self.variables[used.variable].kind == kind)
    }

    /// Refuses what no layout could fit, which also keeps all later sums far from wrapping.
    pub(super) fn check_sums(&self) -> Result<(), PlanError> {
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

    pub(super) fn check_limits(&self, plan: &Plan) -> Result<(), PlanError> {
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
