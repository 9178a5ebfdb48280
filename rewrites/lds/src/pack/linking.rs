//! A layout holds only for the kernels that it was planned for. Module flags record that, so that
//! linking modules which were lowered apart is right, or fails at the link or the next lowering.
//!
//! | Flag | On | Value |
//! |---|---|---|
//! | `wavefold.lds.F` | what other modules can name and leads to LDS, and the kernels that reach it | the layout's fingerprint |
//! | | a declaration or a weak function that a kernel reaches | 0: it was taken to use no LDS |
//! | `wavefold.lds` | calls through pointers | likewise |
//!
//! LLVM's linker refuses two values for one flag.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use pliron::{input_err, result::Result};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use wavefold_analysis::{CallGraph, is_used_list};
use wavefold_dialects::{Md, ModuleInfo, Symbol, SymbolId, Text};

use crate::plan::Plan;
use crate::survey::Survey;

const POINTERS: &str = "wavefold.lds";

fn key(symbol: &Symbol) -> String {
    format!("{POINTERS}.{}", symbol.name.plain())
}

/// The flags of a module: for each, whether it is bound to a layout.
pub(super) struct Record(FxHashMap<Text, bool>);

impl Record {
    pub fn of(module: &ModuleInfo) -> Self {
        let flags = module.metadata.module_flags().filter(|(key, _)| key.starts_with(POINTERS));
        Self(flags.map(|(key, value)| (key, value.as_int() != Some(0))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn binds_pointers(&self) -> bool {
        self.get(POINTERS) == Some(true)
    }

    fn get(&self, key: &str) -> Option<bool> {
        self.0.get(&Text::from(key)).copied()
    }

    /// Refuses a kernel that gets to LDS which was laid out without it.
    pub fn refuse_late_callers(&self, module: &ModuleInfo, survey: &Survey) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let calls = &survey.outline.calls;
        let flagged = |is_bound| {
            let symbols =
                module.symbols().filter(move |(_, it)| self.get(&key(it)) == Some(is_bound));
            symbols.map(|(id, _)| calls.resolve(id))
        };
        let bound: FxHashSet<SymbolId> = flagged(true).collect();
        // These were declarations, so not even the kernels of the layout expected LDS there.
        let by_name = callers_by_name(calls, &bound);
        let surprising: Vec<_> = flagged(false).filter(|id| by_name.contains(id)).collect();
        let surprised = calls.leading_to(surprising.iter().copied());
        let mut goals = unknown_callers(module, calls, self.binds_pointers());
        goals.extend(&bound);
        let in_need = calls.leading_to(goals.iter().copied());
        for entry in &survey.entries {
            let causes = match entry.id {
                id if surprised.contains(&id) => &surprising,
                id if in_need.contains(&id) && !bound.contains(&id) => &goals,
                _ => continue,
            };
            let reached = calls.reached_from([entry.id]);
            let cause = causes.iter().filter(|it| reached.contains(it)).min().unwrap_or(&entry.id);
            return input_err!(
                entry.location.clone(),
                "kernel @{} gets, by way of @{}, to LDS that was laid out without it; \
                 lower the module once, after linking",
                module[entry.id].name,
                module[*cause].name
            );
        }
        Ok(())
    }

    /// Sets the flags for a new layout.
    pub fn renew(&self, module: &mut ModuleInfo, survey: &Survey, plan: &Plan) {
        if survey.names.is_empty() {
            return;
        }
        let (calls, reach) = (&survey.outline.calls, &survey.outline.reach);
        let kernels: FxHashSet<SymbolId> = survey.entries.iter().map(|entry| entry.id).collect();
        let (layout, no_lds) = (Md::Int(32, fingerprint(module, survey, plan)), Md::Int(32, 0));
        let mut flags = BTreeMap::new();
        let reached = calls.reached_from(kernels.iter().copied());
        for (id, symbol) in module.symbols().filter(|it| reached.contains(&calls.resolve(it.0))) {
            if !symbol.is_definition || (symbol.is_replaceable && !kernels.contains(&id)) {
                flags.insert(key(symbol), no_lds.clone());
            }
            if symbol.references.calls_indirectly && calls.calls_unknown(id) {
                flags.insert(POINTERS.into(), no_lds.clone());
            }
        }
        let binds_pointers =
            self.binds_pointers() || reach.leads_to_variable(survey.outline.unknown_callee());
        flags.extend(binds_pointers.then(|| (POINTERS.into(), layout.clone())));
        let mut goals = unknown_callers(module, calls, binds_pointers);
        for (id, symbol) in module.symbols().filter(|(id, _)| !kernels.contains(id)) {
            let is_exported = symbol.is_definition && !symbol.is_local && !is_used_list(symbol);
            if is_exported && reach.leads_to_variable(calls.resolve(id).index()) {
                flags.insert(key(symbol), layout.clone());
                goals.push(calls.resolve(id));
            }
        }
        for kernel in calls.leading_to(goals).intersection(&kernels) {
            flags.insert(key(&module[*kernel]), layout.clone());
        }
        module.metadata.set_module_flags(flags);
    }
}

/// What makes calls of unknown targets, if those can lead to LDS.
fn unknown_callers(module: &ModuleInfo, calls: &CallGraph, binds_pointers: bool) -> Vec<SymbolId> {
    let ids = module.symbols().map(|(id, _)| id);
    ids.filter(|&id| binds_pointers && calls.calls_unknown(id)).collect()
}

/// What leads to `goals` by proved calls alone.
fn callers_by_name(calls: &CallGraph, goals: &FxHashSet<SymbolId>) -> FxHashSet<SymbolId> {
    let (mut work, mut seen) = (Vec::from_iter(goals.iter().copied()), goals.clone());
    while let Some(id) = work.pop() {
        work.extend(calls.callers(id).iter().filter(|&&caller| seen.insert(caller)));
    }
    seen
}

/// A positive `i32` that differs between layouts.
fn fingerprint(module: &ModuleInfo, survey: &Survey, plan: &Plan) -> i64 {
    let mut hasher = FxHasher::default();
    for (entry, frame) in survey.entries.iter().zip(&plan.frames) {
        (&module[entry.id].name, frame.size()).hash(&mut hasher);
        for slot in &frame.slots {
            (&survey.problem.variables[slot.variable].name, slot.offset).hash(&mut hasher);
        }
    }
    (hasher.finish() % i32::MAX as u64) as i64 + 1
}
