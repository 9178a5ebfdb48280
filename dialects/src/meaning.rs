//! The words in which ops and intrinsics say what they do.

use wavefold_target::AddressSpace;

/// How an op's results relate across the active lanes of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lanes {
    /// The same in every lane, whatever the operands.
    Uniform,
    /// The same in every lane if the operands are, and no private memory is read.
    FollowOperands,
    /// They may differ.
    Divergent,
}

/// What an op does besides giving results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Conduct {
    /// Nothing, and no operands make it undefined.
    Speculatable,
    /// Nothing, but it may be undefined, as a division by zero is.
    Computes,
    /// Nothing, but each execution may give another result: a clock, or a new stack slot.
    Observes,
    /// It reads or writes the memory that its [`Meaning`] lists.
    Accesses,
    /// It speaks to a compiler or a scheduler. It must stay, but no access can tell where it stands.
    Advises,
    /// It orders memory or waits for others: a fence, a barrier, an atomic that is more than relaxed.
    Synchronizes,
    /// It ends a block.
    Branches,
    /// Anything. It may touch any memory, switch lanes off, or never return.
    Unknown,
}

/// One range of memory that an op touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MemoryEffect {
    /// The widest space that it can be in. The type of a pointer operand overrides this.
    pub space: AddressSpace,
    /// The argument that holds the pointer or buffer descriptor, if one does.
    pub operand: Option<usize>,
    /// It is read.
    pub reads: bool,
    /// It is written.
    pub writes: bool,
}

impl MemoryEffect {
    /// A read of some memory in `space`.
    pub const fn reads(space: AddressSpace) -> Self {
        Self { space, operand: None, reads: true, writes: false }
    }

    /// A write.
    pub const fn writes(space: AddressSpace) -> Self {
        Self { space, operand: None, reads: false, writes: true }
    }

    /// Both.
    pub const fn updates(space: AddressSpace) -> Self {
        Self { space, operand: None, reads: true, writes: true }
    }

    /// Only of the object that this operand points into.
    #[must_use]
    pub const fn through(self, operand: usize) -> Self {
        Self { operand: Some(operand), ..self }
    }
}

/// What an op does, as far as passes need to know. Start from a constant such as [`Meaning::PURE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Meaning {
    /// What it does besides giving results.
    pub conduct: Conduct,
    /// The memory that it is known to touch. Under [`Conduct::Unknown`] there may be more.
    pub memory: &'static [MemoryEffect],
    /// Its accesses are volatile.
    pub volatile: bool,
    /// Its accesses are atomic.
    pub atomic: bool,
    /// It matters which lanes execute it together.
    pub convergent: bool,
    /// How its results relate across lanes.
    pub lanes: Lanes,
    /// What it needs of the kernel, as the `X` of the `"amdgpu-no-X"` that gives this up.
    pub input: Option<&'static str>,
}

impl Meaning {
    /// It computes from its operands alone, and may run where the program would not have run it.
    pub const PURE: Self = Self {
        conduct: Conduct::Speculatable,
        memory: &[],
        volatile: false,
        atomic: false,
        convergent: false,
        lanes: Lanes::FollowOperands,
        input: None,
    };

    /// It computes from the operands of the active lanes.
    pub const CROSS_LANE: Self = Self::of(Conduct::Computes).convergent().divergent();

    /// Nothing is known.
    pub const UNKNOWN: Self = Self::of(Conduct::Unknown).convergent().divergent();

    /// It lists no memory, and its results follow its operands.
    pub const fn of(conduct: Conduct) -> Self {
        Self { conduct, ..Self::PURE }
    }

    /// It touches this memory and does nothing else.
    pub const fn accesses(memory: &'static [MemoryEffect]) -> Self {
        Self { memory, ..Self::of(Conduct::Accesses) }
    }

    /// Its accesses are atomic.
    #[must_use]
    pub const fn atomic(self) -> Self {
        Self { atomic: true, ..self }
    }

    /// It matters which lanes execute it together.
    #[must_use]
    pub const fn convergent(self) -> Self {
        Self { convergent: true, ..self }
    }

    /// Its results are the same in all lanes.
    #[must_use]
    pub const fn uniform(self) -> Self {
        Self { lanes: Lanes::Uniform, ..self }
    }

    /// Its results may differ between lanes whose operands agree.
    #[must_use]
    pub const fn divergent(self) -> Self {
        Self { lanes: Lanes::Divergent, ..self }
    }

    /// Sets [`Meaning::input`].
    #[must_use]
    pub const fn needs(self, input: &'static str) -> Self {
        Self { input: Some(input), ..self }
    }

    /// Whether the same lanes get the same results from the same operands, and nothing else happens.
    pub const fn only_computes(self) -> bool {
        matches!(self.conduct, Conduct::Speculatable | Conduct::Computes)
    }

    /// Whether it only computes, whichever lanes are active. It may still be undefined.
    pub const fn is_pure(self) -> bool {
        self.only_computes() && !self.convergent
    }

    /// Whether it is pure and may run where the program would not have run it.
    pub const fn is_speculatable(self) -> bool {
        matches!(self.conduct, Conduct::Speculatable) && !self.convergent
    }

    /// Whether it may go if its results are unused.
    pub fn is_removable(self) -> bool {
        let only_reads = !self.volatile && !self.atomic && !self.may_write();
        self.only_computes()
            || self.conduct == Conduct::Observes
            || self.conduct == Conduct::Accesses && only_reads
    }

    /// Whether it touches no memory and waits for nobody, so that any access may pass it.
    pub const fn is_harmless(self) -> bool {
        self.only_computes()
            || matches!(self.conduct, Conduct::Observes | Conduct::Advises | Conduct::Branches)
    }

    /// Whether it may read memory.
    pub fn may_read(self) -> bool {
        self.conduct == Conduct::Unknown || self.memory.iter().any(|effect| effect.reads)
    }

    /// Whether it may write memory.
    pub fn may_write(self) -> bool {
        self.conduct == Conduct::Unknown || self.memory.iter().any(|effect| effect.writes)
    }

    /// Whether other lanes may be active after it than before, though its block goes on.
    pub fn may_change_lanes(self) -> bool {
        self.conduct == Conduct::Unknown
    }
}
