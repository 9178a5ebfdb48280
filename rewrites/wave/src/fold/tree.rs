//! Folds in a logarithmic number of steps.
//!
//! The steps pass values through inactive lanes, so they run in whole-wave mode with the identity
//! in those lanes. That also covers the lanes that a partial wave lacks.

use wavefold_dialects::{amdgpu::DppMove, gpu::Combiner, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::{Dpp, Target};

use super::{Demand, Extent, Folded};
use crate::exchange::{Exchange, HALF, ROW, dpp_or_zero, other_row};

const ODD_ROWS: u8 = 0b1010;
const UPPER_ROWS: u8 = 0b1100;
const OWN_LANE: Dpp = Dpp::QuadPerm([0, 1, 2, 3]);

/// A cluster needs only exchanges, which every chip has. The rest needs DPP.
pub(super) fn is_possible(target: Target, extent: Extent) -> bool {
    matches!(extent, Extent::Cluster(_)) || target.supports_dpp(Dpp::RowShr(1))
}

pub(super) fn fold(b: &mut Builder, target: Target, demand: Demand, value: Value) -> Folded {
    let ty = b.type_of(value);
    let tree =
        Tree { target, combiner: demand.combiner, identity: b.identity(demand.combiner, ty) };
    let whole = b.set_inactive(value, tree.identity);
    match demand.extent {
        Extent::Total => {
            let total = tree.reduce(b, whole);
            Folded { own: None, total: Some(b.strict_wwm(total)) }
        }
        Extent::Cluster(lanes) => {
            let own = tree.reduce_clusters(b, whole, lanes);
            Folded { own: Some(b.strict_wwm(own)), total: None }
        }
        Extent::Exclusive | Extent::Inclusive => tree.scan(b, demand, value, whole),
    }
}

struct Tree {
    target: Target,
    combiner: Combiner,
    identity: Value,
}

impl Tree {
    /// Gives each lane the total of its cluster, of up to 32 lanes.
    fn reduce_clusters(&self, b: &mut Builder, value: Value, lanes: u32) -> Value {
        // All lanes of a finished group agree, so mirroring serves as well as flipping one bit,
        // and every chip can mirror.
        [1, 2, 7, 15, 16].into_iter().take(lanes.ilog2() as usize).fold(value, |partial, mask| {
            let other =
                Exchange::of(self.target, mask).expect("the mask is below 32").build(b, partial);
            b.combine(self.combiner, other, partial)
        })
    }

    /// Gives every lane the total of the wave.
    fn reduce(&self, b: &mut Builder, value: Value) -> Value {
        if self.target.supports_dpp(Dpp::RowBcast15) {
            // Only the last lane has to be right, so the other rows need no masking.
            let rows = self.reduce_clusters(b, value, ROW);
            let total =
                [Dpp::RowBcast15, Dpp::RowBcast31].into_iter().fold(rows, |partial, control| {
                    let lower = dpp_or_zero(b, partial, control);
                    b.combine(self.combiner, lower, partial)
                });
            return read(b, total, self.target.wave_size() - 1);
        }
        let halves = self.reduce_clusters(b, value, HALF);
        let (one, other) = match self.target.wave_size() {
            HALF => return halves,
            _ if self.target.has_permlane64() => (halves, b.permlane64(halves)),
            _ => (read(b, halves, 0), read(b, halves, HALF)),
        };
        b.combine(self.combiner, one, other)
    }

    fn scan(&self, b: &mut Builder, demand: Demand, value: Value, whole: Value) -> Folded {
        let inclusive = self.inclusive_scan(b, whole);
        // Taking a lane's own value out again is cheaper than shifting the wave.
        let inverse = match self.combiner {
            Combiner::Add => Some(Opcode::Sub),
            Combiner::Xor => Some(Opcode::Xor),
            _ => None,
        };
        let is_exclusive = demand.extent == Extent::Exclusive;
        let prefix =
            if is_exclusive && inverse.is_none() { self.shift_up(b, inclusive) } else { inclusive };
        let total = demand.total.then(|| read(b, inclusive, self.target.wave_size() - 1));
        let total = total.map(|total| b.strict_wwm(total));
        let prefix = b.strict_wwm(prefix);
        let own = inverse
            .filter(|_| is_exclusive)
            .map_or(prefix, |inverse| b.binary(inverse, prefix, value));
        Folded { own: Some(own), total }
    }

    /// Scans each row with steps that double, then carries the last lane of a row into those above.
    fn inclusive_scan(&self, b: &mut Builder, value: Value) -> Value {
        let rows = [1, 2, 4, 8].into_iter().fold(value, |partial, distance| {
            self.step(b, partial, partial, Dpp::RowShr(distance).into())
        });
        let into = |row_mask, control: Dpp| DppMove { row_mask, ..control.into() };
        if self.target.supports_dpp(Dpp::RowBcast15) {
            let halves = self.step(b, rows, rows, into(ODD_ROWS, Dpp::RowBcast15));
            return self.step(b, halves, halves, into(UPPER_ROWS, Dpp::RowBcast31));
        }
        let carry = other_row(b, rows, |_| ROW - 1);
        let halves = self.step(b, rows, carry, into(ODD_ROWS, OWN_LANE));
        if self.target.wave_size() == HALF {
            return halves;
        }
        let carry = read(b, halves, HALF - 1);
        self.step(b, halves, carry, into(UPPER_ROWS, OWN_LANE))
    }

    /// Combines `partial` with what a move fetches from `source`, in the lanes that it writes.
    fn step(&self, b: &mut Builder, partial: Value, source: Value, fetch: DppMove) -> Value {
        let lower = b.dpp(self.identity, source, fetch);
        b.combine(self.combiner, partial, lower)
    }

    /// Gives each lane the value of the one below it, and the first lane the identity.
    fn shift_up(&self, b: &mut Builder, value: Value) -> Value {
        if self.target.supports_dpp(Dpp::WaveShr) {
            return b.dpp(self.identity, value, Dpp::WaveShr);
        }
        let within_rows = b.dpp(self.identity, value, Dpp::RowShr(1));
        (ROW..self.target.wave_size()).step_by(ROW as usize).fold(within_rows, |shifted, first| {
            let (below, first) = (read(b, value, first - 1), b.i32(first as i32));
            b.write_lane(below, first, shifted)
        })
    }
}

fn read(b: &mut Builder, value: Value, lane: u32) -> Value {
    let lane = b.i32(lane as i32);
    b.read_lane(value, lane)
}
