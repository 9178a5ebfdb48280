//! Who may call whom in a module.

mod targets;

use pliron::result::Result;
use rustc_hash::FxHashSet;
use wavefold_dialects::{Module, ModuleInfo, Symbol, SymbolId, SymbolKind, prelude::*};

/// The calls of a module, from its [`References`](wavefold_dialects::References) alone.
///
/// A call whose targets are not proved may reach every function whose address
/// [escapes](Self::escaped). So may a declaration, whose body is unknown, and a function that the
/// linker may replace. Aliases are seen through, and intrinsics are no nodes.
#[derive(Clone, Debug)]
pub struct CallGraph {
    nodes: Vec<Node>,
    escaped: Vec<SymbolId>,
}

#[derive(Clone, Debug)]
struct Node {
    stands_for: SymbolId,
    callees: Vec<SymbolId>,
    callers: Vec<SymbolId>,
    calls_unknown: bool,
    /// Whether a call of it, by any of its names, may run another module's body.
    is_replaceable: bool,
}

/// Whether it is `llvm.used` or `llvm.compiler.used`, which keep symbols alive without using them.
pub fn is_used_list(symbol: &Symbol) -> bool {
    matches!(symbol.name.as_text(), Some("llvm.used" | "llvm.compiler.used"))
}

impl CallGraph {
    /// Reads no body. In a module that was changed, call `refresh_references` first.
    pub fn new(module: &ModuleInfo) -> Self {
        let node = |stands_for| Node {
            stands_for,
            callees: Vec::new(),
            callers: Vec::new(),
            calls_unknown: false,
            is_replaceable: false,
        };
        let nodes = alias_targets(module).into_iter().map(node).collect();
        let mut this = Self { nodes, escaped: Vec::new() };
        for (id, symbol) in module.symbols() {
            if symbol.kind == SymbolKind::Alias || is_used_list(symbol) {
                continue;
            }
            let references = &symbol.references;
            let taken: Vec<_> = this.functions_among(module, &references.addresses).collect();
            // Inline assembly and some intrinsics call the function that they are handed.
            this.nodes[id.index()].calls_unknown = symbol.kind == SymbolKind::Function
                && (!symbol.is_definition || references.calls_indirectly || !taken.is_empty());
            this.escaped.extend(taken);
            this.add_calls(id, &references.calls);
        }
        for (id, _) in module.symbols().filter(|(_, it)| it.is_replaceable) {
            let id = this.resolve(id);
            // A kernel that is replaced is not run at all.
            if module[id].kind == SymbolKind::Function && !module[id].convention.is_entry() {
                let node = &mut this.nodes[id.index()];
                (node.calls_unknown, node.is_replaceable) = (true, true);
            }
        }
        this.escaped.sort_unstable();
        this.escaped.dedup();
        this
    }

    /// Reads the functions that [call the unknown](Self::calls_unknown), and proves what targets it
    /// can: `select`s and `phi`s of functions, loads from constant tables, and `nocallback`.
    pub fn narrow(&mut self, ctx: &mut Context, module: &mut Module) -> Result<()> {
        for id in (0..self.nodes.len()).map(SymbolId::new) {
            if self.calls_unknown(id)
                && !self.nodes[id.index()].is_replaceable
                && let Some(targets) = targets::proved(ctx, module, id)?
            {
                self.nodes[id.index()].calls_unknown = false;
                self.add_calls(id, &targets.functions);
                self.add_calls(id, &targets.tables);
                for table in targets.tables {
                    if self.callees(table).is_empty() {
                        let entries = &module[table].references.addresses;
                        let entries: Vec<_> = self.functions_among(module, entries).collect();
                        self.add_calls(table, &entries);
                    }
                }
            }
        }
        Ok(())
    }

    fn functions_among(
        &self,
        module: &ModuleInfo,
        symbols: &[SymbolId],
    ) -> impl Iterator<Item = SymbolId> {
        let resolved = symbols.iter().map(|&id| self.resolve(id));
        resolved.filter(|&id| module[id].kind == SymbolKind::Function)
    }

    fn add_calls(&mut self, caller: SymbolId, callees: &[SymbolId]) {
        for &callee in callees {
            let callee = self.resolve(callee);
            if self.callers(callee).last() != Some(&caller) {
                self.nodes[callee.index()].callers.push(caller);
                self.nodes[caller.index()].callees.push(callee);
            }
        }
    }

