//! Chooses the atomics that gather in LDS, and groups them by the table that they update.

use wavefold_analysis::{Cycles, Integers, Memory, Place, Pointers};
use wavefold_dialects::{
    Cfg, Form,
    gpu::{Combiner, Id},
    prelude::*,
};
use wavefold_pass::{FloatAtomics, FunctionScope};
use wavefold_rewrite::{Match, Miss, require};
use wavefold_target::{RmwKind, Scope};

use super::barriers;
use super::cells::{Cell, Indices, Start};
use super::effects::{Effects, Helpers, Update, update_of};
use super::invariants::Invariants;
use super::room::Room;

/// Each table adds code at both ends of the kernel.
const MOST_TABLES: usize = 16;

/// All that atomics of one table have in common.
pub(super) struct Shape {
    pub start: Start,
    /// The bytes from one entry to the next in global memory.
    pub pitch: u64,
    pub update: Update,
    /// The size of an entry.
    pub bytes: u32,
    /// That of the atomic which flushes an entry.
    pub access: Access,
}

impl Shape {
    pub fn bits(&self) -> u32 {
        self.bytes * 8
    }

    fn is_same(&self, ctx: &Context, other: &Self) -> bool {
        (self.pitch, self.update, &self.access) == (other.pitch, other.update, &other.access)
            && self.start.is_same(ctx, &other.start)
    }
}

pub(super) struct Table {
    pub shape: Shape,
    pub entries: u64,
    pub members: Vec<(Atomic, Indices)>,
    /// Whether an update gathers only when several lanes make it together.
    pub needs_company: bool,
}

impl Table {
    pub fn bytes(&self) -> u64 {
        self.entries * u64::from(self.shape.bytes)
    }

    fn place(&self, ctx: &Context, pointers: &Pointers) -> Place {
        let (atomic, _) = self.members[0];
        let is_one_address = self.members.iter().all(|(_, indices)| indices.is_empty());
        let ty = is_one_address.then_some(self.shape.update.1);
        pointers.place(ctx, atomic.op, atomic.pointer(ctx), ty)
    }
}

/// The tables of a function that has this `room`, and why each other global atomic is in none.
pub(super) fn choose(
    scope: &FunctionScope,
    room: Match<Room>,
    helpers: &Helpers,
) -> (Vec<Table>, Vec<(OpPtr, Miss)>) {
    let (ctx, function, cfg) = (&*scope.ctx, scope.function, scope.analysis::<Cfg>());
    let pointers = Pointers::new(function, scope.module, scope.facts);
    let ops = function.ops(ctx);
    let kernel = Kernel {
        scope,
        cfg: &cfg,
        cycles: &scope.analysis(),
        invariants: Invariants { ctx, entry: cfg.blocks[0], pointers: &pointers },
        integers: Integers::new(function, scope.module, scope.facts),
        ids: ops
            .iter()
            .filter(|op| op.form(ctx) == Form::Id(Id::WorkItemX))
            .map(|op| op.result(ctx))
            .take(4)
            .collect(),
    };
    let (mut tables, mut misses) = (Vec::<Table>::new(), Vec::new());
    for atomic in ops.iter().filter_map(|&op| Atomic::of(ctx, op)) {
        let memory = pointers.memory(ctx, atomic.op, atomic.pointer(ctx));
        if atomic.opcode != Opcode::AtomicRmw || !memory.overlaps(Memory::GLOBAL) {
            continue;
        }
        let added = room.clone().and_then(|_| kernel.table_of(atomic, memory)).and_then(|new| {
            match tables.iter_mut().find(|it| it.shape.is_same(ctx, &new.shape)) {
                Some(table) => {
                    table.entries = table.entries.max(new.entries);
                    table.members.extend(new.members);
                }
                None => {
                    require!(tables.len() < MOST_TABLES, "the kernel updates too many tables");
                    tables.push(new);
                }
            }
            Ok(())
        });
        misses.extend(added.err().map(|why| (atomic.op, why)));
    }
    let Some(mut room) = room.ok().filter(|_| !tables.is_empty()) else { return (tables, misses) };
    let effects = kernel.effects(&tables, helpers);
    tables.sort_by_key(Table::bytes);
    tables.retain_mut(|table| {
        table.needs_company =
            effects.as_ref().is_ok_and(|it| kernel.may_regroup_own_sum(table, it));
        let verdict = (effects.as_ref().map_err(Miss::clone))
            .and_then(|it| it.check_unseen(&table.place(ctx, &pointers), table.shape.update))
            .and_then(|()| room.take(scope.facts, table.bytes()));
        if let Err(why) = &verdict {
            misses.extend(table.members.iter().map(|(atomic, _)| (atomic.op, why.clone())));
        }
        verdict.is_ok()
    });
    (tables, misses)
}

struct Kernel<'a> {
    scope: &'a FunctionScope<'a>,
    cfg: &'a Cfg,
    cycles: &'a Cycles,
    invariants: Invariants<'a>,
    integers: Integers<'a>,
    /// The first few ops that give the work-item's x.
    ids: Vec<Value>,
}

