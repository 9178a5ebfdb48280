//! Why a launch did not finish.

use std::fmt;

use pliron::location::Location;
use thiserror::Error;

use crate::source::{SourceLine, input_line};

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
#[derive(Clone, Debug)]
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
    /// The op's line in the user's source.
    pub source: Option<SourceLine>,
    /// Another op that has a part in it.
    pub related: Option<Related>,
}

/// The other access of a race, the other barrier, or the load that an unwritten value came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Related {
    /// What the op did, and in which lane.
    pub description: String,
    /// The location of the op.
    pub location: Location,
    /// The op's line in the user's source.
    pub source: Option<SourceLine>,
}

pub(crate) fn describe_lane(function: &str, [x, y, z]: [u32; 3], wave: u32, lane: u32) -> String {
    format!("in @{function}, workgroup {x},{y},{z}, wave {wave}, lane {lane}")
}

impl Fault {
    /// The message without its [`related`](Self::related) op.
    pub fn headline(&self) -> String {
        let lane = describe_lane(&self.function, self.workgroup, self.wave, self.lane);
        let source = self.source.as_ref().map(|source| format!(", at {source}"));
        format!("{}, {lane}{}", self.kind, source.unwrap_or_default())
    }
}

impl std::error::Error for Fault {}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        let Some(related) = &self.related else { return Ok(()) };
        write!(f, "; {related}")?;
        let line = input_line(&related.location).filter(|_| related.source.is_none());
        line.map_or(Ok(()), |line| write!(f, ", at line {line}"))
    }
}

impl fmt::Display for Related {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)?;
        self.source.as_ref().map_or(Ok(()), |source| write!(f, ", at {source}"))
    }
}

/// The kinds of [`Fault`].
#[derive(Clone, Debug, Error, PartialEq, Eq, Hash)]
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
    /// Two waves access the same bytes, one of them writes, and nothing orders them.
    #[error("race on {variable}: {access} at offset {offset}")]
    #[non_exhaustive]
    Race {
        /// The variable or buffer.
        variable: String,
        /// Whether that is in LDS.
        in_lds: bool,
        /// The first byte that both access.
        offset: u64,
        /// The later access, such as "a load".
        access: &'static str,
    },
    /// The waves of a workgroup meet, but not at the same barrier.
    #[error("waves meet at different barriers: this one waits here")]
    DifferentBarriers,
    /// A warning: a barrier that follows a store to LDS with no release fence between.
    #[error("barrier without a fence: LLVM need not finish earlier stores before it")]
    UnfencedBarrier,
    /// A warning: a lane number or a mask that suits another size of wave.
    #[error("wrong wave size: {0}")]
    WaveSize(String),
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
