//! What each loop does, as far as it could tell that an atomic waits.

use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_analysis::{CycleId, Place, Term};
use wavefold_dialects::{Conduct, MemoryEffect, ModuleInfo, OpcodeSet, gpu::Combiner, prelude::*};
use wavefold_rewrite::{Match, Miss, Root, require};
use wavefold_target::RmwKind;

use super::{loops::Loops, streams::Streams, termination::Ending};
use crate::{
    Subject,
    update::{Update, only_reads},
};

/// The most places that a loop's summary tells apart. It keeps nests of loops linear.
const MOST_PLACES: usize = 64;

const DECLARES_SCOPE: &str = "llvm.experimental.noalias.scope.decl";

/// Memory that a loop accesses, and the stream of atomics that does, if any.
#[derive(Clone, PartialEq)]
pub(super) struct Touch {
    place: Place,
    stream: Option<usize>,
    /// Updates that agree in this, and whose old values nobody reads, give the same in any order.
    merges_by: Option<(Combiner, TypeHandle)>,
}

/// The summary of one loop, with the loops inside it.
#[derive(Default)]
pub(super) struct Effects {
    /// What keeps every atomic in the loop.
    obstacle: Option<Miss>,
    places: Vec<Touch>,
    /// Alias scopes that are declared in the loop say nothing of two different rounds.
    declares_scopes: bool,
    /// Whether it reads what an update found, as when it takes a ticket.
    takes_tickets: bool,
}

impl Effects {
    pub fn of_loops(
        ctx: &Context,
        subject: &Subject,
        loops: &Loops,
        streams: &Streams,
        endings: &FxHashMap<CycleId, Ending>,
    ) -> FxHashMap<CycleId, Self> {
        let bases = streams.list.iter().map(|stream| Term::of(ctx, stream.base[0])).collect();
        let reader = Reader { ctx, subject, streams, bases };
        let mut effects: FxHashMap<_, _> =
            loops.cycles.iter().map(|cycle| (cycle, Self::default())).collect();
        for (op, cycle) in loops.ops(ctx) {
            let here = effects.entry(cycle).or_default();
            if here.obstacle.is_none() {
                here.add(reader.places(op));
                here.takes_tickets |= Update::of(ctx, op).is_some_and(|it| it.result_is_used(ctx));
                here.declares_scopes |=
                    Call::of(ctx, op).is_some_and(|call| call.is_intrinsic(ctx, DECLARES_SCOPE));
            }
        }
        for cycle in loops.cycles.iter().rev() {
            let here = effects.entry(cycle).or_default();
            if here.takes_tickets && endings[&cycle].may_break {
                here.add(Err(polls()));
            }
            let inner = here.check().map(|()| here.places.clone());
            let Self { declares_scopes, takes_tickets, .. } = *here;
            if let Some(parent) = loops.cycles.parent(cycle) {
                let around = effects.entry(parent).or_default();
                around.add(inner);
                around.declares_scopes |= declares_scopes;
                around.takes_tickets |= takes_tickets;
            }
        }
        effects
    }

    fn add(&mut self, places: Match<Vec<Touch>>) {
        if self.obstacle.is_some() {
            return;
        }
        let added = places.and_then(|places| {
            for place in places {
                if !self.places.contains(&place) {
                    self.places.push(place);
                }
            }
            require!(
                self.places.len() <= MOST_PLACES,
                "the loop accesses too many places",
                "split the loop"
            );
            Ok(())
        });
        if let Err(obstacle) = added {
            *self = Self { obstacle: Some(obstacle), ..Self::default() };
        }
    }

    pub fn check(&self) -> Match<()> {
        self.obstacle.clone().map_or(Ok(()), Err)
    }

    /// The streams that update something in the loop, each with its place. None after an obstacle.
    pub fn streams(&self) -> impl Iterator<Item = (usize, &Touch)> {
        self.places.iter().filter_map(|place| Some((place.stream?, place)))
    }

