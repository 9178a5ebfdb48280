//! The pass `lower-wave`, and its patterns as a set.

use std::cell::LazyCell;

use pliron::result::Result;
use wavefold_analysis::{ActiveLanes, Shortcut, StaleDenials, Uniformity};
use wavefold_dialects::{
    Cfg, Md, ModuleInfo, OpcodeSet,
    gpu::{Barrier, Id},
    prelude::*,
};
use wavefold_pass::{Facts, FunctionScope, ModuleScope, OptionInfo, Options, Pass, PassInfo};
use wavefold_rewrite::{PatternSet, Remarks, apply_once, share_convergent_ops};

use crate::{
    fold::{CountFlags, FoldLanes, FoldUniform},
    lowering::{Lowering, Strategy},
    masks::{self, LowerFencedBarrier},
    shuffle::LowerShuffle,
    simplify::is_permute,
    whole_wave::DENIAL,
    words::{MOVES, SplitMove, is_native},
};

/// The ops that become several others, some of them portable still.
fn expansions(lowering: Lowering) -> PatternSet {
    let target = lowering.target;
    PatternSet::new()
        .with(FoldUniform(lowering))
        .with(CountFlags(target))
        .with(FoldLanes(lowering))
        .with(LowerShuffle(lowering))
        .with(LowerFencedBarrier)
        .and(masks::questions(lowering))
}

/// The ops that expansions are made of.
fn primitives(lowering: Lowering) -> PatternSet {
    masks::numbers(lowering).with(SplitMove)
}

/// Only the first sweep asks for uniformity, so it sees the IR that was analysed. The active lanes
/// of a block stay what they were when its end is split off.
pub(crate) fn lower(
    ctx: &mut Context,
    root: OpPtr,
    lowering: Lowering,
    remarks: &mut Remarks,
) -> bool {
    let sweep = |patterns: PatternSet| {
        let changed = apply_once(ctx, root, &patterns.required(), remarks);
        let shared = OpcodeSet::of(&[Opcode::Ballot, Opcode::LaneRank]);
        changed | share_convergent_ops(ctx, root, shared, remarks)
    };
    [expansions(lowering), primitives(lowering)].map(sweep).contains(&true)
}

/// The patterns of [`lower_wave`], to mix with others in a greedy run or a conversion.
///
/// They use no analysis, so only a constant counts as uniform.
pub fn wave_patterns(facts: &Facts, strategy: Strategy) -> PatternSet<'_> {
    let lowering = Lowering::of(facts, strategy);
    expansions(lowering).and(primitives(lowering))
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

const WAVE_OPS: OpcodeSet = OpcodeSet::GPU.union(MOVES);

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
    let Some(needs) = Needs::of(ctx, function, facts) else { return false };
    let cfg = (needs >= Needs::Uniformity).then(|| Cfg::new(ctx, function));
    let uniformity = cfg.as_ref().map(|cfg| Uniformity::new(ctx, function, cfg, facts));
    let inputs = cfg.as_ref().zip(uniformity.as_ref()).filter(|_| needs == Needs::ActiveLanes);
    let lanes =
        inputs.map(|(cfg, uniformity)| ActiveLanes::new(ctx, function, cfg, facts, uniformity));
    let lowering = Lowering {
        uniformity: uniformity.as_ref(),
        active_lanes: lanes.as_ref(),
        ..Lowering::of(facts, strategy)
    };
    lower(ctx, function.0, lowering, remarks)
}

/// The analyses that can make a difference to a function. Each takes in those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Needs {
    Nothing,
    Uniformity,
    ActiveLanes,
}

