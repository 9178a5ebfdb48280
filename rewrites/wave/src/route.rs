//! The cheapest way to give each lane the value of its source.
//!
//! Every move of a route reads the original value, since a lane that relays it might be inactive.

use wavefold_dialects::{amdgpu::DppMove, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::{Dpp, Target};

use crate::{
    moves::{Granted, Move, ROW, controls},
    sources::Sources,
};

/// What a `ds_bpermute` and its address cost, on the scale of [`Move::cost`].
const PERMUTE_COST: u32 = 8;
/// A constant mask of lanes, and the instruction that picks by it.
const SELECT_COST: u32 = 2;

/// How a move leaves the results of earlier ones in their lanes.
#[derive(Clone, Copy, Debug)]
enum Merge {
    /// There is no earlier one.
    First,
    /// The move writes no other lane of interest.
    Dpp(DppMove),
    /// The move's result is picked in these lanes, of a wave of this size.
    Select(u64, u32),
}

/// Up to three moves, each of which serves some of the lanes.
#[derive(Clone, Debug)]
pub(crate) struct Route(Vec<(Move, Merge)>);

impl Route {
    /// The cheapest route, if one is cheaper than a permute. A lane whose source is inactive gets 0.
    pub fn find(target: Target, sources: &Sources, granted: Granted) -> Option<Self> {
        let wanted = sources.lanes_where(|_, _| true);
        let staying = sources.lanes_where(|lane, source| lane == source);
        let part = |lanes| Some((Move::find(target, &sources.only(lanes), granted)?, lanes));
        let route = |parts: &[(Move, u64)]| Self::merging(target, sources, granted, parts);
        let (stay, moving) = ((Move::Stay, staying), wanted & !staying);

        let mut routes: Vec<_> = part(wanted).map(|all| route(&[all])).into_iter().collect();
        if routes.first().is_some_and(|route| route.cost() <= SELECT_COST) {
            return routes.pop();
        }
        routes.extend(part(moving).map(|rest| route(&[stay, rest])));
        for last in controls(target).map(Move::Dpp) {
            let served =
                moving & sources.lanes_where(|lane, source| last.source(lane) == Some(source));
            if served != 0 {
                routes.extend(
                    part(moving & !served).map(|rest| route(&[stay, rest, (last, served)])),
                );
            }
        }
        routes.into_iter().min_by_key(Self::cost).filter(|route| route.cost() < PERMUTE_COST)
    }

    fn merging(target: Target, sources: &Sources, granted: Granted, parts: &[(Move, u64)]) -> Self {
        let mut earlier = 0;
        let merge = |&(step, lanes): &(Move, u64)| {
            let kept = earlier;
            earlier |= lanes;
            let select = Merge::Select(lanes, target.wave_size());
            let Move::Dpp(control) = step else {
                return (step, if kept == 0 { Merge::First } else { select });
            };
            let (row_mask, bank_mask, written) = rows_and_banks(lanes);
            let lacks_source = sources.lanes_where(|lane, _| step.source(lane).is_none());
            // The manuals do not say what a broadcast does in the rows below its source.
            let is_broadcast = matches!(control, Dpp::RowBcast15 | Dpp::RowBcast31);
            let merge = if kept == 0 {
                Merge::First
            } else if kept & written == 0 {
                Merge::Dpp(DppMove { control, row_mask, bank_mask, bound_control: true })
            } else if !is_broadcast
                && kept & !lacks_source == 0
                && granted.covers(&sources.only(lanes))
            {
                Merge::Dpp(control.into())
            } else {
                select
            };
            (step, merge)
        };
        Self(parts.iter().filter(|(_, lanes)| *lanes != 0).map(merge).collect())
    }

    fn cost(&self) -> u32 {
        let merging = |merge| if let Merge::Select(..) = merge { SELECT_COST } else { 0 };
        self.0.iter().map(|&(step, merge)| step.cost() + merging(merge)).sum()
    }

    pub fn goes_through_lds(&self) -> bool {
        self.0.iter().any(|(step, _)| step.goes_through_lds())
    }

    /// The kinds of instruction, for a remark.
    pub fn describe(&self) -> String {
        let name = |(step, _): &(Move, Merge)| match step {
            Move::Stay => None,
            Move::Dpp(_) => Some("a DPP move"),
            Move::Twice(_) => Some("two DPP moves"),
            Move::Lane { .. } => Some("a read of one lane"),
            Move::Halves | Move::Row { .. } => Some("a permlane"),
            Move::Swizzle { .. } | Move::Rotate(_) => Some("a swizzle"),
        };
        let names: Vec<_> = self.0.iter().filter_map(name).collect();
        if names.is_empty() { "no instruction".into() } else { names.join(" and ") }
    }

    pub fn build(&self, b: &mut Builder, value: Value) -> Value {
        self.0.iter().fold(value, |earlier, &(step, merge)| match merge {
            Merge::First => step.build(b, value),
            Merge::Dpp(masked) => b.dpp(earlier, value, masked),
            Merge::Select(lanes, wave_size) => {
                let (moved, mask, flag) =
                    (step.build(b, value), b.int_type(wave_size), b.int_type(1));
                let lanes = b.int(mask, lanes.into());
                let is_served = b.simple(Opcode::InverseBallot, flag, vec![lanes]);
                b.select(is_served, moved, earlier)
            }
        })
    }
}

/// The fewest rows and banks that hold these lanes, and all the lanes in both.
fn rows_and_banks(lanes: u64) -> (u8, u8, u64) {
    let (row, bank) = (|lane: u32| 1u8 << (lane / ROW), |lane: u32| 1u8 << (lane % ROW / 4));
    let members = (0..64).filter(|lane| lanes >> lane & 1 == 1);
    let (rows, banks) =
        members.fold((0, 0), |(rows, banks), lane| (rows | row(lane), banks | bank(lane)));
    let written = (0..64).filter(|lane| rows & row(*lane) != 0 && banks & bank(*lane) != 0);
    (rows, banks, written.map(|lane| 1 << lane).sum())
}
