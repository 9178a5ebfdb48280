//! The pass `simplify-shuffles`.
//!
//! A shuffle arrives from HIP as arithmetic on the lane's number and a `ds_bpermute`, which is a
//! round trip through the LDS unit. The pass evaluates that arithmetic for each lane, works out
//! which lanes' results are used, and gives those the same values by cheaper means.

mod apply;
mod descent;
mod ladder;
mod origins;
mod permute;
mod plan;
mod raise;
mod scalar;
mod step;
mod unroll;

use pliron::result::Result;
use rustc_hash::FxHashSet;
use wavefold_analysis::{ActiveLanes, Cycles, LaneValues, Uniformity};
use wavefold_dialects::{Cfg, Convention, OpcodeSet, prelude::*};
use wavefold_pass::{Facts, FunctionScope, Pass, PassInfo};
use wavefold_rewrite::{Match, Remarks, erase_unreachable_blocks, require};

use self::{
    ladder::Ladder,
    permute::Permute,
    plan::{Plan, Planner, Single},
    unroll::Unrolling,
};

const NAME: &str = "simplify-shuffles";
const PERMUTES: OpcodeSet = OpcodeSet::of(&[Opcode::Call, Opcode::Shuffle]);

pub(crate) const PASS: PassInfo = PassInfo::new(
    NAME,
    "Turns permutes with a known pattern into lane reads, DPP moves, swizzles, reductions and scans.",
    &[],
    |_| Box::new(SimplifyShuffles),
);

pub(crate) fn is_permute(ctx: &Context, op: OpPtr) -> bool {
    Permute::of(ctx, op).is_some()
}

struct SimplifyShuffles;

impl Pass for SimplifyShuffles {
    fn opcodes(&self) -> Option<OpcodeSet> {
        Some(PERMUTES)
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let (ctx, function, facts) = (&*scope.ctx, scope.function, scope.facts);
        let ops = function.ops_among(ctx, PERMUTES);
        let permutes: Vec<_> = ops.into_iter().filter_map(|op| Permute::of(ctx, op)).collect();
        if permutes.is_empty() || facts.spirv || facts.optnone {
            return Ok(false);
        }
        if let Err(miss) = check_function(ctx, function, facts) {
            for permute in permutes.iter().filter(|permute| permute.gives_zero()) {
                scope.remarks.missed(ctx, permute.op, NAME, miss.clone());
            }
            return Ok(false);
        }
        let unrolled = unroll_loops(scope, &permutes);
        let ctx = &*scope.ctx;
        let (cfg, uniformity) = (scope.analysis::<Cfg>(), scope.analysis::<Uniformity>());
        let active = scope.analysis::<ActiveLanes>();
        let mut plan = Planner::new(ctx, facts, &cfg, &uniformity, &active).plan();
        let changes = announce(ctx, &mut plan, scope.remarks);
        if changes {
            apply::apply(scope.ctx, function, facts.target, &plan);
        }
        Ok(changes || unrolled)
    }
}

fn unroll_loops(scope: &mut FunctionScope, permutes: &[Permute]) -> bool {
    let (cfg, cycles) = (scope.analysis::<Cfg>(), scope.analysis::<Cycles>());
    let (mut values, mut tried, mut loops) = (None, FxHashSet::default(), Vec::new());
    for &permute in permutes {
        let block = cfg.number(permute.op.block(scope.ctx));
        let Some(cycle) = block.and_then(|block| cycles.innermost(block)) else { continue };
        let values =
            values.get_or_insert_with(|| LaneValues::new(scope.ctx, &cfg, scope.facts, None));
        if permute.sources(scope.ctx, scope.facts.target, values).is_some() || !tried.insert(cycle)
        {
            continue;
        }
        let what = "the loop that counts this shuffle's distance is unrolled";
        match Unrolling::plan(scope, values, cycle, permute) {
            Ok(plan) if scope.remarks.may_apply(scope.ctx, permute.op, NAME, what) => {
                loops.push(plan)
            }
            Ok(_) => {}
            Err(miss) => scope.remarks.missed(scope.ctx, permute.op, NAME, miss),
        }
    }
    if loops.is_empty() {
        return false;
    }
    loops.iter().for_each(|plan| plan.apply(scope.ctx));
    let body = scope.function.0.deref(scope.ctx).get_region(0);
    erase_unreachable_blocks(scope.ctx, body);
    scope.analyses.clear();
    true
}

fn check_function(ctx: &Context, function: Function, facts: &Facts) -> Match<()> {
    require!(
        !facts.target.is_generic(),
        "how lanes can be reached differs by chip",
        "name the chip"
    );
    // A permute may then run with more lanes than a ballot or a branch beside it.
    let is_whole_wave = |op: OpPtr| op.meaning(ctx).input == Opcode::StrictWwm.meaning().input;
    require!(
        facts.convention != Convention::PixelShader
            && !function.ops(ctx).into_iter().any(is_whole_wave),
        "the function switches lanes on by itself"
    );
    Ok(())
}

/// Leaves a remark on each ladder and each other permute, and keeps of the plan what may fire.
/// Returns whether anything does.
fn announce(ctx: &Context, plan: &mut Plan, remarks: &mut Remarks) -> bool {
    let mut may_replace = |ladder: &Ladder, how: String| {
        remarks.may_apply(ctx, ladder.steps[0].permutes[0], NAME, format!("these shuffles {how}"))
    };
    plan.raised.retain(|(ladder, raised)| may_replace(ladder, raised.describe()));
    plan.tested.retain(|tested| {
        let lanes = 1 << tested.numbering.bits;
        may_replace(
            &tested.ladder,
            format!("take a shortcut if work-items count up in each {lanes} lanes"),
        )
    });
    plan.singles.retain(|(permute, single)| {
        let means = match single {
            Ok(Single::Route(route)) => route.describe(),
            Ok(Single::OneLane { .. }) => "a read of one lane".into(),
            Err(miss) => {
                remarks.missed(ctx, permute.op, NAME, miss.clone());
                return false;
            }
        };
        remarks.may_apply(ctx, permute.op, NAME, format!("the shuffle takes {means}"))
    });
    !(plan.raised.is_empty() && plan.tested.is_empty() && plan.singles.is_empty())
}
