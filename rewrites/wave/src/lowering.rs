//! What the patterns know of the code that they lower.

use wavefold_analysis::{ActiveLanes, Uniformity};
use wavefold_dialects::Convention;
use wavefold_dialects::prelude::*;
use wavefold_pass::Facts;
use wavefold_rewrite::Miss;
use wavefold_target::Target;

use crate::whole_wave::WholeWave;

/// How reductions and scans combine values that differ by lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Whichever executes fewer instructions.
    #[default]
    Auto,
    /// A tree of DPP moves. Without a chip, the loop.
    Dpp,
    /// A loop over the active lanes.
    Iterative,
}

/// Which lanes are known to be active at an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Any,
    /// Some number of the lowest.
    Lowest,
    All,
}

/// The chip, the user's choices and promises, and the analyses if there are any.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lowering<'a> {
    pub target: Target,
    pub strategy: Strategy,
    /// The most lanes that are ever active.
    pub lanes: u32,
    pub promises_all_lanes: bool,
    /// Whether the code may end up in a kernel of one work-item, as by inlining.
    pub may_run_alone: bool,
    /// Whether a float sum starts from +0.0, and not from -0.0.
    pub sums_from_positive_zero: bool,
    /// Whether the code may come to stand beside debug records. `None` if only an op can tell.
    pub has_debug_records: Option<bool>,
    /// Whether the code may have loops. `None` if that depends on the op's region.
    pub allows_loops: Option<bool>,
    /// Whether a plan has dealt with the attributes of the function's callers.
    pub has_planned_for_callers: bool,
    pub uniformity: Option<&'a Uniformity>,
    pub active_lanes: Option<&'a ActiveLanes>,
}

impl Lowering<'_> {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            strategy: Strategy::Auto,
            lanes: target.wave_size(),
            promises_all_lanes: false,
            may_run_alone: true,
            sums_from_positive_zero: false,
            has_debug_records: None,
            allows_loops: None,
            has_planned_for_callers: false,
            uniformity: None,
            active_lanes: None,
        }
    }

    pub fn of(facts: &Facts, strategy: Strategy) -> Self {
        let lanes = facts.target.wave_size().min(facts.max_group_size);
        let may_run_alone =
            lanes == 1 || facts.convention == Convention::Callable || facts.is_called;
        Self { lanes, strategy, may_run_alone, ..Self::new(facts.target) }
    }

    /// Without an analysis, only constants are known to be uniform.
    pub fn is_uniform(&self, ctx: &Context, value: Value, user: OpPtr) -> bool {
        match self.uniformity {
            Some(uniformity) => uniformity.is_uniform_at(ctx, value, user),
            None => Constant::of(ctx, value).is_some(),
        }
    }

    pub fn presence(&self, ctx: &Context, op: OpPtr) -> Presence {
        let block = op.block(ctx);
        match self.active_lanes {
            _ if self.promises_all_lanes => Presence::All,
            Some(lanes) if lanes.surely_active(block).count_ones() == self.target.wave_size() => {
                Presence::All
            }
            Some(lanes) if lanes.is_whole(block) => Presence::Lowest,
            _ => Presence::Any,
        }
    }

    pub fn whole_wave(&self, ctx: &Context, op: OpPtr) -> WholeWave {
        WholeWave {
            among_debug_records: self
                .has_debug_records
                .unwrap_or_else(|| op.debug_location(ctx).is_some()),
            tells_callers: !self.has_planned_for_callers,
        }
    }

    /// Declines unless `op` may become a loop.
    pub fn require_loops(&self, ctx: &Context, op: OpPtr) -> Result<(), Miss> {
        match self.allows_loops.unwrap_or_else(|| op.block(ctx).may_split(ctx)) {
            true => Ok(()),
            false => Err(Miss::new("it needs a loop here, and its region must stay one block")
                .with_help("lower the op around it to branches first")),
        }
    }
}
