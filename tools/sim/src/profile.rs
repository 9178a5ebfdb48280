//! Costs by source line.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pliron::location::Location;
use wavefold_dialects::Module;
use wavefold_dialects::prelude::*;

use crate::banks::BankConflict;
use crate::costs::{Costs, Counters};
use crate::incident::Site;
use crate::source::{SourceLine, input_line};

/// What one line cost: of the user's source where debug information tells, or else of the input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Line {
    /// The location of its first op.
    pub location: Location,
    /// The line in the user's source.
    pub source: Option<SourceLine>,
    /// What its ops did.
    pub counters: Counters,
    /// Its worst bank conflict.
    pub conflict: Option<BankConflict>,
}

impl Line {
    /// The steps that lines are ranked by: one for each instruction, extra pass through the banks,
    /// and lane of an atomic. It is no time.
    pub fn cost(&self) -> u64 {
        self.counters.instructions
            + self.counters.lds_bank_conflicts
            + self.counters.atomic_lane_ops
    }
}

pub(crate) fn lines(
    ctx: &Context,
    module: &Module,
    ops: impl Iterator<Item = OpPtr>,
    costs: &Costs,
) -> Vec<Line> {
    let mut lines = BTreeMap::new();
    for ((site, op), &counters) in (0..).map(Site).zip(ops).zip(&costs.by_site) {
        if counters == Counters::default() {
            continue;
        }
        let (location, source) = (op.location(ctx), SourceLine::of(ctx, module, op));
        let key = source.clone().ok_or(input_line(&location));
        let blank = Line { location, source, counters: Counters::default(), conflict: None };
        let line = lines.entry(key).or_insert(blank);
        line.counters += counters;
        let conflicts = line.conflict.into_iter().chain(costs.conflict(site));
        line.conflict = conflicts.max_by_key(|conflict| conflict.ways);
    }
    let mut lines: Vec<_> = lines.into_values().collect();
    lines.sort_by_key(|line| Reverse(line.cost()));
    lines
}
