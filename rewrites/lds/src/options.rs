//! The choices that `pack-lds` offers.

/// How a variable that helpers use gets its address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Strategy {
    /// One address in every kernel that reaches it, and a table only where that is over [`Budget`].
    #[default]
    Fixed,
    /// LLVM's: one block holds them all, and a kernel that reaches one pays for all.
    Module,
    /// LLVM's: each lies in the frame of the one kernel that reaches it; two kernels are an error.
    Kernel,
    /// LLVM's: each lies anywhere in each frame, and helpers look it up.
    Table,
    /// LLVM's default: `Module` for the most shared, `Kernel` where possible, `Table` for the rest.
    Hybrid,
}

/// What fixed addresses may cost a kernel, measured against [`Strategy::Hybrid`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Budget {
    /// No further allocation granule.
    #[default]
    Granule,
    /// No fewer workgroups on a compute unit.
    Occupancy,
}

/// The options of `pack-lds`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PackOptions {
    /// How variables that helpers use get their addresses.
    pub strategy: Strategy,
    /// What [`Strategy::Fixed`] may spend.
    pub budget: Budget,
    /// Whether helpers may look addresses up. If not, addresses are fixed whatever that costs.
    pub tables: bool,
    /// Whether to raise alignments, up to 16, so that wider LDS instructions can be used.
    pub super_align: bool,
}

impl Default for PackOptions {
    fn default() -> Self {
        Self {
            strategy: Strategy::default(),
            budget: Budget::default(),
            tables: true,
            super_align: true,
        }
    }
}