impl Needs {
    /// `None` if there is nothing to lower.
    fn of(ctx: &Context, function: Function, facts: &Facts) -> Option<Self> {
        let ops = function.ops_among(ctx, WAVE_OPS);
        if !ops.iter().any(|op| may_need_work(ctx, *op)) {
            return None;
        }
        let is_scan_alone = |op: &OpPtr| {
            op.opcode(ctx) == Opcode::Scan && !op.deref(ctx).get_result(1).has_users(ctx)
        };
        let fills_waves =
            ActiveLanes::fewest_launched(ctx, function, facts) == facts.target.wave_size();
        let mut asked = ops.iter().filter_map(|op| better_if_uniform(ctx, *op));
        let shortcut = LazyCell::new(|| Shortcut::new(ctx, function, facts));
        Some(if fills_waves || ops.iter().any(is_scan_alone) {
            Self::ActiveLanes
        } else if asked.all(|value| shortcut.is_uniform(ctx, value) == Some(false)) {
            Self::Nothing
        } else {
            Self::Uniformity
        })
    }
}

/// Whether a function may hold debug records, now or after inlining. Line tables need none.
fn describes_variables(module: &ModuleInfo) -> bool {
    let lists = module.metadata.named().iter().filter(|(name, _)| &**name == "llvm.dbg.cu");
    lists.flat_map(|(_, units)| units).any(|unit| match unit {
        Md::Ref(node) => module.metadata.text(*node).is_some_and(|text| text.contains("FullDebug")),
        _ => true,
    })
}

/// Whether a function may come to hold a tree. Plans run before the passes that make one out of an
/// atomic or a ladder.
fn may_get_whole_wave(ctx: &Context, function: Function) -> bool {
    let wave_ops = OpcodeSet::FOLDS.union(OpcodeSet::of(&[Opcode::Other]));
    let may_lead_there = |op: OpPtr| {
        wave_ops.contains(op.opcode(ctx)) || op.meaning(ctx).atomic || is_permute(ctx, op)
    };
    function.ops(ctx).into_iter().any(may_lead_there)
}

struct LowerWave {
    strategy: Strategy,
    has_debug_records: bool,
    stale: StaleDenials,
}

impl Pass for LowerWave {
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        self.has_debug_records = describes_variables(scope.module);
        self.stale = StaleDenials::find(
            scope,
            |_| Some(DENIAL),
            |ctx, function, _, _| may_get_whole_wave(ctx, function),
        )?;
        Ok(())
    }

    fn opcodes(&self) -> Option<OpcodeSet> {
        self.stale.is_empty().then_some(WAVE_OPS)
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        // SPIR-V has these operations itself.
        if scope.facts.spirv {
            return Ok(false);
        }
        let changed = self.stale.remove(scope);
        let Some(needs) = Needs::of(scope.ctx, scope.function, scope.facts) else {
            return Ok(changed);
        };
        let uniformity = (needs >= Needs::Uniformity).then(|| scope.analysis::<Uniformity>());
        let lanes = (needs == Needs::ActiveLanes).then(|| scope.analysis::<ActiveLanes>());
        let lowering = Lowering {
            has_debug_records: Some(self.has_debug_records),
            has_planned_for_callers: true,
            uniformity: uniformity.as_deref(),
            active_lanes: lanes.as_deref(),
            ..Lowering::of(scope.facts, self.strategy)
        };
        Ok(lower(scope.ctx, scope.function.0, lowering, scope.remarks) | changed)
    }
}

fn create(options: &Options) -> Box<dyn Pass> {
    let strategy = match options.get("strategy") {
        "dpp" => Strategy::Dpp,
        "iterative" => Strategy::Iterative,
        _ => Strategy::Auto,
    };
    Box::new(LowerWave { strategy, has_debug_records: false, stale: StaleDenials::default() })
}

pub(crate) const PASS: PassInfo = PassInfo::new(
    "lower-wave",
    "Lowers votes, shuffles, reductions and scans to ballots, DPP moves, permutes or loops.",
    &[OptionInfo::new(
        "strategy",
        &["auto", "dpp", "iterative"],
        "How values that differ by lane are combined: by cost, with DPP moves, or in a loop over the lanes.",
    )],
    create,
);
