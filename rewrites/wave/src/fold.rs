//! Reductions and scans, which are *folds* here.

mod ballots;
mod iterative;
mod padding;
mod tree;

use std::any::TypeId;

use wavefold_dialects::{
    OpcodeSet,
    gpu::{Combiner, Reduction, Scan},
    prelude::*,
};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, Root, require};
use wavefold_target::Target;

pub(crate) use self::ballots::{CountFlags, FoldUniform};
use self::padding::Padding;
use crate::{Strategy, words::word_count};

/// Whose values a lane's own result combines.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// Nothing but the total is used.
    Total,
    /// An aligned cluster of this many lanes, fewer than the wave has.
    Cluster(u32),
    Exclusive,
    Inclusive,
}

/// What the users of a fold need.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    combiner: Combiner,
    extent: Extent,
    total: bool,
}

/// The results that a [`Demand`] asks for.
struct Folded {
    own: Option<Value>,
    total: Option<Value>,
}

impl Folded {
    fn map(self, mut convert: impl FnMut(Value) -> Value) -> Self {
        Self { own: self.own.map(&mut convert), total: self.total.map(convert) }
    }
}

/// A `gpu.reduce` or a `gpu.scan`.
#[derive(Clone, Copy)]
pub(crate) struct Fold(OpPtr);

const FOLDS: OpcodeSet = OpcodeSet::of(&[Opcode::Reduce, Opcode::Scan]);

impl Root for Fold {
    fn of(ctx: &Context, op: OpPtr) -> Option<Self> {
        FOLDS.contains(op.opcode(ctx)).then_some(Self(op))
    }

    fn op_types() -> Vec<TypeId> {
        FOLDS.op_types()
    }
}

impl Fold {
    fn value(self, ctx: &Context) -> Value {
        self.0.operand(ctx, 0)
    }

    fn demand(self, ctx: &Context, target: Target) -> Match<Demand> {
        let is_wide_float = matches!(self.0.result_type(ctx).shape(ctx).0, TypeKind::Float(float) if float.bits() > 64);
        require!(!is_wide_float, "no chip computes with floats wider than a double");
        if let Some(Reduction { combiner, cluster }) = self.0.try_props(ctx) {
            let extent = cluster
                .filter(|lanes| *lanes < target.wave_size())
                .map_or(Extent::Total, Extent::Cluster);
            return Ok(Demand { combiner, extent, total: extent == Extent::Total });
        }
        let Scan { combiner, inclusive } = self.0.props(ctx);
        let is_used = |index| !self.0.deref(ctx).get_result(index).users(ctx).is_empty();
        Ok(match is_used(0) {
            true => Demand {
                combiner,
                extent: if inclusive { Extent::Inclusive } else { Extent::Exclusive },
                total: is_used(1),
            },
            false => Demand { combiner, extent: Extent::Total, total: true },
        })
    }

    fn replace(self, b: &mut Builder, folded: Folded) {
        let ty = self.0.result_type(b.ctx);
        if self.0.opcode(b.ctx) == Opcode::Reduce {
            return b
                .replace(self.0, folded.own.or(folded.total).expect("a reduction has a result"));
        }
        let results =
            [folded.own, folded.total].map(|result| result.unwrap_or_else(|| b.poison(ty)));
        b.replace_results(self.0, results.into());
    }
}

/// How the values of all lanes are combined.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Method {
    Tree,
    Loop,
}

/// A fold of values that differ by lane  =>  a tree of DPP moves, or a loop over the lanes.
pub(crate) struct FoldLanes {
    pub target: Target,
    /// The most lanes that are ever active.
    pub lanes: u32,
    pub strategy: Strategy,
}

impl FoldLanes {
    /// Compares the instructions that each method executes when every lane is active.
    fn cheaper(&self, ctx: &Context, ty: TypeHandle, extent: Extent) -> Method {
        const MODE_SWITCHES: u32 = 4;
        const LOOP_CONTROL: u32 = 5;
        let (wave, words) = (self.target.wave_size(), word_count(ctx, ty));
        let span = if let Extent::Cluster(lanes) = extent { lanes } else { wave };
        // A step of the tree copies the identity, moves and combines; one of the loop reads, writes and combines.
        let step = 3 * words;
        let tree = MODE_SWITCHES + span.ilog2() * step;
        let iterative = self.lanes * (LOOP_CONTROL + step);
        // For a 32-bit integer, a step of the tree is a single instruction.
        let is_fused = matches!(ty.kind(ctx), TypeKind::Int(..=32));
        if is_fused || tree <= iterative { Method::Tree } else { Method::Loop }
    }
}

impl Pattern for FoldLanes {
    const NAME: &'static str = "fold-lanes";
    type Root = Fold;
    type Plan = (Demand, Method);

    fn check(&self, ctx: &Context, fold: Fold) -> Match<Self::Plan> {
        let demand = fold.demand(ctx, self.target)?;
        let method = match self.strategy {
            _ if !tree::is_possible(self.target, demand.extent) => Method::Loop,
            Strategy::Iterative => Method::Loop,
            Strategy::Dpp => Method::Tree,
            Strategy::Auto => self.cheaper(ctx, fold.0.result_type(ctx), demand.extent),
        };
        Ok((demand, method))
    }

    fn explain(&self, _: &Context, _: Fold, &(demand, _): &Self::Plan) -> Option<Miss> {
        let is_forced =
            self.strategy != Strategy::Iterative && !tree::is_possible(self.target, demand.extent);
        is_forced.then(|| {
            Miss::new("lanes are combined in a loop, since DPP differs by chip")
                .with_help("name the chip")
        })
    }

    fn rewrite(&self, b: &mut Builder, fold: Fold, (demand, method): Self::Plan) {
        let value = fold.value(b.ctx);
        if demand.extent == Extent::Cluster(1) {
            return b.replace(fold.0, value);
        }
        let padding = Padding::of(b.ctx, value, demand.combiner);
        let padded = padding.add(b, value);
        let folded = match method {
            Method::Tree => tree::fold(b, self.target, demand, padded),
            Method::Loop => iterative::fold(b, self.target, demand, padded),
        };
        let folded = folded.map(|result| padding.remove(b, result));
        fold.replace(b, folded);
    }
}
