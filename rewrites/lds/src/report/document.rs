//! What the three formats share.

use std::fmt;

use serde::Serialize;

use super::frames::{BarrierReport, KernelReport, OneLine};

/// What came of something that a pass looked at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// It was rewritten.
    Applied,
    /// It was left alone.
    Missed,
    /// There is only something to know about it.
    Note,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Applied => "applied",
            Self::Missed => "missed",
            Self::Note => "note",
        })
    }
}

/// What one pass says about one operation or symbol.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RemarkRow {
    /// The pass that speaks.
    pub pass: String,
    /// The function that holds the subject; empty for one outside any function.
    pub function: String,
    /// The subject's file; empty if that is not known.
    pub file: String,
    /// Its line, from 1; 0 if that is not known.
    pub line: u32,
    /// Its column, from 1; 0 if that is not known.
    pub column: u32,
    /// What came of it.
    pub outcome: Outcome,
    /// What was looked at, such as `atomicrmw add`.
    pub subject: String,
    /// What was done, or why nothing was.
    pub message: String,
    /// What the author could change to get another outcome.
    pub help: Option<String>,
}

impl RemarkRow {
    /// `file:line:column`, as far as it is known.
    pub(super) fn place(&self) -> String {
        let file = OneLine(&self.file);
        match (self.line, self.column) {
            (0, _) => file.to_string(),
            (line, 0) => format!("{file}:{line}"),
            (line, column) => format!("{file}:{line}:{column}"),
        }
    }
}

#[derive(Serialize)]
pub(super) struct Report<'a> {
    pub format_version: u32,
    /// `None` if LDS was not laid out.
    pub kernels: Option<&'a [KernelReport]>,
    pub remarks: &'a [RemarkRow],
}

impl KernelReport {
    pub(super) fn has_lds(&self) -> bool {
        self.size > 0 || !self.dynamic.is_empty() || !self.barriers.is_empty()
    }

    /// The kernel's totals, as a sentence.
    pub(super) fn summary(&self) -> String {
        let Self { size, limit, chip, allocated, padding, .. } = self;
        let (groups, lanes) = (self.workgroups_per_cu, self.group_size);
        let dynamic = if self.dynamic.is_empty() { "" } else { " plus dynamic LDS" };
        let fit = if groups == 1 { "workgroup" } else { "workgroups" };
        let id = (self.kernel_id).map_or(String::new(), |id| format!("; kernel id {id}"));
        let added = (self.per_workgroup)
            .map_or(String::new(), |bytes| format!("{bytes} added to gather atomics, "));
        format!(
            "{size} of {limit} bytes on {chip}{dynamic} ({added}{padding} padding, {allocated} \
             allocated); room for {groups} {fit} of {lanes} lanes on a compute unit{id}"
        )
    }
}

impl BarrierReport {
    pub(super) fn numbers(&self) -> String {
        match self.count {
            0 | 1 => format!("barrier {}", self.number),
            count => format!("barriers {} to {}", self.number, self.number + count - 1),
        }
    }
}
