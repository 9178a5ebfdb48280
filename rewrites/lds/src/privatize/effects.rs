//! What in a kernel could tell that an atomic takes effect only at its end.

use pliron::result::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_analysis::{Cycles, Memory, Place, Pointers};
use wavefold_dialects::{
    Cfg, Conduct, Form, Meaning, ModuleInfo, SymbolId,
    gpu::{Barrier, Combiner},
    prelude::*,
};
use wavefold_pass::ModuleScope;
use wavefold_rewrite::{Match, Miss, require};
use wavefold_target::{AddressSpace, Scope};

/// Updates that agree in this commute.
pub(super) type Update = (Combiner, TypeHandle);

/// What a relaxed read-modify-write with an unused result does, if such can be combined.
pub(super) fn update_of(ctx: &Context, atomic: Atomic) -> Match<Update> {
    let access = atomic.access(ctx);
    let kind = access.kind.ok_or_else(Miss::unrelated)?;
    require!(!atomic.op.result(ctx).is_used(ctx), "its result is used");
    require!(access.ordering == Ordering::Monotonic, "it orders other accesses");
    require!(!access.volatile, "it is volatile");
    let combiner = Combiner::for_atomic(kind);
    Ok((combiner.ok_or("two of its kind do not combine into one")?, atomic.value_type(ctx)))
}

/// The functions that touch no global memory, each with whether it waits at a workgroup barrier.
#[derive(Default)]
pub(super) struct Helpers(FxHashMap<SymbolId, bool>);

impl Helpers {
    pub fn of(scope: &mut ModuleScope) -> Result<Self> {
        let mut helpers = FxHashMap::default();
        for function in scope.module.definitions(scope.ctx) {
            let id = scope.module.id(&function.identifier(scope.ctx));
            let Some(id) = id.filter(|&id| scope.module[id].is_local) else { continue };
            let facts = scope.facts(id)?;
            let (ctx, module) = (&*scope.ctx, &**scope.module);
            let (cfg, pointers) =
                (Cfg::new(ctx, function), Pointers::new(function, module, &facts));
            let effects =
                Effects::of(ctx, module, &cfg, &Cycles::new(&cfg), &pointers, &Self::default());
            if let Ok(Effects { touches, barriers, reads_atomically: false, .. }) = effects
                && touches.is_empty()
                && (barriers.is_empty() || cfg.blocks.len() == 1)
            {
                helpers.insert(id, !barriers.is_empty());
            }
        }
        Ok(Self(helpers))
    }
}

/// An access that may be to global memory.
struct Touch {
    op: OpPtr,
    place: Place,
    update: Option<Update>,
}

#[derive(Default)]
pub(super) struct Effects {
    touches: Vec<Touch>,
    /// The blocks that hold a workgroup barrier.
    pub barriers: FxHashSet<usize>,
    synchronizes: bool,
    reads_atomically: bool,
}

impl Effects {
    /// Fails if no atomic of the function may be delayed.
    pub fn of(
        ctx: &Context,
        module: &ModuleInfo,
        cfg: &Cfg,
        cycles: &Cycles,
        pointers: &Pointers,
        helpers: &Helpers,
    ) -> Match<Self> {
        let mut this = Self::default();
        for &block in cfg.dominators.reverse_postorder() {
            for op in cfg.blocks[block].ops(ctx) {
                require!(
                    op.deref(ctx).num_regions() == 0,
                    "the kernel has structured control flow"
                );
                let call = Call::of(ctx, op);
                let has_tokens =
                    call.is_some_and(|it| it.is_intrinsic(ctx, "llvm.experimental.convergence"));
                require!(!has_tokens, "the kernel controls convergence with tokens");
                let helper = call.and_then(|call| match call.callee(ctx) {
                    Callee::Direct(callee) => helpers.0.get(&module.id(&callee)?),
                    _ => None,
                });
                let meaning = op.meaning(ctx);
                let is_barrier = match (helper, meaning.conduct) {
                    (Some(&is_barrier), _) => is_barrier,
                    (None, Conduct::Unknown) => {
                        let why =
                            "the kernel calls code that may read it, wait for it or end the wave";
                        return Err(Miss::new(why).with_help("inline the kernel's calls first"));
                    }
                    (None, Conduct::Synchronizes) => stays_in_workgroup(ctx, op)?,
                    _ => false,
                };
                this.barriers.extend(is_barrier.then_some(block));
                this.synchronizes |= helper.is_some() || meaning.conduct == Conduct::Synchronizes;

                let places = global_places(ctx, pointers, op, meaning);
                let is_used = op.value(ctx).is_some_and(|it| it.is_used(ctx));
                if (meaning.atomic || meaning.volatile) && is_used {
                    let may_poll = !places.is_empty() && cycles.innermost(block).is_some();
                    require!(
                        !may_poll,
                        "the kernel polls memory in a loop, and may be waiting for it"
                    );
                    this.reads_atomically = true;
                }
                let update = Atomic::of(ctx, op).and_then(|atomic| update_of(ctx, atomic).ok());
                this.touches.extend(places.into_iter().map(|place| Touch { op, place, update }));
            }
        }
        Ok(this)
    }

