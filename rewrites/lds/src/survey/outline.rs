//! The call graph as far as it leads to LDS, and where its kernels are.
//!
//! Node `n` is symbol `n`. A global is a node too, since code that reads it may find the address
//! of an LDS variable there. One more node stands for a call whose targets are unknown.

use pliron::result::Result;
use rustc_hash::FxHashMap;
use wavefold_analysis::{CallGraph, is_used_list};
use wavefold_dialects::{Convention, ModuleInfo, SymbolId, SymbolKind, prelude::*};
use wavefold_pass::ModuleScope;

use crate::reach::{Callers, Node, Reach};

/// For each symbol that stands for LDS: which variable, and at what offset.
pub(crate) type Names = FxHashMap<SymbolId, (usize, i64)>;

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

pub(crate) struct Outline {
    pub calls: CallGraph,
    pub reach: Reach,
    /// The nodes that own a frame.
    pub roots: Vec<usize>,
    /// One for each node.
    pub viewpoints: Vec<Viewpoint>,
    /// The `amdgpu_gfx` functions that lead to LDS.
    pub graphics_helpers: Vec<usize>,
}

impl Outline {
    /// Reads bodies only if LDS lies behind a function pointer, or if told to `narrow`.
    pub fn new(
        scope: &mut ModuleScope,
        names: &Names,
        as_llvm: bool,
        narrow: bool,
    ) -> Result<Self> {
        let mut is_entry = vec![false; scope.module.symbol_count()];
        for (id, symbol) in scope.module.symbols().filter(|(_, it)| it.is_definition) {
            is_entry[id.index()] = scope.settings.convention(symbol) != Convention::Callable;
        }
        let mut calls = CallGraph::new(scope.module);
        let mut reach = reach(scope.module, &calls, names, &is_entry);
        if narrow || reach.leads_to_variable(is_entry.len()) {
            calls.narrow(scope.ctx, scope.module)?;
            reach = self::reach(scope.module, &calls, names, &is_entry);
        }
        let graphics_helpers = graphics_helpers(scope, &reach, &is_entry)?;
        for &helper in graphics_helpers.iter().filter(|&&it| !reach.has_callers(it)) {
            is_entry[helper] = true; // `llc` gives such a function LDS of its own.
        }
        let roots: Vec<usize> = (0..is_entry.len()).filter(|&node| is_entry[node]).collect();
        let viewpoints = viewpoints(scope.module, &reach, &roots, as_llvm);
        Ok(Self { calls, reach, roots, viewpoints, graphics_helpers })
    }

    /// The node that stands for no symbol.
    pub fn unknown_callee(&self) -> usize {
        self.viewpoints.len() - 1
    }
}

fn reach(module: &ModuleInfo, calls: &CallGraph, names: &Names, is_entry: &[bool]) -> Reach {
    let unknown_callee = module.symbol_count();
    let mut nodes = vec![Node::default(); unknown_callee + 1];
    let escaped = calls.escaped().iter().map(|id| id.index());
    nodes[unknown_callee].successors.extend(escaped.filter(|&it| !is_entry[it]));
    for (id, symbol) in module.symbols() {
        if symbol.kind == SymbolKind::Alias || is_used_list(symbol) {
            continue;
        }
        let Node { variables, successors } = &mut nodes[id.index()];
        // A table of kernels is for the host.
        let is_called = |it: &usize| symbol.kind == SymbolKind::Function || !is_entry[*it];
        successors.extend(calls.callees(id).iter().map(|it| it.index()).filter(is_called));
        successors.extend(calls.calls_unknown(id).then_some(unknown_callee));
        for named in symbol.references.addresses.iter().map(|&it| calls.resolve(it)) {
            if let Some(&(variable, _)) = names.get(&named) {
                variables.push(variable);
            } else if module[named].kind != SymbolKind::Function {
                successors.push(named.index());
            }
        }
        variables.sort_unstable();
        variables.dedup();
    }
    Reach::new(nodes)
}

fn graphics_helpers(
    scope: &mut ModuleScope,
    reach: &Reach,
    is_entry: &[bool],
) -> Result<Vec<usize>> {
    let mut helpers = Vec::new();
    for node in (0..is_entry.len()).filter(|&it| !is_entry[it] && reach.leads_to_variable(it)) {
        let id = SymbolId::new(node);
        let is_graphics = |ctx: &Context, _: &_, function: Function| {
            function.signature(ctx).convention.starts_with("amdgpu_gfx")
        };
        if scope.module[id].kind == SymbolKind::Function
            && scope.module[id].is_definition
            && scope.module.inspect(scope.ctx, id, false, is_graphics)?
        {
            helpers.push(node);
        }
    }
    Ok(helpers)
}

/// LLVM's strategies treat every helper as shared. Ours lets a helper of one kernel know its frame.
fn viewpoints(
    module: &ModuleInfo,
    reach: &Reach,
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
    reach.callers(roots).into_iter().enumerate().map(viewpoint).collect()
}
