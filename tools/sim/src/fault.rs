//! Why a launch did not finish.

use std::fmt;

use pliron::location::Location;
use thiserror::Error;

/// Why a launch gave no [`Outcome`](crate::Outcome).
#[derive(Clone, Debug, Error)]
#[non_exhaustive]
pub enum Error {
    /// The launch does not fit the module: no such kernel, wrong arguments, too much LDS.
    #[error("{0}")]
    Launch(String),
    /// The kernel did something that has no defined result.
    #[error(transparent)]
    Fault(#[from] Box<Fault>),
}

/// Something that a lane did and that has no defined result.
#[derive(Clone, Debug, Error)]
#[non_exhaustive]
pub struct Fault {
    /// What went wrong.
    pub kind: FaultKind,
    /// The location of the op.
    pub location: Location,
    /// The function that holds the op.
    pub function: String,
    /// The id of the workgroup.
    pub workgroup: [u32; 3],
    /// The number of the wave in its workgroup.
    pub wave: u32,
    /// The number of the lane in its wave.
    pub lane: u32,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, function, workgroup: [x, y, z], wave, lane, .. } = self;
        write!(f, "{kind}, in @{function}, workgroup {x},{y},{z}, wave {wave}, lane {lane}")
    }
}

/// The kinds of [`Fault`].
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// An access that lies in no buffer or variable; the text says what is nearest.
    #[error("out of bounds: {0}")]
    OutOfBounds(String),
    /// An address that is less aligned than the access says, or than an atomic needs.
    #[error("misaligned {}: address {address:#x} is not a multiple of {align}", if *atomic { "atomic" } else { "access" })]
    Misaligned {
        /// The address.
        address: u64,
        /// The alignment in bytes that it lacks.
        align: u64,
        /// Whether the access is atomic.
        atomic: bool,
    },
    /// A write to the constant memory named.
    #[error("write to {0}, which is read-only")]
    ReadOnly(String),
    /// Poison, `undef` or unwritten memory decides what is named: a branch, an address, a result.
    #[error("poison or an undefined value reaches {0}")]
    Poison(String),
    /// A barrier that only some lanes of a wave reach. The fault's lane is one that does not.
    #[error("barrier in divergent code: this lane does not reach it with the rest of its wave")]
    DivergentBarrier,
    /// Every wave waits, at a barrier or in a loop that changes nothing.
    #[error("deadlock: this loop waits for a change that no wave can make")]
    Deadlock,
    /// A workgroup ran more than this many instructions.
    #[error("step limit: the workgroup has run more than {0} instructions")]
    StepLimit(u64),
    /// An instruction that the simulator does not know.
    #[error("unsupported instruction: {0}")]
    Unsupported(String),
    /// An instruction that the chip lacks.
    #[error("illegal instruction: {0}")]
    NotOnChip(String),
    /// Other undefined behaviour, such as a division by zero or reaching `unreachable`.
    #[error("{0}")]
    UndefinedBehavior(String),
    /// An operand that [`Launch::expect_uniform`](crate::Launch::expect_uniform) named, by its
    /// index, differs between active lanes.
    #[error("operand {0} was called uniform, but differs between active lanes")]
    NotUniform(usize),
}
