//! A ladder of shifts down, whose result only work-items such as `x % 64 == 0` use.
//!
//! ```text
//! for d in 16, 8, 4, 2, 1:            if x % 32 == lane % 32 in all lanes:
//!     v += shuffle_down(v, d)    =>       a swizzle and four DPP moves
//! if x % 32 == 0: use(v)              else:
//!                                         the ladder, as a loop around one permute
//! ```
//!
//! Those work-items start a row of lanes in nearly every launch, and then need nothing from the next
//! row. But the workgroup's shape is seldom stated, and rows of 10 work-items are as legal as rows of
//! 256. So the wave tests it, once.

use rustc_hash::FxHashSet;
use wavefold_analysis::Numbering;
use wavefold_dialects::{
    gpu::{Id, Vote},
    prelude::*,
};
use wavefold_rewrite::Builder;

use super::ladder::Ladder;
use crate::{
    masks::lane_number_plus,
    moves::{HALF, permute},
    route::Route,
    sources::Sources,
};

/// The most values that are tried as a number of the lane.
const MOST_NUMBERINGS: usize = 4;

/// Shifts down by distances that halve or double. A lane whose source lies outside its group of
/// `width` lanes reads itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Descent {
    first: u32,
    last: u32,
    width: u32,
    wave_size: u32,
}

impl Descent {
    pub fn of(ladder: &Ladder, wave_size: u32) -> Option<Self> {
        let distance =
            |index: usize| ladder.steps[index].sources.of(0).filter(|d| d.is_power_of_two());
        let (first, last) = (distance(0)?, distance(ladder.steps.len() - 1)?);
        let widths = (first.max(last).ilog2() + 1..=wave_size.ilog2()).rev().map(|bits| Self {
            first,
            last,
            width: 1 << bits,
            wave_size,
        });
        let has_all_steps = first.ilog2().abs_diff(last.ilog2()) as usize + 1 == ladder.steps.len();
        widths.filter(|_| has_all_steps).find(|descent| {
            (0..).zip(&ladder.steps).all(|(index, step)| {
                let shifts =
                    |(lane, source)| source == descent.source(lane, descent.distance(index));
                step.lanes == u64::MAX && step.sources.iter().all(shifts)
            })
        })
    }

    fn distance(self, step: u32) -> u32 {
        if self.first > self.last { self.first >> step } else { self.first << step }
    }

    fn source(self, lane: u32, distance: u32) -> u32 {
        if lane % self.width + distance < self.width { lane + distance } else { lane }
    }

    /// The bits of the lane's number that tell whether it is the first of those that are combined.
    pub fn bits(self) -> u32 {
        (2 * self.first.max(self.last)).min(HALF).ilog2()
    }

    /// The sum of the distances of the steps that are skipped, if any can be.
    fn skipped_distances(self, b: &mut Builder, ladder: &Ladder) -> Option<Value> {
        let distances = (0..).zip(&ladder.steps).filter_map(|(index, step)| {
            let taken_if = step.taken_if?;
            let (none, distance) = (b.i32(0), b.i32(self.distance(index) as i32));
            Some(choose(b, taken_if, none, distance))
        });
        distances.collect::<Vec<_>>().into_iter().reduce(|sum, distance| b.or(sum, distance))
    }

    /// Runs `ladders` from `inputs` up to the step with the distance `last`, in a loop.
    fn rolled(
        self,
        b: &mut Builder,
        ladders: &[&Ladder],
        inputs: &[Value],
        last: Value,
    ) -> Vec<Value> {
        let first = b.i32(self.first as i32);
        let skipped: Vec<_> =
            ladders.iter().map(|ladder| self.skipped_distances(b, ladder)).collect();
        let mut results = b.repeat_until([inputs, &[first]].concat(), |b, carried| {
            let distance = carried[inputs.len()];
            // Counting on from the distance leaves nothing to hoist, which would hold a register.
            let above = lane_number_plus(b, distance, self.wave_size);
            let place = b.binary_const(Opcode::And, above, (self.width - 1).into());
            let (is_outside, lane) = (b.icmp(ICmp::ULT, place, distance), b.sub(above, distance));
            let source = b.select(is_outside, lane, above);
            let address = b.binary_const(Opcode::Shl, source, 2);
            let step = |index: usize| {
                let (ladder, own) = (ladders[index], carried[index]);
                let other = permute(b, own, address);
                let joined = ladder.join().build(b, ladder.flags(), own, other);
                let Some(skipped) = skipped[index] else { return joined };
                let bit = b.and(skipped, distance);
                let is_taken = b.icmp_const(ICmp::EQ, bit, 0);
                b.select(is_taken, joined, own)
            };
            let mut next: Vec<_> = (0..ladders.len()).map(step).collect();
            next.push(b.binary_const(
                if self.first > self.last { Opcode::LShr } else { Opcode::Shl },
                distance,
                1,
            ));
            (b.icmp(ICmp::EQ, distance, last), next)
        });
        results.pop();
        results
    }

