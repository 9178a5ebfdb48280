//! Which atomics accumulate, and across which loop.

use std::{cell::OnceCell, collections::hash_map::Entry};

use rustc_hash::FxHashMap;
use wavefold_analysis::CycleId;
use wavefold_dialects::{Root, gpu::Combiner, prelude::*};
use wavefold_rewrite::{Match, Miss, require};

use super::{
    effects::Effects, exits::Exits, loops::Loops, recipe::Recipe, rewrite::Accumulator,
    streams::Streams, termination::Ending,
};
use crate::{
    Options, Subject,
    flow::Flow,
    hide::{Disguise, is_hidden},
    lanes::Lanes,
    subject::REGROUP,
    update::{Update, check_not_volatile},
};

#[derive(Default)]
pub(crate) struct Plan {
    pub(super) accumulators: Vec<Accumulator>,
    /// The atomics in loops that stay, with the reason.
    pub(super) left: Vec<(OpPtr, Miss)>,
}

impl Plan {
    pub fn new(ctx: &Context, subject: &Subject, flow: &Flow, options: Options) -> Self {
        let loops = &Loops { cfg: flow.cfg.clone(), cycles: flow.cycles.clone() };
        let planner = Planner { ctx, subject, options, flow, loops, lanes: OnceCell::new() };
        let (mut plan, mut streams) = (Self::default(), Streams::default());
        let in_loop = |op: OpPtr| Some((Update::of(ctx, op)?, loops.innermost(op.block(ctx))?));
        let updates = subject.function.ops_among(ctx, Update::OPCODES).into_iter();
        for (update, cycle) in updates.filter_map(in_loop).filter(|it| !is_hidden(ctx, it.0)) {
            match planner.check_update(update, cycle) {
                Ok(()) => streams.add(ctx, subject, loops, (update, cycle)),
                Err(miss) => plan.left.push((update.op, miss)),
            }
        }
        if !streams.list.is_empty() {
            planner.place(&streams, &mut plan);
        }
        plan
    }
}

struct Planner<'a> {
    ctx: &'a Context,
    subject: &'a Subject<'a>,
    options: Options,
    flow: &'a Flow,
    loops: &'a Loops,
    lanes: OnceCell<Lanes<'a>>,
}

impl Planner<'_> {
    fn address(&self, address: &[Value], cycle: CycleId) -> Match<Recipe> {
        Recipe::of(self.ctx, self.subject, self.loops, cycle, address).ok_or_else(|| {
            Miss::new("the address changes in the loop")
                .with_help("if it is the same in each round, compute it before the loop")
        })
    }

    fn check_update(&self, update: Update, cycle: CycleId) -> Match<()> {
        let ctx = self.ctx;
        self.subject.check_optimizable()?;
        self.address(&update.address(ctx), cycle)?;
        check_not_volatile(update.op.meaning(ctx).volatile)?;
        require!(!update.result_is_used(ctx), "each round uses the old value");
        require!(
            update.is_relaxed(ctx),
            "it orders other accesses in each round",
            "make it relaxed, and put a fence after the loop"
        );
        require!(Combiner::for_atomic(update.kind).is_some(), "the order of its updates matters");
        self.subject.check_float_environment(update.kind)?;
        self.options.check_regrouping(ctx, update.kind, update.op.result_type(ctx))?;
        if self.options.guards_order_of(update.kind) { self.check_shared(update) } else { Ok(()) }
    }

    /// The order of a sum is open only where several lanes add to it.
    fn check_shared(&self, update: Update) -> Match<()> {
        let (ctx, subject) = (self.ctx, self.subject);
        let lanes = self.lanes.get_or_init(|| Lanes::new(ctx, subject, self.flow));
        require!(
            lanes.agree_on(ctx, &update.address(ctx), update.op)
                && lanes.one_lane.check_several(ctx, update.op).is_ok()
                && !update.atomic.is_some_and(|atomic| subject.may_be_private(ctx, atomic)),
            "the cell may be one lane's own, whose sum of floats would round differently",
            REGROUP
        );
        lanes.check_wave_ops(self.options)
    }

    /// Gives each update to the accumulator of the outermost loop that its stream can leave.
    fn place(&self, streams: &Streams, plan: &mut Plan) {
        let Self { ctx, subject, loops, .. } = *self;
        let endings = Ending::of_loops(ctx, subject, loops);
        let effects = Effects::of_loops(ctx, subject, loops, streams, &endings);
        let tests = |cycle| endings[&cycle].tests(ctx, subject, loops, cycle);
        let mut outermost = FxHashMap::<_, Match<CycleId>>::default();
        let mut exits = FxHashMap::default();
        for cycle in loops.cycles.iter() {
            let mut admit =
                || exits.entry(cycle).or_insert_with(|| Exits::of(ctx, loops, cycle)).admit();
            for (stream, place) in effects[&cycle].streams() {
                let around = loops.cycles.parent(cycle).and_then(|it| outermost.get(&(stream, it)));
                let decision = match around {
                    Some(&Ok(outer)) => Ok(outer),
                    _ => (self.address(&streams.list[stream].base, cycle))
                        .and_then(|_| effects[&cycle].check_alone(subject.module, place))
                        .and_then(|()| tests(cycle))
                        .and_then(|_| admit())
                        .map(|()| cycle),
                };
                outermost.insert((stream, cycle), decision);
            }
        }

        let mut numbers = FxHashMap::default();
        for (index, stream) in streams.list.iter().enumerate() {
            for &(update, innermost) in &stream.updates {
                let mut join = || {
                    effects[&innermost].check()?;
                    let cycle = outermost[&(index, innermost)].clone()?;
                    if let Entry::Vacant(number) = numbers.entry((index, cycle)) {
                        let address = self.address(&update.address(ctx), cycle)?;
                        let mut accumulator =
                            Accumulator::new(ctx, loops, cycle, address, exits[&cycle].clone());
                        accumulator.tests = tests(cycle)?;
                        accumulator.needs_company = self.options.guards_order_of(update.kind);
                        accumulator.disguise = Disguise::of(ctx, subject, update);
                        number.insert(plan.accumulators.len());
                        plan.accumulators.push(accumulator);
                    }
                    plan.accumulators[numbers[&(index, cycle)]].add(ctx, loops, update);
                    Ok(())
                };
                if let Err(miss) = join() {
                    plan.left.push((update.op, miss));
                }
            }
        }
    }
}
