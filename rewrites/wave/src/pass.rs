//! The pass `lower-wave`, and its patterns as a set.

use pliron::result::Result;
use wavefold_analysis::{Uniformity, are_plainly_divergent};
use wavefold_dialects::{
    Cfg, OpcodeSet,
    gpu::{Barrier, Id},
    prelude::*,
};
use wavefold_pass::{Facts, FunctionScope, OptionInfo, Options, Pass, PassInfo};
use wavefold_rewrite::{PatternSet, Remarks, apply_once};
use wavefold_target::Target;

use crate::{
    fold::{CountFlags, FoldLanes, FoldUniform},
    masks::{
        LowerElect, LowerFencedBarrier, LowerLaneCount, LowerLaneId, LowerLaneRank, LowerVote,
        ShareActiveLanes, WidenBallot,
    },
    shuffle::LowerShuffle,
    words::{MOVES, SplitMove, is_native},
};

/// How reductions and scans combine values that differ by lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Whichever executes fewer instructions.
    #[default]
    Auto,
    /// A tree of DPP moves in whole-wave mode. Without a chip, the loop.
    Dpp,
    /// A loop over the active lanes.
    Iterative,
}

/// What the patterns know of the code that they lower.
#[derive(Clone, Copy)]
pub(crate) struct Lowering<'a> {
    target: Target,
    strategy: Strategy,
    /// The most lanes that are ever active.
    lanes: u32,
    uniformity: Option<&'a Uniformity>,
}

impl<'a> Lowering<'a> {
    pub fn new(target: Target, strategy: Strategy) -> Self {
        Self { target, strategy, lanes: target.wave_size(), uniformity: None }
    }

    fn of(facts: &Facts, strategy: Strategy) -> Self {
        let lanes = facts.target.wave_size().min(facts.max_group_size);
        Self { lanes, ..Self::new(facts.target, strategy) }
    }

    /// The ops that become several others, some of them portable still.
    fn expansions(self) -> PatternSet<'a> {
        let Self { target, strategy, lanes, uniformity } = self;
        PatternSet::new()
            .with(FoldUniform { target, uniformity })
            .with(CountFlags(target))
            .with(FoldLanes { target, lanes, strategy })
            .with(LowerShuffle { target, uniformity })
            .with(LowerElect(target))
            .with(LowerVote(target))
            .with(LowerLaneCount(target))
            .with(WidenBallot(target))
            .with(LowerFencedBarrier)
    }

    /// The ops that expansions are made of.
    fn primitives(self) -> PatternSet<'a> {
        PatternSet::new()
            .with(LowerLaneRank(self.target))
            .with(LowerLaneId(self.target))
            .with(SplitMove)
    }

    /// Only the first sweep asks for uniformity, so it sees the IR that was analysed.
    pub fn apply(self, ctx: &mut Context, root: OpPtr, remarks: &mut Remarks) -> bool {
        let sweeps = [self.expansions(), sharing(), self.primitives(), sharing()];
        sweeps.iter().fold(false, |changed, sweep| apply_once(ctx, root, sweep, remarks) | changed)
    }
}

fn sharing() -> PatternSet<'static> {
    PatternSet::new().with(ShareActiveLanes)
}

/// The patterns of [`lower_wave`], to mix with others in a greedy run or a conversion.
///
/// They use no analysis, so only a constant counts as uniform.
pub fn wave_patterns(facts: &Facts, strategy: Strategy) -> PatternSet<'_> {
    let lowering = Lowering::of(facts, strategy);
    lowering.expansions().and(sharing()).and(lowering.primitives())
}

/// Whether an op may need more than its own intrinsic.
fn may_need_work(ctx: &Context, op: OpPtr) -> bool {
    match op.opcode(ctx) {
        Opcode::Id => op.props::<Id>(ctx) == Id::Lane,
        Opcode::Barrier => !matches!(op.props(ctx), Barrier::Wave | Barrier::Workgroup),
        opcode => !MOVES.contains(opcode) || !is_native(ctx, op.result_type(ctx)),
    }
}

/// The operand whose uniformity a pattern asks for.
fn better_if_uniform(ctx: &Context, op: OpPtr) -> Option<Value> {
    match op.opcode(ctx) {
        Opcode::Reduce | Opcode::Scan => Some(op.operand(ctx, 0)),
        Opcode::Shuffle => Some(op.operand(ctx, 1)),
        _ => None,
    }
}

const WAVE_OPS: OpcodeSet = OpcodeSet::range(Opcode::Ballot, Opcode::Barrier).union(MOVES);

/// Lowers every wave operation of a function until each op that is left is one intrinsic.
///
/// The results are right in every active lane, under divergence and in partial waves. Returns
/// whether anything changed.
pub fn lower_wave(
    ctx: &mut Context,
    function: Function,
    facts: &Facts,
    strategy: Strategy,
    remarks: &mut Remarks,
) -> bool {
    let ops = function.ops_among(ctx, WAVE_OPS);
    if !ops.iter().any(|op| may_need_work(ctx, *op)) {
        return false;
    }
    let asked = ops.iter().filter_map(|op| better_if_uniform(ctx, *op));
    let uniformity = (!are_plainly_divergent(ctx, function, facts, asked))
        .then(|| Uniformity::new(ctx, function, &Cfg::new(ctx, function), facts));
    let lowering = Lowering { uniformity: uniformity.as_ref(), ..Lowering::of(facts, strategy) };
    lowering.apply(ctx, function.0, remarks)
}

struct LowerWave(Strategy);

impl Pass for LowerWave {
    fn opcodes(&self) -> Option<OpcodeSet> {
        Some(WAVE_OPS)
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        // SPIR-V has these operations itself.
        Ok(!scope.facts.spirv
            && lower_wave(scope.ctx, scope.function, scope.facts, self.0, scope.remarks))
    }
}

fn create(options: &Options) -> Box<dyn Pass> {
    Box::new(LowerWave(match options.get("strategy") {
        "dpp" => Strategy::Dpp,
        "iterative" => Strategy::Iterative,
        _ => Strategy::Auto,
    }))
}

/// The passes of this crate.
pub const PASSES: &[PassInfo] = &[PassInfo::new(
    "lower-wave",
    "Lowers votes, shuffles, reductions and scans to ballots, DPP moves, permutes or loops.",
    &[OptionInfo::new(
        "strategy",
        &["auto", "dpp", "iterative"],
        "How values that differ by lane are combined: by cost, with DPP moves, or in a loop over the lanes.",
    )],
    create,
)];
