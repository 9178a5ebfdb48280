//! Reductions and scans, which are *folds* here.

mod ballots;
mod demand;
mod iterative;
mod padding;
mod tree;

use wavefold_dialects::{gpu::Combiner, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern};

pub(crate) use self::ballots::{CountFlags, FoldUniform};
use self::{
    demand::{Demand, Extent, Fold},
    padding::Padding,
    tree::Mode,
};
use crate::{
    lowering::{Lowering, Presence, Strategy},
    words::word_count,
};

/// How the values of all lanes are combined.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Method {
    Tree(Mode),
    Loop,
}

/// A fold of values that differ by lane  =>  a tree of DPP moves, or a loop over the lanes.
pub(crate) struct FoldLanes<'a>(pub Lowering<'a>);

impl FoldLanes<'_> {
    /// Compares the instructions that each method executes when every lane is active.
    fn is_loop_cheaper(&self, ctx: &Context, ty: TypeHandle, extent: Extent) -> bool {
        const MODE_SWITCHES: u32 = 4;
        const LOOP_CONTROL: u32 = 5;
        let (wave, words) = (self.0.target.wave_size(), word_count(ctx, ty));
        let span = if let Extent::Cluster(lanes) = extent { lanes } else { wave };
        // A step of the tree copies the identity, moves and combines; one of the loop reads, writes and combines.
        let step = 3 * words;
        let tree = MODE_SWITCHES + span.ilog2() * step;
        let iterative = self.0.lanes * (LOOP_CONTROL + step);
        // For a 32-bit integer, a step of the tree is a single instruction.
        let is_fused = matches!(ty.kind(ctx), TypeKind::Int(..=32));
        !is_fused && iterative < tree
    }

    fn mode(&self, ctx: &Context, fold: Fold, demand: Demand) -> Mode {
        match self.0.presence(ctx, fold.0) {
            Presence::All => Mode::ActiveLanes,
            Presence::Lowest if demand.looks_only_down() => Mode::ActiveLanes,
            _ => Mode::WholeWave(self.0.whole_wave(ctx, fold.0)),
        }
    }
}

impl Pattern for FoldLanes<'_> {
    const NAME: &'static str = "fold-lanes";
    type Root = Fold;
    type Plan = (Demand, Method);

    fn check(&self, ctx: &Context, fold: Fold) -> Match<Self::Plan> {
        let demand = fold.demand(ctx, self.0.target)?;
        let loops = self.0.require_loops(ctx, fold.0);
        if !tree::is_possible(self.0.target, demand.extent) {
            return loops.map(|()| (demand, Method::Loop));
        }
        let takes_loop = match self.0.strategy {
            _ if loops.is_err() => false,
            Strategy::Iterative => true,
            Strategy::Dpp => false,
            Strategy::Auto => self.is_loop_cheaper(ctx, fold.0.result_type(ctx), demand.extent),
        };
        Ok((
            demand,
            if takes_loop { Method::Loop } else { Method::Tree(self.mode(ctx, fold, demand)) },
        ))
    }

    fn explain(&self, _: &Context, _: Fold, &(demand, method): &Self::Plan) -> Option<Miss> {
        match (method, self.0.strategy == Strategy::Iterative) {
            (Method::Tree(_), true) => Some(Miss::new(
                "lanes are combined in a tree, since the region must stay one block",
            )),
            (Method::Loop, false) if !tree::is_possible(self.0.target, demand.extent) => Some(
                Miss::new("lanes are combined in a loop, since DPP differs by chip")
                    .with_help("name the chip"),
            ),
            _ => None,
        }
    }

    fn rewrite(&self, b: &mut Builder, fold: Fold, (demand, method): Self::Plan) {
        let value = fold.value(b.ctx);
        if demand.extent == Extent::Cluster(1) {
            return b.replace(fold.0, value);
        }
        let padding = Padding::of(b.ctx, value, demand.combiner);
        let padded = padding.add(b, value);
        let ty = b.type_of(padded);
        let identity = match demand.combiner {
            Combiner::FAdd if self.0.sums_from_positive_zero => b.constant(ty, Constant::Zero),
            combiner => b.identity(combiner, ty),
        };
        let mut folded = match method {
            Method::Tree(mode) => tree::fold(b, self.0.target, demand, mode, padded, identity),
            Method::Loop => iterative::fold(b, self.0.target, demand, padded, identity),
        };
        if matches!(method, Method::Tree(Mode::WholeWave(_))) && demand.extent == Extent::Total {
            folded.total =
                folded.total.map(|total| self.unless_alone(b, demand, total, padded, identity));
        }
        let folded = folded.map(|result| padding.remove(b, result));
        fold.replace(b, folded);
    }
}

impl FoldLanes<'_> {
    /// In a kernel of one work-item LLVM takes every value for uniform, and drops the lane reads and
    /// the `permlane64` that end a tree of 64 lanes. So a lone lane takes its own value.
    fn unless_alone(
        &self,
        b: &mut Builder,
        demand: Demand,
        total: Value,
        own: Value,
        identity: Value,
    ) -> Value {
        if !self.0.may_run_alone || self.0.target.wave_size() != 64 {
            return total;
        }
        let lanes = crate::masks::count_active(b, self.0.target);
        let (is_alone, mut own) = (b.icmp_const(ICmp::EQ, lanes, 1), b.read_first_lane(own));
        if self.0.sums_from_positive_zero {
            own = b.combine(demand.combiner, identity, own);
        }
        b.select(is_alone, own, total)
    }
}
