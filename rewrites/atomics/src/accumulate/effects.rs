//! What each loop does, as far as it could tell that an atomic waits.

use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_analysis::CycleId;
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Match, Miss, Root, require};

use super::{Streams, loops::Loops, termination::ending_loops};
use crate::{
    Subject,
    pointers::{Memory, Object, Term},
    purity::{is_debug, is_pure},
    update::Update,
};

/// The most places that a loop's summary tells apart. It keeps nests of loops linear.
const MOST_PLACES: usize = 64;

/// Intrinsics that are not pure, yet neither touch memory nor wait for anyone.
const HARMLESS: [&str; 9] = [
    "llvm.assume",
    "llvm.donothing",
    "llvm.experimental.noalias.scope.decl",
    "llvm.amdgcn.ballot",
    "llvm.amdgcn.icmp",
    "llvm.amdgcn.readlane",
    "llvm.amdgcn.readfirstlane",
    "llvm.amdgcn.ds.bpermute",
    "llvm.amdgcn.update.dpp",
];

/// Memory that a loop accesses.
#[derive(Clone, PartialEq)]
pub(super) struct Place {
    memory: Memory,
    object: Object,
    /// A base and the bytes from it, if an atomic of some stream has that base too.
    extent: Option<(Term, std::ops::Range<i64>)>,
    stream: Option<usize>,
}

impl Place {
    fn may_overlap(&self, other: &Self) -> bool {
        use {Memory::*, Object::*};
        let shares_memory = match (self.memory, other.memory) {
            (Flat | Memory::Unknown, _) | (_, Flat | Memory::Unknown) => true,
            (mine, theirs) => mine == theirs,
        };
        let shares_object = match (&self.object, &other.object) {
            (Object::Unknown, _) | (_, Object::Unknown) => true,
            (mine, theirs) if mine == theirs => true,
            (Parameter { noalias: false, .. }, Parameter { noalias: false, .. } | Variable(_))
            | (Variable(_), Parameter { noalias: false, .. }) => true,
            _ => false,
        };
        let shares_bytes = match (&self.extent, &other.extent) {
            (Some((base, mine)), Some((other_base, theirs))) if base == other_base => {
                mine.start < theirs.end && theirs.start < mine.end
            }
            _ => true,
        };
        shares_memory && shares_object && shares_bytes
    }
}

/// The summary of one loop, with the loops inside it.
#[derive(Default)]
pub(super) struct Effects {
    /// What keeps every atomic in the loop.
    obstacle: Option<Miss>,
    places: Vec<Place>,
}

impl Effects {
    pub fn of_loops(
        ctx: &Context,
        subject: &Subject,
        loops: &Loops,
        streams: &Streams,
    ) -> FxHashMap<CycleId, Self> {
        let bases = streams.list.iter().map(|stream| Term::of(ctx, stream.base[0])).collect();
        let reader = Reader { ctx, subject, streams, bases };
        let mut effects: FxHashMap<_, _> =
            loops.cycles.iter().map(|cycle| (cycle, Self::default())).collect();
        for (op, cycle) in loops.ops(ctx) {
            let here = effects.entry(cycle).or_default();
            if here.obstacle.is_none() {
                here.add(reader.places(op));
            }
        }
        let ending = ending_loops(ctx, subject, loops);
        for cycle in loops.cycles.iter().rev() {
            let here = effects.entry(cycle).or_default();
            if !ending.contains(&cycle) {
                let help = "count to a bound from before the loop, by a step that cannot be zero or skip it";
                here.add(Err(Miss::new("the loop is not known to end").with_help(help)));
            }
            let inner = here.check().map(|()| here.places.clone());
            if let Some(parent) = loops.cycles.parent(cycle) {
                effects.entry(parent).or_default().add(inner);
            }
        }
        effects
    }

