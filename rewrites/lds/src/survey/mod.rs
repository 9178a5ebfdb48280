//! Reads a module into the plain data that the planner takes.

mod graph;
mod kernels;
mod targets;
mod variables;

use pliron::result::Result;
use rustc_hash::FxHashMap;
use wavefold_dialects::{Convention, ModuleInfo, SymbolId, SymbolKind};
use wavefold_pass::ModuleScope;

use crate::options::{PackOptions, Strategy};
use crate::plan::{Problem, Variable};
use crate::reach::{CallGraph, Callers};
pub(crate) use kernels::Entry;
pub(crate) use variables::{LdsVariable, Status, lds_symbols};

/// How code that names an LDS variable gets its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Viewpoint {
    /// It runs only for this kernel, so it knows the frame.
    Frame(usize),
    /// It is lowered without knowing which kernel runs.
    Shared,
    /// No kernel gets to it.
    Unreached,
}

pub(crate) struct Survey {
    pub graph: CallGraph,
    /// In step with the problem's variables. Kernels claim only those that are unplaced.
    pub variables: Vec<LdsVariable>,
    /// In step with the problem's kernels.
    pub entries: Vec<Entry>,
    pub problem: Problem,
    /// For each symbol that stands for an unplaced variable: which one, and at what offset.
    pub names: FxHashMap<SymbolId, (usize, i64)>,
    /// One for each node of the graph.
    pub viewpoints: Vec<Viewpoint>,
    /// For each variable, how many kernels reach it.
    pub reached_by: Vec<usize>,
}

impl Survey {
    pub fn of(scope: &mut ModuleScope, options: PackOptions) -> Result<Self> {
        let as_llvm = options.strategy != Strategy::Fixed;
        let variables = variables::variables(scope.ctx, scope.module, as_llvm)?;
        let numbers = (variables.iter().map(|it| it.id)).zip(0..).collect();
        let stands_for = variables::alias_targets(scope.module);
        let mut is_entry = vec![false; stands_for.len()];
        for (id, symbol) in scope.module.symbols().filter(|(_, it)| it.is_definition) {
            is_entry[id.index()] = scope.settings.convention(symbol) != Convention::Callable;
        }
        let graph = graph::call_graph(scope.ctx, scope.module, &numbers, &stands_for, &is_entry)?;

        let graphics_helpers = kernels::graphics_helpers(scope, &graph, &is_entry)?;
        for &helper in graphics_helpers.iter().filter(|&&it| !graph.has_callers(it)) {
            is_entry[helper] = true; // `llc` gives such a function LDS of its own.
        }
        let roots: Vec<usize> = (0..is_entry.len()).filter(|&node| is_entry[node]).collect();
        let viewpoints = viewpoints(scope.module, &graph, &roots, as_llvm);

        let mut survey = Self {
            problem: Problem::default(),
            entries: Vec::new(),
            names: FxHashMap::default(),
            reached_by: vec![0; variables.len()],
            graph,
            variables,
            viewpoints,
        };
        survey.add_names(scope, &numbers, &stands_for)?;
        survey.add_variables(scope.module);
        survey.add_kernels(scope, &roots, as_llvm)?;
        survey.pin_where_no_id_arrives(graphics_helpers);
        Ok(survey)
    }

    fn add_names(
        &mut self,
        scope: &mut ModuleScope,
        numbers: &FxHashMap<SymbolId, usize>,
        stands_for: &[SymbolId],
    ) -> Result<()> {
        let mut aliases = Vec::new();
        for (id, symbol) in scope.module.symbols() {
            if let Some(&variable) = numbers.get(&stands_for[id.index()])
                && self.variables[variable].status == Status::Unplaced
            {
                self.names.insert(id, (variable, 0));
                aliases.extend((symbol.kind == SymbolKind::Alias).then_some(id));
            }
        }
        for (alias, offset) in variables::alias_offsets(scope.ctx, scope.module, &aliases)? {
            self.names.entry(alias).and_modify(|name| name.1 = offset);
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
        for (id, symbol) in module.symbols() {
            for &index in self.graph.variables(id.index()) {
                let variable = &mut self.problem.variables[index];
                variable.pinned |= symbol.kind == SymbolKind::Variable;
                variable.helpers += u64::from(self.viewpoints[id.index()] == Viewpoint::Shared);
            }
        }
    }

    /// Graphics code passes no kernel id, and the ids of an earlier lowering index its own tables.
    fn pin_where_no_id_arrives(&mut self, mut sources: Vec<usize>) {
        let entries = self.entries.iter().filter(|entry| !entry.can_have_id);
        sources.extend(entries.map(|entry| entry.id.index()));
        for (node, is_reached) in self.graph.reached_from(sources).into_iter().enumerate() {
            if is_reached && self.viewpoints[node] == Viewpoint::Shared {
                for &variable in self.graph.variables(node) {
                    self.problem.variables[variable].pinned = true;
                }
            }
        }
    }
}

/// LLVM's strategies treat every helper as shared. Ours lets a helper of one kernel know its frame.
fn viewpoints(
    module: &ModuleInfo,
    graph: &CallGraph,
    roots: &[usize],
    as_llvm: bool,
) -> Vec<Viewpoint> {
    let is_function = |node: usize| {
        node < module.symbol_count() && module[SymbolId::new(node)].kind == SymbolKind::Function
    };
    let viewpoint = |(node, callers)| match callers {
        Callers::None => Viewpoint::Unreached,
        Callers::One(kernel) if roots[kernel] == node || (is_function(node) && !as_llvm) => {
            Viewpoint::Frame(kernel)
        }
        Callers::One(_) | Callers::Many => Viewpoint::Shared,
    };
    graph.callers(roots).into_iter().enumerate().map(viewpoint).collect()
}
