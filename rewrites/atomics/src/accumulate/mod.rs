//! `accumulate-atomics`: a loop's updates of one address add up in a register.
//!
//! ```text
//! for i in 0..n { atomic add p, f(i) }    =>    sum = 0; for i in 0..n { sum += f(i) }
//!                                               if n > 0 { atomic add p, sum }
//! ```
//!
//! A relaxed atomic orders nothing else, so it may wait for as long as this lane neither touches
//! its address nor synchronizes, and the wait is finite. The waiting updates then run back to back,
//! which one update with their merged operands equals. Nobody reads their old values.

mod effects;
mod loops;
mod rewrite;
mod termination;

use rustc_hash::FxHashMap;
use wavefold_analysis::CycleId;
use wavefold_dialects::{Attachments, gpu::Combiner, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, PatternSet, Root, require};
use wavefold_target::RmwKind;

use self::{effects::Effects, loops::Loops, rewrite::Accumulator};
use crate::{
    Options, Subject,
    pointers::Term,
    update::{Update, check_not_volatile},
};

/// The patterns that move atomics out of loops.
///
/// They analyse `subject` as it is now: apply them with [`apply_once`](wavefold_rewrite::apply_once).
pub fn accumulation_patterns<'a>(
    ctx: &Context,
    subject: &'a Subject<'a>,
    options: Options,
) -> PatternSet<'a> {
    let loops = Loops::new(ctx, subject.function);
    let in_loop = |op: OpPtr| {
        let cycle = loops.cycles.innermost(loops.cfg.number(op.block(ctx))?)?;
        Some((Update::of(ctx, op)?, cycle))
    };
    let mut accumulate = Accumulate::default();
    let mut streams = Streams::default();
    for (update, cycle) in
        subject.function.ops_among(ctx, Update::OPCODES).into_iter().filter_map(in_loop)
    {
        match check_update(ctx, subject, options, update) {
            Ok(()) => streams.add(ctx, subject, update, cycle),
            Err(miss) => drop(accumulate.decisions.insert(update.op, Err(miss))),
        }
    }
    if !streams.list.is_empty() {
        accumulate.plan(ctx, subject, &loops, &streams);
    } else if accumulate.decisions.is_empty() {
        return PatternSet::new();
    }
    PatternSet::new().with(accumulate)
}

fn check_update(ctx: &Context, subject: &Subject, options: Options, update: Update) -> Match<()> {
    subject.check_optimizable()?;
    check_not_volatile(update.is_volatile(ctx))?;
    require!(!update.result_is_used(ctx), "each round uses the old value");
    require!(
        update.is_relaxed(ctx),
        "it orders other accesses in each round",
        "make it relaxed, and put a fence after the loop"
    );
    require!(Combiner::for_atomic(update.kind).is_some(), "the order of its updates matters");
    subject.check_float_environment(update.kind)?;
    options.check_regrouping(update.kind)
}

/// What the atomics that can share an accumulator have in common.
#[derive(PartialEq, Eq, Hash)]
struct StreamKey {
    address: Vec<Term>,
    offset: i64,
    kind: RmwKind,
    ty: TypeHandle,
    properties: Option<(Access, Attachments)>,
}

/// Updates of one address that differ only in their operands, as those of an unrolled loop do.
struct Stream {
    /// The address, without the constant offset that each update may compute for itself.
    base: Vec<Value>,
    /// Each update, with its innermost cycle.
    updates: Vec<(Update, CycleId)>,
}

#[derive(Default)]
struct Streams {
    list: Vec<Stream>,
    by_key: FxHashMap<StreamKey, usize>,
    by_op: FxHashMap<OpPtr, usize>,
}

impl Streams {
    fn add(&mut self, ctx: &Context, subject: &Subject, update: Update, cycle: CycleId) {
        let (mut base, mut offset) = (update.address(ctx), 0);
        if update.atomic.is_some() {
            (base[0], offset) = subject.base_and_offset(ctx, base[0]);
        }
        let key = StreamKey {
            address: base.iter().map(|part| Term::of(ctx, *part)).collect(),
            offset,
            kind: update.kind,
            ty: update.op.result_type(ctx),
            properties: update
                .atomic
                .map(|atomic| (atomic.access(ctx), atomic.other_attachments(ctx))),
        };
        let index = *self.by_key.entry(key).or_insert(self.list.len());
        if index == self.list.len() {
            self.list.push(Stream { base, updates: Vec::new() });
        }
        self.list[index].updates.push((update, cycle));
        self.by_op.insert(update.op, index);
    }
}

#[derive(Default)]
struct Accumulate {
    accumulators: Vec<Accumulator>,
    /// For each atomic in a loop, its accumulator or why it has none.
    decisions: FxHashMap<OpPtr, Match<usize>>,
}

impl Accumulate {
    fn plan(&mut self, ctx: &Context, subject: &Subject, loops: &Loops, streams: &Streams) {
        let effects = Effects::of_loops(ctx, subject, loops, streams);
        // For a stream and a loop that holds it: the outermost loop that it can leave.
        let mut outermost = FxHashMap::default();
        for cycle in loops.cycles.iter() {
            for (stream, place) in effects[&cycle].streams() {
                let around =
                    loops.cycles.parent(cycle).and_then(|parent| outermost.get(&(stream, parent)));
                let decision = match around {
                    Some(&Ok(outer)) => Ok(outer),
                    _ => check_address(ctx, loops, cycle, &streams.list[stream])
                        .and_then(|()| effects[&cycle].check_alone(place))
                        .map(|()| cycle),
                };
                outermost.insert((stream, cycle), decision);
            }
        }

        let mut accumulators = FxHashMap::default();
        for (index, stream) in streams.list.iter().enumerate() {
            for &(update, innermost) in &stream.updates {
                let cycle = effects[&innermost]
                    .check()
                    .and_then(|()| outermost[&(index, innermost)].clone());
                let decision = cycle.map(|cycle| {
                    let accumulator = *accumulators.entry((index, cycle)).or_insert_with(|| {
                        self.accumulators.push(Accumulator::new(ctx, loops, cycle));
                        self.accumulators.len() - 1
                    });
                    self.accumulators[accumulator].add(ctx, loops, update);
                    accumulator
                });
                self.decisions.insert(update.op, decision);
            }
        }
    }
}

fn check_address(ctx: &Context, loops: &Loops, cycle: CycleId, stream: &Stream) -> Match<()> {
    require!(
        stream.base.iter().all(|part| loops.is_invariant(ctx, *part, cycle)),
        "the address changes in the loop",
        "compute the address before the loop"
    );
    Ok(())
}

impl Pattern for Accumulate {
    const NAME: &'static str = "accumulate-atomics";
    type Root = Update;
    type Plan = usize;

    fn check(&self, _: &Context, update: Update) -> Match<usize> {
        self.decisions.get(&update.op).cloned().unwrap_or_else(|| Err(Miss::unrelated()))
    }

    fn rewrite(&self, b: &mut Builder, update: Update, accumulator: usize) {
        self.accumulators[accumulator].take_over(b, update);
    }

    fn explain(&self, _: &Context, _: Update, _: &usize) -> Option<Miss> {
        Some(Miss::new("it accumulates in a register, and is issued once after the loop"))
    }
}