    fn add(&mut self, places: Match<Vec<Place>>) {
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
            *self = Self { obstacle: Some(obstacle), places: Vec::new() };
        }
    }

    pub fn check(&self) -> Match<()> {
        self.obstacle.clone().map_or(Ok(()), Err)
    }

    /// The streams that update something in the loop, each with its place. None after an obstacle.
    pub fn streams(&self) -> impl Iterator<Item = (usize, &Place)> {
        self.places.iter().filter_map(|place| Some((place.stream?, place)))
    }

    /// Declines unless only its stream accesses `place`.
    pub fn check_alone(&self, place: &Place) -> Match<()> {
        require!(
            self.places
                .iter()
                .all(|other| other.stream == place.stream || !other.may_overlap(place)),
            "another access in the loop may alias its address",
            "mark the pointer `noalias`, as `restrict` does"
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

const VOLATILE: &str = "the loop holds a volatile access";
const MOVE_IT: &str = "move it out of the loop";

impl Reader<'_> {
    /// The places that an op accesses, or why no atomic may pass it.
    fn places(&self, op: OpPtr) -> Match<Vec<Place>> {
        use Opcode::*;
        let ctx = self.ctx;
        if let Some(atomic) = Atomic::of(ctx, op) {
            let access = atomic.access(ctx);
            require!(!access.volatile, VOLATILE, MOVE_IT);
            let strongest = access.ordering.max(access.failure.unwrap_or(access.ordering));
            require!(
                strongest <= Ordering::Monotonic,
                "the loop holds an atomic that is stronger than relaxed",
                MOVE_IT
            );
            return Ok(vec![self.place(op, atomic.pointer(ctx), Some(atomic.value_type(ctx)))]);
        }
        match op.opcode(ctx) {
            Load | Store if op.flags(ctx).contains(Flags::VOLATILE) => {
                Err(Miss::new(VOLATILE).with_help(MOVE_IT))
            }
            Load if self.is_unchanging(op) => Ok(Vec::new()),
            Load => Ok(vec![self.place(op, op.operand(ctx, 0), Some(op.result_type(ctx)))]),
            Store => {
                Ok(vec![self.place(op, op.operand(ctx, 1), Some(op.operand(ctx, 0).get_type(ctx)))])
            }
            BufferAtomic => {
                require!(
                    Update::of(ctx, op).is_some_and(|update| !update.is_volatile(ctx)),
                    VOLATILE,
                    MOVE_IT
                );
                let stream = self.streams.by_op.get(&op).copied();
                Ok(vec![Place {
                    memory: Memory::Device,
                    object: Object::Unknown,
                    extent: None,
                    stream,
                }])
            }
            Fence | Barrier => {
                Err(Miss::new("the loop holds a barrier or a fence").with_help(MOVE_IT))
            }
            Br | CondBr | Switch | Ballot | Elect | Vote | LaneRank | LaneCount | ReadLane
            | ReadFirstLane | Shuffle | Reduce | Scan | LdsLookup | KernelId => Ok(Vec::new()),
            _ if is_pure(ctx, op) || is_debug(ctx, op) => Ok(Vec::new()),
            _ => self.places_of_call(op).ok_or_else(|| {
                Miss::new("the loop holds a call or an op whose effects are unknown")
                    .with_help("inline it, or move it out of the loop")
            }),
        }
    }

    fn is_unchanging(&self, load: OpPtr) -> bool {
        self.subject.memory(self.ctx, load.operand(self.ctx, 0)) == Memory::Constant
            || load.metadata(self.ctx, "invariant.load").is_some()
    }

    fn places_of_call(&self, op: OpPtr) -> Option<Vec<Place>> {
        let (ctx, call) = (self.ctx, Call::of(self.ctx, op)?);
        let is_any = |stems: &[&str]| stems.iter().any(|stem| call.is_intrinsic(ctx, stem));
        let stated = call.signature(ctx).attributes;
        // OpenCL's built-ins say this much, and a barrier's call would not.
        let only_computes =
            stated.get("memory") == Some("none") && stated.get("willreturn").is_some();
        if is_any(&HARMLESS) || (only_computes && call.intrinsic(ctx).is_none()) {
            return Some(Vec::new());
        }
        let arguments = call.arguments(ctx);
        let is_plain_copy = is_any(&["llvm.memcpy", "llvm.memmove", "llvm.memset"])
            && arguments.last()?.as_uint(ctx) == Some(0);
        let pointers = arguments
            .into_iter()
            .filter(|argument| matches!(argument.type_kind(ctx), TypeKind::Pointer(_)));
        (is_plain_copy || is_any(&["llvm.lifetime"]))
            .then(|| pointers.map(|pointer| self.place(op, pointer, None)).collect())
    }

    fn place(&self, op: OpPtr, pointer: Value, ty: Option<TypeHandle>) -> Place {
        let (memory, object) = self.subject.origin(self.ctx, pointer);
        let (base, start) = self.subject.base_and_offset(self.ctx, pointer);
        let base = Term::of(self.ctx, base);
        let size = ty
            .and_then(|ty| self.subject.module.layout.of(self.ctx, ty))
            .map(|layout| layout.store_size);
        // Small offsets cannot wrap around in any address space.
        let bytes =
            size.and_then(|size| Some((i32::try_from(start).ok()?, i32::try_from(size).ok()?)));
        let bytes = bytes.map(|(start, size)| i64::from(start)..i64::from(start) + i64::from(size));
        let extent = bytes.filter(|_| self.bases.contains(&base)).map(|bytes| (base, bytes));
        Place { memory, object, extent, stream: self.streams.by_op.get(&op).copied() }
    }
}
