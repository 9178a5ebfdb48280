//! The call graph of a module, from who names whom.
//!
//! Node `n` is symbol `n`. A global is a node too, since code that reads it may find the address
//! of an LDS variable there. One more node stands for a call whose targets are unknown.

use pliron::result::Result;
use rustc_hash::FxHashMap;
use wavefold_dialects::{Module, SymbolId, SymbolKind, prelude::*};

use super::targets::visible_targets;
use crate::reach::{CallGraph, Node};
use crate::used_lists::is_used_list;

/// `variables` numbers the LDS variables, and `stands_for` sees through aliases.
pub(super) fn call_graph(
    ctx: &mut Context,
    module: &mut Module,
    variables: &FxHashMap<SymbolId, usize>,
    stands_for: &[SymbolId],
    is_entry: &[bool],
) -> Result<CallGraph> {
    let unknown_callee = module.symbol_count();
    let mut nodes = vec![Node::default(); unknown_callee + 1];
    let mut indirect_callers = Vec::new();
    let resolve = |id: &SymbolId| stands_for[id.index()];
    for (id, symbol) in module.symbols() {
        if symbol.kind == SymbolKind::Alias || is_used_list(symbol) {
            continue;
        }
        let references = &symbol.references;
        let mut node = Node::default();
        node.successors.extend(references.calls.iter().map(|it| resolve(it).index()));
        // Code that we cannot see may call back what it is handed.
        let calls_out = references.calls.iter().any(|it| !module[resolve(it)].is_definition);
        for named in references.addresses.iter().map(resolve) {
            if let Some(&variable) = variables.get(&named) {
                node.variables.push(variable);
            } else if module[named].kind != SymbolKind::Function {
                node.successors.push(named.index());
            } else if !is_entry[named.index()] {
                nodes[unknown_callee].successors.push(named.index());
                node.successors.extend(calls_out.then_some(named.index()));
            }
        }
        node.variables.sort_unstable();
        node.variables.dedup();
        nodes[id.index()] = node;
        indirect_callers.extend(references.calls_indirectly.then_some(id));
    }

    let address_taken = &mut nodes[unknown_callee].successors;
    address_taken.sort_unstable();
    address_taken.dedup();
    if address_taken.is_empty() || variables.is_empty() {
        return Ok(CallGraph::new(nodes));
    }
    for caller in indirect_callers {
        let successors = &mut nodes[caller.index()].successors;
        match visible_targets(ctx, module, caller)? {
            Some(targets) => {
                let targets = targets.iter().map(|it| resolve(it).index());
                successors.extend(targets.filter(|&target| !is_entry[target]));
            }
            None => successors.push(unknown_callee),
        }
    }
    Ok(CallGraph::new(nodes))
}
