//! What went wrong in the machine, before it is put in the user's terms.

use crate::fault::FaultKind;

/// An op of the input, as an index into the program's list of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Site(pub u32);

/// A lane at an instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Culprit {
    pub site: Site,
    pub group: u64,
    pub wave: u8,
    pub lane: u8,
}

impl Culprit {
    /// A number that no other work-item of the launch has.
    pub fn work_item(self) -> u64 {
        self.group << 16 | u64::from(self.wave) << 8 | u64::from(self.lane)
    }
}

#[derive(Clone)]
pub(crate) struct Incident {
    pub kind: FaultKind,
    pub at: Culprit,
    /// Another lane that has a part in it, and words that lead up to its place.
    pub other: Option<(String, Culprit)>,
}

impl Incident {
    pub fn new(kind: FaultKind, at: Culprit) -> Box<Self> {
        Box::new(Self { kind, at, other: None })
    }
}

/// The result of running something.
pub(crate) type Ran<T = ()> = Result<T, Box<Incident>>;
