//! `privatize-atomics`: global atomics gather in LDS, and the workgroup flushes them once.
//!
//! ```text
//!                                     copy[..] = identity; barrier
//! atomicrmw add table[i], x     =>    atomicrmw add copy[i], x
//! ret                                 barrier; for each i that changed: atomicrmw add table[i], copy[i]
//! ```
//!
//! A relaxed atomic whose result is unused may take effect at any later time, as long as nothing
//! that is ordered after it can tell, and nothing waits for it.

mod barriers;
mod cells;
mod effects;
mod invariants;
mod rewrite;
mod room;
mod tables;

use pliron::result::Result;
use rustc_hash::FxHashMap;
use wavefold_dialects::{OpcodeSet, SymbolId, prelude::*};
use wavefold_pass::{FunctionScope, ModuleScope, Pass, PassInfo};
use wavefold_rewrite::{Match, Remarks};

use crate::symbols::{LDS, PRIVATE_COPY_PREFIX};
use effects::Helpers;
use room::Room;
use tables::Table;

const NAME: &str = "privatize-atomics";

pub(crate) const INFO: PassInfo = PassInfo::new(
    NAME,
    "Gathers global atomics on one address or a small table in LDS, and flushes them once for the workgroup.",
    &[],
    |_| Box::<Privatize>::default(),
);

#[derive(Default)]
struct Privatize {
    helpers: Helpers,
    rooms: FxHashMap<SymbolId, Match<Room>>,
    /// For each kernel, a variable for each of its tables.
    copies: FxHashMap<SymbolId, Vec<Identifier>>,
}

impl Privatize {
    /// The tables that the function gets, with a remark on each global atomic that is in none.
    fn choose(&self, scope: &mut FunctionScope, id: SymbolId) -> Vec<Table> {
        let room = self.rooms.get(&id).filter(|_| scope.facts.is_launched()).cloned();
        let room = room.unwrap_or_else(|| Err("it is not in the body of a kernel".into()));
        let (tables, misses) = tables::choose(scope, room, &self.helpers);
        misses.into_iter().for_each(|(op, why)| scope.remarks.missed(scope.ctx, op, NAME, why));
        tables
    }
}

impl Pass for Privatize {
    /// Only a plan may add variables, so it makes the choice that the function step makes again.
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        if scope.settings.is_spirv(scope.module) {
            return Ok(());
        }
        scope.module.refresh_references(scope.ctx);
        self.rooms = room::of_kernels(scope)?;
        self.helpers = Helpers::of(scope)?;
        for function in scope.module.definitions(scope.ctx) {
            let id = scope.module.id(&function.identifier(scope.ctx));
            let Some(id) = id.filter(|id| self.rooms.contains_key(id)) else { continue };
            let (facts, remarks, printed) =
                (scope.facts(id)?, &mut Remarks::new(), &mut String::new());
            let ModuleScope { ctx, module, settings, .. } = scope;
            let mut trial =
                FunctionScope::new(ctx, function, module, &facts, settings, remarks, printed);
            for table in self.choose(&mut trial, id) {
                let entry = ty::int(ctx, table.shape.bits());
                let name = format!("{PRIVATE_COPY_PREFIX}{}", module[id].name.plain());
                let copy = module.add_global(ctx, &name, ty::array(ctx, entry, table.entries), LDS);
                copy.set_initializer(ctx, Constant::Poison);
                copy.0.set_alignment(ctx, table.shape.bytes);
                self.copies.entry(id).or_default().push(copy.identifier(ctx));
            }
        }
        Ok(())
    }

    fn opcodes(&self) -> Option<OpcodeSet> {
        Some(Atomic::OPCODES)
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let id = scope.module.id(&scope.function.identifier(scope.ctx));
        let Some(id) = id.filter(|_| !scope.facts.spirv) else { return Ok(false) };
        let copies = self.copies.get(&id).into_iter().flatten().cloned();
        let mut tables: Vec<_> = self.choose(scope, id).into_iter().zip(copies).collect();
        tables.retain_mut(|(table, _)| {
            let what = format!(
                "gathered in {} bytes of LDS, which the workgroup flushes once",
                table.bytes()
            );
            table
                .members
                .retain(|(it, _)| scope.remarks.may_apply(scope.ctx, it.op, NAME, what.clone()));
            !table.members.is_empty()
        });
        if !tables.is_empty() {
            rewrite::privatize(scope.ctx, scope.function, &tables);
        }
        Ok(!tables.is_empty())
    }

    fn streams(&self) -> bool {
        false
    }
}
