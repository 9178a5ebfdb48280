//! The loads that undefined values come from.

use rustc_hash::FxHashMap;

use crate::fault::FaultKind;
use crate::incident::{Culprit, Incident, Site};

/// Travels with undefined bits through registers and memory. The default stands for no load.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Origin(u32);

impl Origin {
    pub fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::default() { other() } else { self }
    }
}

/// The first read of unwritten bytes by each op in each region.
#[derive(Default)]
pub(crate) struct Origins {
    reads: Vec<(String, Culprit)>,
    by_site_and_base: FxHashMap<(Site, u64), Origin>,
}

impl Origins {
    pub fn note(&mut self, at: Culprit, base: u64, place: impl FnOnce() -> String) -> Origin {
        *self.by_site_and_base.entry((at.site, base)).or_insert_with(|| {
            let words = format!("the value comes from a load of unwritten bytes at {}", place());
            self.reads.push((words, at));
            Origin(self.reads.len() as u32)
        })
    }

    /// The fault of a value that is lacking where it serves as `purpose`.
    pub fn blame(&self, origin: Origin, purpose: &str, at: Culprit) -> Box<Incident> {
        let other = origin.0.checked_sub(1).map(|index| self.reads[index as usize].clone());
        Box::new(Incident { kind: FaultKind::Poison(purpose.into()), at, other })
    }
}
