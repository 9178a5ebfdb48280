//! What a launch leaves behind.

use std::collections::BTreeMap;
use std::fmt;

use crate::argument::{Buffer, Element};
use crate::bytes::Bytes;
use crate::pointers::Pointers;
use crate::writes::{Summing, Writes};

/// What the waves of a launch did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Instructions, each counted once a wave. Phis and constants are not instructions.
    pub instructions: u64,
    /// Atomic read-modify-writes and compare-and-swaps, counted for each active lane.
    pub atomic_lane_ops: u64,
    /// The compare-and-swaps that found another value than they expected, by lane.
    pub cas_failures: u64,
}

/// The results of a launch.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The buffer arguments, then the global variables, then any returned values.
    pub(crate) records: Vec<Record>,
    pub(crate) counters: Counters,
    pub(crate) summing: Summing,
    pub(crate) wrote_results: bool,
    /// The names of functions, buffers and variables in global memory, by their addresses.
    pub(crate) symbols: BTreeMap<u64, String>,
}

/// One output, with what it takes to compare it.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub output: Output,
    pub buffer: Buffer,
    /// What a variable started as.
    pub initial: Option<Bytes>,
    pub pointers: Pointers,
    /// The type that the kernel first accessed it as.
    pub accessed_as: Option<Element>,
    pub writes: Writes,
}

impl Record {
    /// The buffer stays empty until the launch has ended.
    pub fn new(output: Output, element: Element) -> Self {
        Self {
            output,
            buffer: Buffer { element, bytes: Bytes::default() },
            initial: None,
            pointers: Pointers::None,
            accessed_as: None,
            writes: Writes::default(),
        }
    }
}

/// A place in which a launch leaves results.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Output {
    /// The buffer of the parameter with this index.
    Argument(usize),
    /// The values that a function returned.
    Returned,
    /// The global variable with this name.
    Variable(String),
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument(index) => write!(f, "argument {index}"),
            Self::Returned => f.write_str("the returned values"),
            Self::Variable(name) => write!(f, "@{name}"),
        }
    }
}

impl Outcome {
    /// The final contents of the buffer that was passed for the parameter with this index.
    pub fn buffer(&self, parameter: usize) -> Option<&Buffer> {
        self.output(&Output::Argument(parameter))
    }

    /// What a function returned in each work-item of the first workgroup, one after the other.
    /// A struct of mixed types is given as the bytes of its scalars, without padding.
    pub fn returned(&self) -> Option<&Buffer> {
        self.output(&Output::Returned)
    }

    /// The final contents of a writable variable in global memory that the kernel can reach.
    pub fn variable(&self, name: &str) -> Option<&Buffer> {
        self.output(&Output::Variable(name.into()))
    }

    /// Every buffer argument, variable and returned value, with its final contents.
    pub fn outputs(&self) -> impl Iterator<Item = (&Output, &Buffer)> {
        self.records.iter().map(|record| (&record.output, &record.buffer))
    }

    /// Whether any lane wrote to one of the [`outputs`](Self::outputs), or returned a value.
    pub fn wrote_results(&self) -> bool {
        self.wrote_results
    }

    /// What the waves did.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// Whether anything that the kernel wrote or returned has a value.
    #[doc(hidden)]
    pub fn has_defined_results(&self) -> bool {
        self.written_are_defined().any(|defined| defined)
    }

    /// For each byte that was written, whether its element has a value.
    pub(crate) fn written_are_defined(&self) -> impl Iterator<Item = bool> {
        self.records.iter().flat_map(
            |Record { buffer: Buffer { element, bytes }, writes, .. }| {
                let written = writes.written_bytes().take_while(|&byte| byte < bytes.len());
                written.map(|byte| {
                    bytes.read(byte - byte % element.size(), element.width()).known().is_some()
                })
            },
        )
    }

    pub(crate) fn record(&self, wanted: &Output) -> Option<&Record> {
        self.records.iter().find(|record| record.output == *wanted)
    }

    fn output(&self, wanted: &Output) -> Option<&Buffer> {
        self.record(wanted).map(|record| &record.buffer)
    }
}
