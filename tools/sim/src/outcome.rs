//! What a launch leaves behind.

use std::collections::BTreeMap;
use std::fmt;

use wavefold_dialects::OpPtr;

use crate::argument::{Buffer, Element};
use crate::bytes::Bytes;
use crate::costs::Counters;
use crate::fault::Fault;
use crate::pointers::Pointers;
use crate::profile::Line;
use crate::writes::{Summing, Writes};

/// The results of a launch.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The buffer arguments, then the global variables, then any returned values.
    pub(crate) records: Vec<Record>,
    pub(crate) counters: Counters,
    pub(crate) warnings: Vec<Fault>,
    pub(crate) profile: Vec<Line>,
    /// The ops that some lane ran.
    pub(crate) reached: Vec<OpPtr>,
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
    pub writes: Writes,
}

impl Record {
    /// The buffer stays empty until the launch has ended.
    pub fn new(output: Output, element: Element) -> Self {
        Self {
            output,
            buffer: Buffer::of_bytes(element, Bytes::default()),
            initial: None,
            pointers: Pointers::None,
            writes: Writes::default(),
        }
    }
}

/// A place in which a launch leaves results.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Output {
    /// The buffer of the parameter with this index.
    Argument(usize),
    /// The values that a function returned.
    Returned,
    /// The global variable with this name.
    Variable(String),
    /// A made-up buffer that a pointer in memory or in a struct names.
    Pointee(usize),
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument(index) => write!(f, "argument {index}"),
            Self::Pointee(number) => write!(f, "made-up buffer {number}"),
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

    /// What is likely a bug, but did not end the run: races that were allowed, a barrier without a
    /// fence, or an assumption of another wave size. Each place is named once.
    pub fn warnings(&self) -> &[Fault] {
        &self.warnings
    }

    /// What each source line cost, the costliest first, if [`Launch::profile`](crate::Launch::profile)
    /// asked for that.
    pub fn profile(&self) -> &[Line] {
        &self.profile
    }

    /// The ops that some lane ran.
    pub fn reached(&self) -> &[OpPtr] {
        &self.reached
    }

    /// Whether anything that the kernel wrote or returned has a value.
    #[doc(hidden)]
    pub fn has_defined_results(&self) -> bool {
        self.written_are_defined().any(|defined| defined)
    }

    /// For each byte that was written, whether its element has a value.
    pub(crate) fn written_are_defined(&self) -> impl Iterator<Item = bool> {
        self.records.iter().flat_map(
            |Record { buffer: Buffer { element, bytes, .. }, writes, .. }| {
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
