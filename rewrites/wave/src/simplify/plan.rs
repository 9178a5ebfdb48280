//! Decides what becomes of each permute of a function, and changes nothing.

use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_analysis::{ActiveLanes, LaneValues, Numbering, Uniformity, UsedLanes};
use wavefold_dialects::{Cfg, prelude::*};
use wavefold_pass::Facts;
use wavefold_rewrite::{Match, Miss, require};

use super::{
    descent::{Descent, Shortcut, likely_numberings},
    ladder::{Ladder, find_ladders},
    permute::Permute,
    raise::Raised,
    scalar::Scalar,
    step::{Finder, Patterns},
};
use crate::{moves::Granted, route::Route, sources::Sources};

/// What takes the place of one permute.
pub(super) enum Single {
    Route(Route),
    /// All lanes read the same one.
    OneLane {
        address: Scalar,
        is_active: bool,
    },
}

/// A ladder that takes a shortcut if a numbering holds.
pub(super) struct Tested {
    pub ladder: Ladder,
    pub descent: Descent,
    pub numbering: Numbering,
    pub shortcut: Shortcut,
}

#[derive(Default)]
pub(super) struct Plan {
    pub raised: Vec<(Ladder, Raised)>,
    pub tested: Vec<Tested>,
    pub singles: Vec<(Permute, Match<Single>)>,
    /// The calls that may get poison in lanes that nobody uses.
    pub tolerant_calls: FxHashSet<OpPtr>,
}

pub(super) struct Planner<'a> {
    ctx: &'a Context,
    facts: &'a Facts,
    cfg: &'a Cfg,
    uniformity: &'a Uniformity,
    active: &'a ActiveLanes,
    /// The reachable ops, each after those that it uses.
    ops: Vec<OpPtr>,
    places: FxHashMap<OpPtr, usize>,
    values: LaneValues,
    patterns: Patterns,
}

/// Real code repeats a few patterns many times.
type Routes = FxHashMap<(Sources, Granted), Option<Route>>;

impl<'a> Planner<'a> {
    pub fn new(
        ctx: &'a Context,
        facts: &'a Facts,
        cfg: &'a Cfg,
        uniformity: &'a Uniformity,
        active: &'a ActiveLanes,
    ) -> Self {
        let blocks = cfg.dominators.reverse_postorder().iter();
        let ops: Vec<_> = blocks.flat_map(|block| cfg.blocks[*block].ops(ctx)).collect();
        let values = LaneValues::new(ctx, cfg, facts, None);
        let permutes = ops.iter().filter_map(|op| Permute::of(ctx, *op));
        let pattern = |permute: Permute| {
            Some((permute.op, (permute, permute.sources(ctx, facts.target, &values)?)))
        };
        let patterns = permutes.filter_map(pattern).collect();
        let places = ops.iter().copied().zip(0..).collect();
        Self { ctx, places, facts, cfg, uniformity, active, ops, values, patterns }
    }