    /// Forgets the accesses that nothing orders after any of `atomics`.
    pub fn keep_later(&mut self, ctx: &Context, cfg: &Cfg, atomics: &FxHashSet<OpPtr>) {
        // A flag can order any access of one wave after any of another.
        if self.synchronizes && self.reads_atomically {
            return;
        }
        let firsts: FxHashSet<usize> =
            atomics.iter().filter_map(|op| cfg.number(op.block(ctx))).collect();
        let mut work: Vec<usize> =
            firsts.iter().flat_map(|&it| cfg.successors[it].clone()).collect();
        let (mut later, mut seen) = (FxHashSet::default(), FxHashSet::default());
        for &block in &firsts {
            later.extend(
                cfg.blocks[block].ops(ctx).into_iter().skip_while(|op| !atomics.contains(op)),
            );
        }
        while let Some(block) = work.pop() {
            if seen.insert(block) {
                later.extend(cfg.blocks[block].ops(ctx));
                work.extend(&cfg.successors[block]);
            }
        }
        self.touches.retain(|touch| later.contains(&touch.op));
    }

    /// Whether no op but `op` may access `place`.
    pub fn is_only_access(&self, op: OpPtr, place: &Place) -> bool {
        self.touches.iter().all(|it| it.op == op || !it.place.may_overlap(place))
    }

    /// Fails if an access could tell that an `update` of `place` is late.
    pub fn check_unseen(&self, place: &Place, update: Update) -> Match<()> {
        match self.touches.iter().any(|it| it.update != Some(update) && it.place.may_overlap(place))
        {
            true => Err(Miss::new("a later access of the kernel may be to the same memory")
                .with_help("mark the pointer `noalias`, or pass `--noalias-parameters`")),
            false => Ok(()),
        }
    }
}

/// Fails if `op` may show earlier accesses to other workgroups. Says if it is a workgroup barrier.
fn stays_in_workgroup(ctx: &Context, op: OpPtr) -> Match<bool> {
    let access = match op.form(ctx) {
        Form::Barrier(barrier) => {
            return Ok(matches!(barrier, Barrier::Workgroup | Barrier::WorkgroupFenced));
        }
        Form::Plain(Opcode::Fence) => Some(Access::of_fence(ctx, op)),
        _ => Atomic::of(ctx, op).map(|atomic| atomic.access(ctx)),
    };
    let stays = access.is_some_and(|it| {
        it.ordering == Ordering::Acquire
            || it.known_scope().is_some_and(|it| it <= Scope::Workgroup)
    });
    require!(
        stays,
        "the kernel synchronizes with other workgroups, which may then expect to see it"
    );
    Ok(false)
}

fn global_places(ctx: &Context, pointers: &Pointers, op: OpPtr, meaning: Meaning) -> Vec<Place> {
    let is_pointer = |value: &Value| value.get_type(ctx).address_space(ctx).is_some();
    let ty = match op.opcode(ctx) {
        Opcode::Load => {
            return pointers.place_read(ctx, op).into_iter().filter(is_global).collect();
        }
        Opcode::Store => Some(op.operand(ctx, 0).get_type(ctx)),
        _ => Atomic::of(ctx, op).map(|atomic| atomic.value_type(ctx)),
    };
    let places = meaning.memory.iter().filter_map(|effect| {
        match effect.operand.map(|index| op.operand(ctx, index)).filter(is_pointer) {
            Some(pointer) => Some(pointers.place(ctx, op, pointer, ty)),
            None if [AddressSpace::Lds, AddressSpace::Private].contains(&effect.space) => None,
            None => Some(Place::anywhere_in(Memory::GLOBAL)),
        }
    });
    places.filter(is_global).collect()
}

fn is_global(place: &Place) -> bool {
    place.memory.overlaps(Memory::GLOBAL)
}