    /// What a symbol stands for: itself, unless it is an alias.
    pub fn resolve(&self, id: SymbolId) -> SymbolId {
        self.nodes[id.index()].stands_for
    }

    /// What it is proved to call. After [`narrow`](Self::narrow) that may be a constant table,
    /// which in turn calls its functions.
    pub fn callees(&self, id: SymbolId) -> &[SymbolId] {
        &self.nodes[id.index()].callees
    }

    /// Those that have it among their [`callees`](Self::callees).
    pub fn callers(&self, id: SymbolId) -> &[SymbolId] {
        &self.nodes[id.index()].callers
    }

    /// Whether it may also call any of [`escaped`](Self::escaped).
    pub fn calls_unknown(&self, id: SymbolId) -> bool {
        self.nodes[id.index()].calls_unknown
    }

    /// The functions whose address is taken, in ascending order.
    pub fn escaped(&self) -> &[SymbolId] {
        &self.escaped
    }

    /// Whether code of this module may call it, by name or through a pointer.
    pub fn is_called(&self, id: SymbolId) -> bool {
        !self.callers(id).is_empty() || self.has_escaped(id)
    }

    fn has_escaped(&self, id: SymbolId) -> bool {
        self.escaped.binary_search(&id).is_ok()
    }

    /// `roots`, and all that may run when they do.
    pub fn reached_from(&self, roots: impl IntoIterator<Item = SymbolId>) -> FxHashSet<SymbolId> {
        let mut escaped = self.escaped.clone();
        flood(roots, |id, work| {
            work.extend(self.callees(id));
            if self.calls_unknown(id) {
                work.append(&mut escaped);
            }
        })
    }

    /// `goals`, and all that may call them by way of any number of calls.
    pub fn leading_to(&self, goals: impl IntoIterator<Item = SymbolId>) -> FxHashSet<SymbolId> {
        let all = (0..self.nodes.len()).map(SymbolId::new);
        let mut unknown_callers: Vec<_> = all.filter(|&id| self.calls_unknown(id)).collect();
        flood(goals, |id, work| {
            work.extend(self.callers(id));
            if self.has_escaped(id) {
                work.append(&mut unknown_callers);
            }
        })
    }

    /// A circle of proved calls that `roots` lead to: each calls the next, and the last the first.
    pub fn recursion(&self, roots: impl IntoIterator<Item = SymbolId>) -> Option<Vec<SymbolId>> {
        let (mut is_seen, mut is_open) = (FxHashSet::default(), FxHashSet::default());
        for root in roots {
            let mut path = vec![(root, 0)];
            while let Some((id, done)) = path.pop() {
                if done == 0 && !is_open.insert(id) {
                    return Some(path.iter().map(|it| it.0).skip_while(|&it| it != id).collect());
                }
                match self.callees(id).get(done).filter(|_| done > 0 || is_seen.insert(id)) {
                    Some(&callee) => path.extend([(id, done + 1), (callee, 0)]),
                    None => drop(is_open.remove(&id)),
                }
            }
        }
        None
    }
}

fn flood(
    starts: impl IntoIterator<Item = SymbolId>,
    mut add_next: impl FnMut(SymbolId, &mut Vec<SymbolId>),
) -> FxHashSet<SymbolId> {
    let (mut work, mut seen) = (Vec::from_iter(starts), FxHashSet::default());
    while let Some(id) = work.pop() {
        if seen.insert(id) {
            add_next(id, &mut work);
        }
    }
    seen
}

/// For each symbol, what it stands for.
fn alias_targets(module: &ModuleInfo) -> Vec<SymbolId> {
    let mut targets: Vec<SymbolId> = (0..module.symbol_count()).map(SymbolId::new).collect();
    let mut seen = vec![false; targets.len()];
    for (mut id, _) in module.symbols().filter(|(_, it)| it.kind == SymbolKind::Alias) {
        let mut chain = Vec::new();
        while module[id].kind == SymbolKind::Alias
            && !std::mem::replace(&mut seen[id.index()], true)
            && let Some(&next) = module[id].references.addresses.first()
        {
            chain.push(id);
            id = next;
        }
        let end = targets[id.index()];
        chain.into_iter().for_each(|alias| targets[alias.index()] = end);
    }
    targets
}