    pub fn plan(&self) -> Plan {
        let (ctx, wave_size) = (self.ctx, self.facts.target.wave_size());
        let (mut plan, routes) = (Plan::default(), &mut Routes::default());
        let used = self.used_lanes(&self.values);
        let mut assumed = FxHashMap::default();
        let numberings = likely_numberings(ctx, &self.ops, self.cfg.blocks[0]);
        let mut in_ladders = FxHashSet::default();

        let ends_lanes = self.ops.iter().any(|op| ActiveLanes::may_end_lanes(ctx, *op));
        let ops = if ends_lanes { &[] } else { &self.ops[..] };
        let finder = Finder {
            ctx,
            patterns: &self.patterns,
            values: &self.values,
            uniformity: self.uniformity,
        };
        for ladder in find_ladders(&finder, ops) {
            let (output, permutes) = (ladder.output(), ladder.permutes().collect::<Vec<_>>());
            if let Some(raised) =
                Raised::find(ctx, &ladder, used.of(output), self.active, wave_size)
            {
                plan.raised.push((ladder, raised));
                in_ladders.extend(permutes);
                continue;
            }
            let may_loop =
                self.facts.target.bpermute_reach() == wave_size && ladder.block.may_split(ctx);
            let Some(descent) = Descent::of(&ladder, wave_size).filter(|_| may_loop) else {
                continue;
            };
            let is_in_time = |number: Value| {
                let sum = number.defining_op().filter(|op| op.opcode(ctx) != Opcode::Id);
                sum.is_none_or(|sum| self.places[&sum] < self.places[&ladder.end(ctx)])
            };
            let found = numberings.iter().filter(|value| is_in_time(**value)).find_map(|&value| {
                let numbering = Numbering { value, bits: descent.bits() };
                let fewer = assumed.entry(numbering).or_insert_with(|| {
                    self.used_lanes(&LaneValues::new(ctx, self.cfg, self.facts, Some(numbering)))
                });
                let route = |sources| self.route(routes, sources, self.granted(ladder.block));
                Some((
                    numbering,
                    Shortcut::find(&ladder, fewer.of(output), used.of(output), route)?,
                ))
            });
            if let Some((numbering, shortcut)) = found {
                plan.tested.push(Tested { ladder, descent, numbering, shortcut });
                in_ladders.extend(permutes);
            }
        }
        let rest = self.ops.iter().filter(|op| !in_ladders.contains(*op));
        let single = |permute: Permute| {
            (permute, self.single(permute, used.of(permute.op.result(ctx)), routes))
        };
        plan.singles = rest.filter_map(|op| Permute::of(ctx, *op)).map(single).collect();
        plan.tolerant_calls = used.tolerant_calls(ctx).map(|call| call.op).collect();
        plan
    }

    fn used_lanes(&self, values: &LaneValues) -> UsedLanes {
        let reads = |op, used| {
            let (permute, sources) = self.patterns.get(&op)?;
            Some((permute.value_index(), sources.only(used).read()))
        };
        let results = self.patterns.keys().map(|op| op.result(self.ctx));
        UsedLanes::new(self.ctx, self.cfg, values, results, &reads)
    }

    fn granted(&self, block: BlockPtr) -> Granted {
        Granted {
            active: self.active.surely_active(block),
            has_no_holes: self.active.is_whole(block),
        }
    }

    fn route(&self, routes: &mut Routes, sources: Sources, granted: Granted) -> Option<Route> {
        routes
            .entry((sources, granted))
            .or_insert_with(|| Route::find(self.facts.target, &sources, granted))
            .clone()
    }

    fn single(&self, permute: Permute, used: u64, routes: &mut Routes) -> Match<Single> {
        let (ctx, target) = (self.ctx, self.facts.target);
        let mut granted = self.granted(permute.op.block(ctx));
        if !permute.gives_zero() {
            granted.active = u64::MAX;
        }
        if let Some((_, sources)) = self.patterns.get(&permute.op) {
            return self.route(routes, sources.only(used), granted).map(Single::Route).ok_or_else(|| {
                let miss = Miss::new(format!(
                    "{} has nothing cheaper that reaches the sources of the {} lanes that may use it",
                    target.name(),
                    sources.only(used).iter().count()
                ));
                match self.facts.group_size {
                    Some(_) => miss,
                    None => miss.with_help("the workgroup's size may show that fewer do"),
                }
            });
        }
        // `lower-wave` does the rest for a `gpu.shuffle`.
        require!(permute.gives_zero());
        let address =
            Scalar::of(ctx, permute.selector(ctx), permute.op, self.uniformity, &self.values)
                .ok_or(
                    "its source follows neither from the lane's number nor from a uniform value",
                )?;
        require!(
            target.bpermute_reach() == target.wave_size(),
            "each half of the wave reads a lane of its own"
        );
        Ok(Single::OneLane {
            address,
            is_active: granted.active.count_ones() == target.wave_size(),
        })
    }
}
