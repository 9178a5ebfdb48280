//! Folds that visit the active lanes one by one, lowest first.
//!
//! Every lane runs every iteration, and only active lanes are read, so no mode is switched. The
//! code is right on every chip.

use wavefold_dialects::{gpu::Id, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::Target;

use super::demand::{Demand, Extent, Folded};
use crate::masks;

pub(super) fn fold(
    b: &mut Builder,
    target: Target,
    Demand { combiner, extent, .. }: Demand,
    value: Value,
    identity: Value,
) -> Folded {
    let ty = b.type_of(value);
    let cluster =
        if let Extent::Cluster(lanes) = extent { Some((b.id(Id::Lane), lanes)) } else { None };
    let mut initial = vec![masks::active_lanes(b, target), identity];
    if matches!(extent, Extent::Exclusive | Extent::Inclusive) {
        initial.push(b.poison(ty));
    }
    let last = b.repeat_until(initial, |b, carried| {
        let (waiting, before) = (carried[0], carried[1]);
        let (lane, wide_lane) = masks::lowest(b, waiting);
        let next = b.read_lane(value, lane);
        // Written before the sum goes on, the prefix needs no register of its own.
        let mut prefixes =
            (extent == Extent::Exclusive).then(|| b.write_lane(before, lane, carried[2]));
        let mut after = b.combine(combiner, before, next);
        if let Some((own_lane, lanes)) = cluster {
            let distance = b.xor(own_lane, lane);
            let is_neighbour = b.icmp_const(ICmp::ULT, distance, lanes.into());
            after = b.select(is_neighbour, after, before);
        }
        if extent == Extent::Inclusive {
            prefixes = Some(b.write_lane(after, lane, carried[2]));
        }
        let waiting = without_bit(b, waiting, wide_lane);
        (b.icmp_const(ICmp::EQ, waiting, 0), [waiting, after].into_iter().chain(prefixes).collect())
    });
    match cluster {
        Some(_) => Folded { own: Some(last[1]), total: None },
        None => Folded { own: last.get(2).copied(), total: Some(last[1]) },
    }
}

fn without_bit(b: &mut Builder, mask: Value, number: Value) -> Value {
    let ty = b.type_of(mask);
    let one = b.int(ty, 1);
    let bit = b.shl(one, number);
    let others = b.not(bit);
    b.and(mask, others)
}