impl Kernel<'_> {
    /// A table for this atomic alone.
    fn table_of(&self, atomic: Atomic, memory: Memory) -> Match<Table> {
        let (ctx, facts) = (self.invariants.ctx, self.scope.facts);
        let (update, mut access) = (update_of(ctx, atomic)?, atomic.access(ctx));
        require!(!facts.optnone, "the kernel is `optnone`");
        let space = atomic.pointer(ctx).get_type(ctx).address_space(ctx);
        require!(
            memory == Memory::GLOBAL && space <= Some(1),
            "its pointer is not known to be a plain global one"
        );
        require!(
            access.known_scope() >= Some(Scope::Workgroup),
            "its scope is narrower than the workgroup"
        );
        let bytes = match update.1.kind(ctx) {
            TypeKind::Int(32) | TypeKind::Float(FloatKind::Float) => 4,
            TypeKind::Int(64) | TypeKind::Float(FloatKind::Double) => 8,
            _ => return Err("its type is not a number of 32 or 64 bits".into()),
        };
        require!(
            access.align.take().is_none_or(|align| align >= bytes),
            "it is not aligned to its size"
        );
        let cell =
            Cell::of(atomic, bytes.into(), self.scope.module, &self.invariants, &self.integers)?;
        self.check_gain(atomic, &cell)?;
        if update.0 == Combiner::FAdd {
            self.check_regrouping(&cell)?;
        }
        // Subtrahends gather as a negative sum.
        access.kind = access.kind.map(|kind| match kind {
            RmwKind::Sub => RmwKind::Add,
            RmwKind::FSub => RmwKind::FAdd,
            kind => kind,
        });
        let Cell { start, pitch, indices, entries } = cell;
        Ok(Table {
            shape: Shape { start, pitch, update, bytes, access },
            entries,
            members: vec![(atomic, indices)],
            needs_company: false,
        })
    }

    fn check_gain(&self, atomic: Atomic, cell: &Cell) -> Match<()> {
        let (ctx, facts) = (self.invariants.ctx, self.scope.facts);
        let block = self
            .cfg
            .number(atomic.op.block(ctx))
            .filter(|&it| self.cfg.dominators.is_reachable(it));
        let block = block.ok_or("it is not in one of the kernel's own blocks that can run")?;
        let repeats = self.cycles.innermost(block).is_some();
        if cell.indices.is_empty() || !repeats {
            require!(
                !self.is_one_work_items_job(atomic, block),
                "one work-item does it for the workgroup already"
            );
        }
        if repeats {
            return Ok(());
        }
        let is_one_wave = facts.max_group_size <= facts.target.wave_size();
        require!(
            cell.entries > 1 || !is_one_wave,
            "the workgroup is one wave, which combines it anyway"
        );
        let is_id = |&(index, _): &(Value, u64)| {
            let cast = index.defined_by(ctx, Opcode::ZExt).or(index.defined_by(ctx, Opcode::SExt));
            self.ids.contains(&cast.map_or(index, |cast| cast.operand(ctx, 0)))
        };
        require!(
            !cell.indices.iter().any(is_id),
            "each work-item updates an entry of its own, once"
        );
        Ok(())
    }

    /// Whether a test of the work-item's x leads to `atomic`, which stands in `block`.
    fn is_one_work_items_job(&self, atomic: Atomic, block: usize) -> bool {
        let ctx = self.invariants.ctx;
        let is_pinned = |&id: &Value| {
            self.integers.at(ctx, id, atomic.op).as_constant().is_some()
                && self.integers.of(ctx, id).as_constant().is_none()
        };
        let equals_fixed = || {
            let &[from] = &self.cfg.predecessors[block][..] else { return None };
            let branch = self.cfg.blocks[from].terminator(ctx);
            let is_taken =
                branch.opcode(ctx) == Opcode::CondBr && self.cfg.successors[from][0] == block;
            let test = is_taken.then(|| branch.operand(ctx, 0))?.defined_by(ctx, Opcode::ICmp)?;
            let (id, other) = (test.operand(ctx, 0), test.operand(ctx, 1));
            Some(
                test.icmp_predicate(ctx) == ICmp::EQ
                    && self.ids.contains(&id)
                    && self.invariants.ignores_wave(other, &Default::default()),
            )
        };
        self.ids.iter().any(is_pinned) || equals_fixed() == Some(true)
    }

    fn check_regrouping(&self, cell: &Cell) -> Match<()> {
        let facts = self.scope.facts;
        require!(!facts.strictfp, "the kernel is `strictfp`");
        match self.scope.settings.float_atomics {
            FloatAtomics::Reassociate => Ok(()),
            FloatAtomics::Contended if cell.indices.is_empty() && facts.max_group_size > 1 => {
                Ok(())
            }
            _ => Err(Miss::new(
                "the sum would be rounded differently, and its order may be determined",
            )
            .with_help("`--float-atomics reassociate` allows that")),
        }
    }

    /// Whether one work-item may add several floats to the cell, in an order that it determines.
    fn may_regroup_own_sum(&self, table: &Table, effects: &Effects) -> bool {
        let (Invariants { ctx, pointers, .. }, op) = (&self.invariants, table.members[0].0.op);
        let repeats = self.cfg.number(op.block(ctx)).and_then(|it| self.cycles.innermost(it));
        table.shape.update.0 == Combiner::FAdd
            && self.scope.settings.float_atomics != FloatAtomics::Reassociate
            && (repeats.is_some() || !effects.is_only_access(op, &table.place(ctx, pointers)))
    }

    /// What may follow the atomics of `tables`, unless the kernel can delay none.
    fn effects(&self, tables: &[Table], helpers: &Helpers) -> Match<Effects> {
        let Invariants { ctx, pointers, .. } = self.invariants;
        let mut effects =
            Effects::of(ctx, self.scope.module, self.cfg, self.cycles, pointers, helpers)?;
        barriers::check(self.cfg, &effects.barriers, &self.scope.analysis(), &self.invariants)?;
        let atomics = tables.iter().flat_map(|table| &table.members).map(|(atomic, _)| atomic.op);
        effects.keep_later(ctx, self.cfg, &atomics.collect());
        Ok(effects)
    }
}
