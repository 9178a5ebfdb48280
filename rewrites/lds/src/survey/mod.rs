//! Reads a module into the plain data that the planner takes.

mod bundles;
mod kernels;
mod outline;
mod variables;

use pliron::result::Result;
use wavefold_dialects::{ModuleInfo, SymbolId, SymbolKind};
use wavefold_pass::ModuleScope;

use crate::options::{PackOptions, Strategy};
use crate::plan::{Problem, Use, Variable};
pub(crate) use kernels::Entry;
pub(crate) use outline::{Names, Outline, Viewpoint};
pub(crate) use variables::{LdsVariable, Status};

pub(crate) struct Survey {
    pub outline: Outline,
    /// In step with the problem's variables. Kernels claim only those that are unplaced.
    pub variables: Vec<LdsVariable>,
    /// In step with the problem's kernels.
    pub entries: Vec<Entry>,
    pub problem: Problem,
    /// The symbols that stand for unplaced variables.
    pub names: Names,
    /// For each variable, how many kernels reach it.
    pub reached_by: Vec<usize>,
}

impl Survey {
    /// `narrow` asks for the targets of indirect calls even if no variable depends on them.
    pub fn of(scope: &mut ModuleScope, options: PackOptions, narrow: bool) -> Result<Self> {
        let as_llvm = options.strategy != Strategy::Fixed;
        let mut variables = variables::variables(scope.ctx, scope.module, as_llvm)?;
        let mut names =
            variables.iter().enumerate().map(|(index, it)| (it.id, (index, 0))).collect();
        let mut outline = Outline::new(scope, &names, as_llvm, narrow)?;
        if !as_llvm && bundles::join(scope.ctx, scope.module, &outline, &mut variables, &mut names)
        {
            outline = Outline::new(scope, &names, as_llvm, narrow)?;
        }
        names.retain(|_, name| variables[name.0].status == Status::Unplaced);
        let mut survey = Self {
            problem: Problem::default(),
            entries: Vec::new(),
            reached_by: vec![0; variables.len()],
            outline,
            variables,
            names,
        };
        survey.add_aliases(scope)?;
        survey.add_variables(scope.module);
        survey.add_kernels(scope, as_llvm)?;
        survey.pin_where_no_id_arrives();
        Ok(survey)
    }

    fn add_aliases(&mut self, scope: &mut ModuleScope) -> Result<()> {
        let calls = &self.outline.calls;
        let aliases = scope.module.symbols().filter(|(_, it)| it.kind == SymbolKind::Alias);
        let aliases = aliases.map(|(id, _)| id);
        let aliases: Vec<_> =
            aliases.filter(|&id| self.names.contains_key(&calls.resolve(id))).collect();
        for (alias, step) in variables::alias_offsets(scope.ctx, scope.module, &aliases)? {
            if let Some(&(variable, offset)) = self.names.get(&calls.resolve(alias)) {
                self.names.insert(alias, (variable, offset.wrapping_add(step)));
            }
        }
        Ok(())
    }

    fn add_variables(&mut self, module: &ModuleInfo) {
        let describe = |it: &LdsVariable| Variable {
            name: module[it.id].name.plain(),
            kind: it.kind,
            extent: it.extent,
            pinned: false,
            helpers: 0,
        };
        self.problem.variables = self.variables.iter().map(describe).collect();
        let Outline { reach, viewpoints, .. } = &self.outline;
        for (id, symbol) in module.symbols() {
            for &index in reach.variables(id.index()) {
                let variable = &mut self.problem.variables[index];
                variable.pinned |= symbol.kind == SymbolKind::Variable;
                variable.helpers += u64::from(viewpoints[id.index()] == Viewpoint::Shared);
            }
        }
    }

    fn add_kernels(&mut self, scope: &mut ModuleScope, as_llvm: bool) -> Result<()> {
        let Outline { reach, roots, viewpoints, .. } = &self.outline;
        let uses = reach.uses(roots, |node| viewpoints[node] == Viewpoint::Shared);
        for (&root, mut uses) in roots.iter().zip(uses) {
            for Use { variable, shared } in &mut uses {
                self.reached_by[*variable] += 1;
                // So far only initializers pin. Any kernel may be handed what one of those holds.
                *shared |= self.problem.variables[*variable].pinned;
            }
            let (entry, kernel) =
                kernels::read_kernel(scope, SymbolId::new(root), uses, &self.variables, as_llvm)?;
            self.entries.push(entry);
            self.problem.kernels.push(kernel);
        }
        Ok(())
    }

    /// Graphics code passes no kernel id, and the ids of an earlier lowering index its own tables.
    fn pin_where_no_id_arrives(&mut self) {
        let Outline { reach, viewpoints, graphics_helpers, .. } = &self.outline;
        let entries = self.entries.iter().filter(|entry| !entry.can_have_id);
        let sources = entries.map(|entry| entry.id.index()).chain(graphics_helpers.iter().copied());
        for (node, is_reached) in reach.reached_from(sources.collect()).into_iter().enumerate() {
            if is_reached && viewpoints[node] == Viewpoint::Shared {
                for &variable in reach.variables(node) {
                    self.problem.variables[variable].pinned = true;
                }
            }
        }
    }
}
