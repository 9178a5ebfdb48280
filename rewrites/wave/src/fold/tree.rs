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
        let pairs_zero = self.target.wave_size() == HALF && self.identity.as_uint(b.ctx) == Some(0);
        // All lanes of a finished group agree, so mirroring serves as well as flipping one bit,
        // and every chip can mirror.
        [1, 2, 7, 15, 16].into_iter().take(lanes.ilog2() as usize).fold(value, |partial, mask| {
            let other = match Exchange::of(self.target, mask).expect("the mask is below 32") {
                // Any lane of the other row will do, and selectors of 0 need no register.
                Exchange::Rows { .. } => other_row(b, partial, |_| 0),
                // Naming the zero has `llc` load it here, paired with another move, and not on its
                // own for the address of an atomic that follows.
                Exchange::Dpp(control) if mask == 1 && pairs_zero => {
                    b.dpp(self.identity, partial, control)
                }
                exchange => exchange.build(b, partial),
            };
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
        let (inclusive, carries) = self.inclusive_scan(b, whole);
        // Taking a lane's own value out again is cheaper than shifting the wave.
        let inverse = match self.combiner {
            Combiner::Add => Some(Opcode::Sub),
            Combiner::Xor => Some(Opcode::Xor),
            _ => None,
        };
        let is_exclusive = demand.extent == Extent::Exclusive;
        let prefix = if is_exclusive && inverse.is_none() {
            self.shift_up(b, inclusive, &carries)
        } else {
            inclusive
        };
        let total = demand.total.then(|| read(b, inclusive, self.target.wave_size() - 1));
        let prefix = b.strict_wwm(prefix);
        let total = total.map(|total| b.strict_wwm(total));
        let own = inverse
            .filter(|_| is_exclusive)
            .map_or(prefix, |inverse| b.binary(inverse, prefix, value));
        Folded { own: Some(own), total }
    }

    /// Scans each row with steps that double, then carries the last lane of a row into those above.
    /// Also returns the carries, which together give each lane the total of the rows below its own.
    fn inclusive_scan(&self, b: &mut Builder, value: Value) -> (Value, Vec<Value>) {
        let mut partial = [1, 2, 4, 8].into_iter().fold(value, |partial, distance| {
            let lower = b.dpp(self.identity, partial, Dpp::RowShr(distance));
            b.combine(self.combiner, partial, lower)
        });
        let mut carries = Vec::new();
        let steps = [(ODD_ROWS, Dpp::RowBcast15), (UPPER_ROWS, Dpp::RowBcast31)];
        for (row_mask, broadcast) in
            steps.into_iter().take((self.target.wave_size() / HALF) as usize)
        {
            let (source, control) = match broadcast {
                _ if self.target.supports_dpp(broadcast) => (partial, broadcast),
                Dpp::RowBcast15 => (other_row(b, partial, |_| ROW - 1), OWN_LANE),
                _ => (read(b, partial, HALF - 1), OWN_LANE),
            };
            let carry = b.dpp(self.identity, source, DppMove { row_mask, ..control.into() });
            partial = b.combine(self.combiner, partial, carry);
            carries.push(carry);
        }
        (partial, carries)
    }

    /// Gives each lane the inclusive prefix of the one below it, and the first lane the identity.
    fn shift_up(&self, b: &mut Builder, inclusive: Value, carries: &[Value]) -> Value {
        if self.target.supports_dpp(Dpp::WaveShr) {
            return b.dpp(self.identity, inclusive, Dpp::WaveShr);
        }
        // The first lane of a row has no source, and so keeps the total of the rows below.
        let below = carries[1..]
            .iter()
            .fold(carries[0], |below, carry| b.combine(self.combiner, below, *carry));
        b.dpp(below, inclusive, Dpp::RowShr(1))
    }
}

fn read(b: &mut Builder, value: Value, lane: u32) -> Value {
    let lane = b.i32(lane as i32);
    b.read_lane(value, lane)
}
