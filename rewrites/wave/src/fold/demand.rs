//! A fold, and what its users need of it.

use std::any::TypeId;

use wavefold_dialects::{
    OpcodeSet,
    gpu::{Combiner, Reduction, Scan},
    prelude::*,
};
use wavefold_rewrite::{Builder, Match, Root, require};
use wavefold_target::Target;

/// Whose values a lane's own result combines.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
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
    pub(super) combiner: Combiner,
    pub(super) extent: Extent,
    pub(super) total: bool,
}

impl Demand {
    /// Whether no lane needs the value of a higher one.
    pub(super) fn looks_only_down(self) -> bool {
        matches!(self.extent, Extent::Exclusive | Extent::Inclusive) && !self.total
    }
}

/// The results that a [`Demand`] asks for.
pub(super) struct Folded {
    pub own: Option<Value>,
    pub total: Option<Value>,
}

impl Folded {
    pub fn map(self, mut convert: impl FnMut(Value) -> Value) -> Self {
        Self { own: self.own.map(&mut convert), total: self.total.map(convert) }
    }
}

/// A `gpu.reduce` or a `gpu.scan`.
#[derive(Clone, Copy)]
pub(crate) struct Fold(pub OpPtr);

impl Root for Fold {
    fn of(ctx: &Context, op: OpPtr) -> Option<Self> {
        OpcodeSet::FOLDS.contains(op.opcode(ctx)).then_some(Self(op))
    }

    fn op_types() -> Vec<TypeId> {
        OpcodeSet::FOLDS.op_types()
    }
}

impl Fold {
    pub(super) fn value(self, ctx: &Context) -> Value {
        self.0.operand(ctx, 0)
    }

    pub(super) fn demand(self, ctx: &Context, target: Target) -> Match<Demand> {
        let is_wide_float = matches!(self.0.result_type(ctx).shape(ctx).0, TypeKind::Float(float) if float.bits() > 64);
        require!(!is_wide_float, "no chip computes with floats wider than a double");
        if let Some(Reduction { combiner, cluster }) = self.0.try_props(ctx) {
            let extent = cluster
                .filter(|lanes| *lanes < target.wave_size())
                .map_or(Extent::Total, Extent::Cluster);
            return Ok(Demand { combiner, extent, total: extent == Extent::Total });
        }
        let Scan { combiner, inclusive } = self.0.props(ctx);
        let is_used = |index| self.0.deref(ctx).get_result(index).has_users(ctx);
        Ok(match is_used(0) {
            true => Demand {
                combiner,
                extent: if inclusive { Extent::Inclusive } else { Extent::Exclusive },
                total: is_used(1),
            },
            false => Demand { combiner, extent: Extent::Total, total: true },
        })
    }

    pub(super) fn replace(self, b: &mut Builder, folded: Folded) {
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
