//! Folds in a logarithmic number of steps.
//!
//! The steps pass values through other lanes. Where those may be inactive, or absent from a partial
//! wave, the steps run in whole-wave mode with the identity in them.

use wavefold_dialects::{amdgpu::DppMove, gpu::Combiner, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::{Dpp, Target};

use super::demand::{Demand, Extent, Folded};
use crate::{
    moves::{Granted, HALF, Move, ROW, dpp_or_zero, other_row},
    sources::Sources,
    whole_wave::{Filled, WholeWave},
};

const ODD_ROWS: u8 = 0b1010;
const UPPER_ROWS: u8 = 0b1100;
const OWN_LANE: Dpp = Dpp::QuadPerm([0, 1, 2, 3]);

/// A cluster needs only exchanges, which every chip has. The rest needs DPP.
pub(super) fn is_possible(target: Target, extent: Extent) -> bool {
    matches!(extent, Extent::Cluster(_)) || target.supports_dpp(Dpp::RowShr(1))
}

/// Which lanes take the steps.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// Every lane that a step reads is active.
    ActiveLanes,
    WholeWave(WholeWave),
}

pub(super) fn fold(
    b: &mut Builder,
    target: Target,
    mut demand: Demand,
    mode: Mode,
    mut value: Value,
    identity: Value,
) -> Folded {
    // Taking a lane's own value out again is cheaper than shifting the wave.
    let inverse = match (demand.extent, demand.combiner) {
        (Extent::Exclusive, Combiner::Add) => Some(Opcode::Sub),
        (Extent::Exclusive, Combiner::Xor) => Some(Opcode::Xor),
        _ => None,
    };
    if inverse.is_some() {
        // A lane's own poison is no part of its prefix.
        (demand.extent, value) = (Extent::Inclusive, b.freeze(value));
    }
    let starts_from_zero =
        identity.as_uint(b.ctx) == Some(0) || Constant::of(b.ctx, identity) == Some(Constant::Zero);
    let steps = |b: &mut Builder, [Filled { value, fill }]: [Filled; 1]| {
        Tree { target, combiner: demand.combiner, identity: fill, starts_from_zero }
            .fold(b, demand, value)
    };
    let input = [Filled { value, fill: identity }];
    let results = match mode {
        Mode::ActiveLanes => steps(b, input),
        Mode::WholeWave(mode) => mode.build(b, input, steps),
    };
    let own = (demand.extent != Extent::Total)
        .then(|| inverse.map_or(results[0], |inverse| b.binary(inverse, results[0], value)));
    Folded { own, total: results.last().copied().filter(|_| demand.total) }
}

struct Tree {
    target: Target,
    combiner: Combiner,
    identity: Value,
    /// Whether the identity is all zeros, which a move supplies by itself.
    starts_from_zero: bool,
}

impl Tree {
    /// Each lane's own result, then the total, as far as they are in demand.
    fn fold(&self, b: &mut Builder, demand: Demand, value: Value) -> Vec<Value> {
        let (inclusive, carries) = match demand.extent {
            Extent::Total => return vec![self.reduce(b, value)],
            Extent::Cluster(lanes) => return vec![self.reduce_clusters(b, value, lanes)],
            Extent::Exclusive | Extent::Inclusive => self.inclusive_scan(b, value),
        };
        let prefix = match demand.extent {
            Extent::Exclusive => self.shift_up(b, inclusive, &carries),
            _ => inclusive,
        };
        let total = demand.total.then(|| read(b, inclusive, self.target.wave_size() - 1));
        [prefix].into_iter().chain(total).collect()
    }

    /// A move in which a lane with no source gets the identity.
    fn shift(&self, b: &mut Builder, value: Value, control: Dpp) -> Value {
        match self.starts_from_zero {
            true => dpp_or_zero(b, value, control),
            false => b.dpp(self.identity, value, control),
        }
    }

    /// Gives each lane the total of its cluster, of up to 32 lanes.
    fn reduce_clusters(&self, b: &mut Builder, value: Value, lanes: u32) -> Value {
        let pairs_zero = self.target.wave_size() == HALF && self.identity.as_uint(b.ctx) == Some(0);
        // All lanes of a finished group agree, so mirroring serves as well as flipping one bit,
        // and every chip can mirror.
        [1, 2, 7, 15, 16].into_iter().take(lanes.ilog2() as usize).fold(value, |partial, mask| {
            let partners = Sources::new(self.target.wave_size(), |lane| Some(lane ^ mask));
            let other = match Move::find(self.target, &partners, Granted::default())
                .expect("every chip can swizzle")
            {
                // Any lane of the other row will do, and selectors of 0 need no register.
                Move::Row { .. } => other_row(b, partial, 0),
                // Naming the zero has `llc` load it here, paired with another move, and not on its
                // own for the address of an atomic that follows.
                Move::Dpp(control) if mask == 1 && pairs_zero => {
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

    /// Scans each row with steps that double, then carries the last lane of a row into those above.
    /// Also returns the carries, which together give each lane the total of the rows below its own.
    fn inclusive_scan(&self, b: &mut Builder, value: Value) -> (Value, Vec<Value>) {
        let mut partial = [1, 2, 4, 8].into_iter().fold(value, |partial, distance| {
            let lower = self.shift(b, partial, Dpp::RowShr(distance));
            b.combine(self.combiner, partial, lower)
        });
        let mut carries = Vec::new();
        let steps = [(ODD_ROWS, Dpp::RowBcast15), (UPPER_ROWS, Dpp::RowBcast31)];
        for (row_mask, broadcast) in
            steps.into_iter().take((self.target.wave_size() / HALF) as usize)
        {
            let (source, control) = match broadcast {
                _ if self.target.supports_dpp(broadcast) => (partial, broadcast),
                Dpp::RowBcast15 => (other_row(b, partial, ROW - 1), OWN_LANE),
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
            return self.shift(b, inclusive, Dpp::WaveShr);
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
