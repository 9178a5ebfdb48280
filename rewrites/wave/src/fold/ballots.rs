//! Folds that only have to count lanes.

use wavefold_dialects::{gpu::Combiner, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};
use wavefold_target::Target;

use super::demand::{Demand, Extent, Fold, Folded};
use crate::{lowering::Lowering, masks};

/// The demand of a fold over the whole wave.
fn wave_demand(ctx: &Context, fold: Fold, target: Target) -> Match<Demand> {
    let demand = fold.demand(ctx, target).map_err(|_| Miss::unrelated())?;
    require!(!matches!(demand.extent, Extent::Cluster(_)));
    Ok(demand)
}

/// A fold of `n` copies of `x`  =>  `n * x` for a sum, `n % 2 * x` for a xor, and `x` for an
/// idempotent operation.
pub(crate) struct FoldUniform<'a>(pub Lowering<'a>);

impl Pattern for FoldUniform<'_> {
    const NAME: &'static str = "fold-uniform";
    type Root = Fold;
    type Plan = Demand;

    fn benefit(&self) -> u32 {
        3
    }

    fn check(&self, ctx: &Context, fold: Fold) -> Match<Demand> {
        let (demand, value) = (wave_demand(ctx, fold, self.0.target)?, fold.value(ctx));
        require!(self.0.is_uniform(ctx, value, fold.0));
        require!(match demand.combiner {
            Combiner::Add | Combiner::Xor => matches!(value.type_kind(ctx), TypeKind::Int(_)),
            Combiner::Mul | Combiner::FAdd | Combiner::FMul => false,
            _ => true,
        });
        Ok(demand)
    }

    fn rewrite(&self, b: &mut Builder, fold: Fold, demand: Demand) {
        let value = fold.value(b.ctx);
        let folded = match demand.combiner {
            Combiner::Add | Combiner::Xor => multiples(b, self.0.target, demand, value),
            _ => repeats(b, demand, value),
        };
        fold.replace(b, folded);
    }
}

fn multiples(b: &mut Builder, target: Target, demand: Demand, value: Value) -> Folded {
    let below = (demand.extent != Extent::Total).then(|| {
        let rank = b.lane_rank();
        if demand.extent == Extent::Inclusive { b.binary_const(Opcode::Add, rank, 1) } else { rank }
    });
    let everyone = demand.total.then(|| masks::count_active(b, target));
    let times = |copies| {
        let copies = if demand.combiner == Combiner::Xor {
            b.binary_const(Opcode::And, copies, 1)
        } else {
            copies
        };
        let ty = b.type_of(value);
        let copies = b.resize(copies, ty);
        if value.as_uint(b.ctx) == Some(1) { copies } else { b.mul(value, copies) }
    };
    Folded { own: below, total: everyone }.map(times)
}

fn repeats(b: &mut Builder, demand: Demand, value: Value) -> Folded {
    let own = match demand.extent {
        Extent::Exclusive => {
            let ty = b.type_of(value);
            let (rank, identity) = (b.lane_rank(), b.identity(demand.combiner, ty));
            let is_first = b.icmp_const(ICmp::EQ, rank, 0);
            b.select(is_first, identity, value)
        }
        _ => value,
    };
    Folded { own: Some(own), total: Some(value) }
}

/// What a fold of flags makes of the number of lanes that it counts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tally {
    /// The sum of the flags, cut off to the result's width.
    Sum,
    /// Whether a flag is set.
    Any,
    /// Whether no flag is clear. It counts the clear ones.
    All,
}

/// A fold of an `i1`, or a sum of a zero-extended one  =>  a count of the bits in its ballot.
pub(crate) struct CountFlags(pub Target);

fn flag_of(ctx: &Context, value: Value) -> Option<Value> {
    let narrow =
        value.defined_by(ctx, Opcode::ZExt).map_or(value, |extension| extension.operand(ctx, 0));
    (narrow.type_kind(ctx) == TypeKind::Int(1)).then_some(narrow)
}

impl Pattern for CountFlags {
    const NAME: &'static str = "count-flags";
    type Root = Fold;
    type Plan = (Demand, Tally);

    fn benefit(&self) -> u32 {
        2
    }

    fn check(&self, ctx: &Context, fold: Fold) -> Match<Self::Plan> {
        use Combiner::*;
        let (demand, value) = (wave_demand(ctx, fold, self.0)?, fold.value(ctx));
        let flag = flag_of(ctx, value).ok_or_else(Miss::unrelated)?;
        require!(flag == value || demand.combiner == Add);
        // As a signed number, a set flag is -1.
        let tally = match demand.combiner {
            Add | Xor => Tally::Sum,
            Or | UMax | SMin => Tally::Any,
            _ => Tally::All,
        };
        Ok((demand, tally))
    }

    fn rewrite(&self, b: &mut Builder, fold: Fold, (demand, tally): Self::Plan) {
        let (value, word) = (fold.value(b.ctx), b.int_type(32));
        let flag = flag_of(b.ctx, value).expect("the operand is a flag");
        // One poison flag would spoil the ballot, and so the prefixes of the lanes below it.
        let flag = if demand.extent == Extent::Total { flag } else { b.freeze(flag) };
        let counted = if tally == Tally::All { b.not(flag) } else { flag };
        let mask = b.ballot(counted, self.0.wave_size());
        let own = (demand.extent != Extent::Total).then(|| {
            let below = masks::count_below(b, mask);
            let own = (demand.extent == Extent::Inclusive).then(|| b.resize(counted, word));
            own.map_or(below, |own| b.add(below, own))
        });
        let total = demand.total.then(|| masks::count(b, mask));
        let folded = Folded { own, total }.map(|count| match tally {
            Tally::Sum => b.resize(count, value.get_type(b.ctx)),
            Tally::Any => b.icmp_const(ICmp::NE, count, 0),
            Tally::All => b.icmp_const(ICmp::EQ, count, 0),
        });
        fold.replace(b, folded);
    }
}