    /// The results of ladders that all have this shape, each by its [`Shortcut`] if `holds`.
    pub fn build(
        self,
        b: &mut Builder,
        holds: Value,
        members: &[(&Ladder, &Shortcut)],
    ) -> Vec<Value> {
        let ladders: Vec<_> = members.iter().map(|member| member.0).collect();
        let inputs: Vec<_> = ladders.iter().map(|ladder| ladder.input()).collect();
        let take_shortcuts = |b: &mut Builder, inputs: &[Value]| {
            let take = |(&(ladder, shortcut), &input): (&(&Ladder, &Shortcut), &Value)| {
                let steps = &ladder.steps[usize::from(shortcut.starts_with_permute)..];
                steps.iter().zip(&shortcut.routes).fold(input, |own, (step, route)| {
                    let other = route.build(b, own);
                    let joined = ladder.join().build(b, ladder.flags(), own, other);
                    step.taken_if.map_or(joined, |taken_if| choose(b, taken_if, joined, own))
                })
            };
            members.iter().zip(inputs).map(take).collect()
        };
        let (first, last) = (b.i32(self.first as i32), b.i32(self.last as i32));
        if members[0].1.starts_with_permute {
            // The loop serves for that step on both ways.
            let last = b.select(holds, first, last);
            let partial = self.rolled(b, &ladders, &inputs, last);
            return b.if_then(holds, partial.clone(), |b| take_shortcuts(b, &partial));
        }
        let types = inputs.iter().map(|input| b.type_of(*input)).collect();
        let in_loop = |b: &mut Builder| {
            // An optimizer that could count the iterations would unroll them again.
            let hide = Callee::Asm {
                template: String::new(),
                constraints: "=s,0".into(),
                side_effects: false,
            };
            let last = b.call(hide, last.get_type(b.ctx), &[last]);
            self.rolled(b, &ladders, &inputs, last)
        };
        b.if_else(holds, types, |b| take_shortcuts(b, &inputs), in_loop)
    }
}

fn choose(
    b: &mut Builder,
    (condition, outcome): (Value, bool),
    taken: Value,
    skipped: Value,
) -> Value {
    if outcome { b.select(condition, taken, skipped) } else { b.select(condition, skipped, taken) }
}

/// The routes of a ladder's steps, when only some lanes of its result are used.
pub(super) struct Shortcut {
    /// Whether the first step has no route.
    pub starts_with_permute: bool,
    routes: Vec<Route>,
}

impl Shortcut {
    /// `None` unless it saves two round trips through the LDS unit, beside the routes that serve the
    /// lanes in `otherwise`.
    pub fn find(
        ladder: &Ladder,
        used: u64,
        otherwise: u64,
        mut route: impl FnMut(Sources) -> Option<Route>,
    ) -> Option<Self> {
        let mut routes_for = |mut used: u64| -> Vec<_> {
            let backwards = ladder.steps.iter().rev().map(|step| {
                let sources = step.sources.only(used);
                used |= sources.read();
                route(sources)
            });
            backwards.collect()
        };
        let trips = |routes: &[Option<Route>]| {
            routes.iter().filter(|route| route.as_ref().is_none_or(Route::goes_through_lds)).count()
        };
        let mut routes = routes_for(used);
        let saves = trips(&routes) + 2 <= trips(&routes_for(otherwise));
        let starts_with_permute = routes.pop_if(|first| first.is_none()).is_some();
        let routes = routes.into_iter().rev().collect::<Option<_>>()?;
        saves.then_some(Self { starts_with_permute, routes })
    }
}

/// The values that may well count the lanes: the x id, and the sums of it that the entry block makes,
/// such as the number in the workgroup or in the grid.
pub(super) fn likely_numberings(ctx: &Context, ops: &[OpPtr], entry: BlockPtr) -> Vec<Value> {
    let is_x = |op: &&OpPtr| op.opcode(ctx) == Opcode::Id && op.props::<Id>(ctx) == Id::WorkItemX;
    let ids = ops.iter().filter(is_x).map(|op| op.result(ctx));
    let (mut likely, mut found): (Vec<_>, FxHashSet<_>) =
        (ids.clone().take(1).collect(), ids.collect());
    for op in entry.ops(ctx) {
        let is_sum = match op.opcode(ctx) {
            Opcode::Add | Opcode::Or => true,
            Opcode::ZExt | Opcode::SExt | Opcode::Trunc => false,
            _ => continue,
        };
        let operands = op.operands(ctx);
        if likely.len() < MOST_NUMBERINGS
            && matches!(op.result(ctx).type_kind(ctx), TypeKind::Int(8..=64))
            && operands.iter().any(|operand| found.contains(operand))
            && operands.iter().all(|operand| operand.as_uint(ctx).is_none())
        {
            found.insert(op.result(ctx));
            likely.extend(is_sum.then(|| op.result(ctx)));
        }
    }
    likely
}

/// Whether the claim holds in all active lanes. The builder stands after its value, or in the entry
/// block if that is an id.
pub(super) fn test(b: &mut Builder, Numbering { value, bits }: Numbering) -> Value {
    let word = b.int_type(32);
    let number = match value.defined_by(b.ctx, Opcode::Id) {
        Some(_) => b.id(Id::WorkItemX),
        None => {
            let defined = b.freeze(value);
            b.resize(defined, word)
        }
    };
    let lane = b.id(Id::Lane);
    let differing = b.xor(number, lane);
    let low = b.binary_const(Opcode::And, differing, (1 << bits) - 1);
    let agrees = b.icmp_const(ICmp::EQ, low, 0);
    b.vote(Vote::All, agrees)
}