    /// Declines if the order of any other access and the updates of this place could matter.
    pub fn check_alone(
        &self,
        module: &ModuleInfo,
        Touch { place, merges_by, .. }: &Touch,
    ) -> Match<()> {
        let is_apart = |other: &Place| {
            !other.may_overlap(place)
                || (!self.declares_scopes && other.is_scoped_apart(place, module))
        };
        require!(
            self.places.iter().all(|other| other.merges_by == *merges_by || is_apart(&other.place)),
            "another access in the loop may alias its address",
            "mark the pointer `noalias`, as `restrict` and `--noalias-parameters` do"
        );
        Ok(())
    }
}

struct Reader<'a> {
    ctx: &'a Context,
    subject: &'a Subject<'a>,
    streams: &'a Streams,
    bases: FxHashSet<Term>,
}

const MOVE_IT: &str = "move it out of the loop";

fn polls() -> Miss {
    Miss::new("the loop polls memory, and may be waiting for an answer to this atomic")
        .with_help("if it waits for nothing, read with plain loads")
}

impl Reader<'_> {
    /// The places that an op accesses, or why no atomic may pass it.
    fn places(&self, op: OpPtr) -> Match<Vec<Touch>> {
        let (ctx, meaning) = (self.ctx, op.meaning(self.ctx));
        require!(!meaning.volatile, "the loop holds a volatile access", MOVE_IT);
        match meaning.conduct {
            _ if meaning.atomic && self.polls(op) => Err(polls()),
            Conduct::Accesses => {
                let places = meaning.memory.iter().filter_map(|effect| self.place(op, effect));
                Ok(places.map(|place| self.touch(op, place)).collect())
            }
            Conduct::Synchronizes if meaning.atomic => {
                Err(Miss::new("the loop holds an atomic that is stronger than relaxed")
                    .with_help(MOVE_IT))
            }
            Conduct::Synchronizes => {
                Err(Miss::new("the loop holds a barrier or a fence").with_help(MOVE_IT))
            }
            // The accumulator must pass along every edge, which only LLVM's branches are sure to allow.
            Conduct::Branches if OpcodeSet::BRANCHES.contains(op.opcode(ctx)) => Ok(Vec::new()),
            conduct if meaning.is_harmless() && conduct != Conduct::Branches => Ok(Vec::new()),
            _ => Err(Miss::new("the loop holds a call or an op whose effects are unknown")
                .with_help("inline it, or move it out of the loop")),
        }
    }

    /// Whether an atomic serves to see what other lanes write.
    fn polls(&self, op: OpPtr) -> bool {
        let ctx = self.ctx;
        let looks =
            Update::of(ctx, op).is_none_or(|it| it.kind == RmwKind::Xchg || only_reads(ctx, op));
        looks && op.value(ctx).is_some_and(|seen| seen.has_users(ctx))
    }

    /// `None` for memory that never changes.
    fn place(&self, op: OpPtr, effect: &MemoryEffect) -> Option<Place> {
        let (ctx, pointers) = (self.ctx, &self.subject.pointers);
        let ty = match op.opcode(ctx) {
            Opcode::Load => return pointers.place_read(ctx, op),
            Opcode::Store => Some(op.operand(ctx, 0).get_type(ctx)),
            _ => Atomic::of(ctx, op).map(|atomic| atomic.value_type(ctx)),
        };
        let pointer = effect.operand.and_then(|index| op.operands(ctx).get(index).copied());
        Some(match pointer.filter(|it| it.get_type(ctx).address_space(ctx).is_some()) {
            Some(pointer) => pointers.place(ctx, op, pointer, ty),
            None => Place::anywhere_in(effect.space.into()),
        })
    }

    /// Offsets matter only from the base of some stream, and would tell too many places apart.
    fn touch(&self, op: OpPtr, mut place: Place) -> Touch {
        place.extent.take_if(|(base, _)| !self.bases.contains(base));
        let blind = Update::of(self.ctx, op).filter(|update| !update.result_is_used(self.ctx));
        let combiner = blind.and_then(|update| Combiner::for_atomic(update.kind));
        let merges_by = combiner.map(|combiner| (combiner, op.result_type(self.ctx)));
        Touch { place, stream: self.streams.by_op.get(&op).copied(), merges_by }
    }
}
