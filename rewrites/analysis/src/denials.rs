//! Attributes such as `"amdgpu-no-implicitarg-ptr"` deny that a function, or any that it calls,
//! needs something. `llc` trusts them, and silently reads garbage where one is stale. So a rewrite
//! that brings in the need removes the attribute from the function and from all of its callers.

use pliron::result::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{Convention, ModuleInfo, SymbolId, SymbolKind, prelude::*};
use wavefold_pass::{Facts, FunctionScope, ModuleScope};

use crate::call_graph::CallGraph;

/// The functions that must lose an attribute, as a plan finds them for its function steps.
#[derive(Debug, Default)]
pub struct StaleDenials(FxHashMap<&'static str, FxHashSet<SymbolId>>);

impl StaleDenials {
    /// `attribute` is stale in these functions and in their callers.
    pub fn of(
        graph: &CallGraph,
        attribute: &'static str,
        functions: impl IntoIterator<Item = SymbolId>,
    ) -> Self {
        let mut this = Self::default();
        this.add(graph, attribute, functions);
        this
    }

    /// Asks of each function that is called which `attribute` is at stake, and whether the pass
    /// `may_need` what that denies. A function that nobody calls is left to [`remove_denial`].
    pub fn find(
        scope: &mut ModuleScope,
        attribute: impl Fn(&Facts) -> Option<&'static str>,
        may_need: impl Fn(&Context, Function, &ModuleInfo, &Facts) -> bool,
    ) -> Result<Self> {
        if scope.settings.is_spirv(scope.module) {
            return Ok(Self::default());
        }
        scope.module.refresh_references(scope.ctx);
        let graph = CallGraph::new(scope.module);
        let symbols = scope.module.symbols();
        let definitions =
            symbols.filter(|(_, it)| it.kind == SymbolKind::Function && it.is_definition);
        let definitions: Vec<_> = definitions.map(|(id, _)| id).collect();

        // An attribute that no caller has gets no entry, which spares reading the bodies.
        let mut needers: FxHashMap<_, Option<Vec<_>>> = FxHashMap::default();
        for &id in definitions.iter().filter(|id| graph.is_called(**id)) {
            let facts = scope.facts(id)?;
            let Some(attribute) = attribute(&facts) else { continue };
            if !needers.contains_key(attribute) {
                let is_stated = some_caller_has(scope, &graph, &definitions, attribute)?;
                needers.insert(attribute, is_stated.then(Vec::new));
            }
            let ask = |ctx: &Context, module: &ModuleInfo, it| may_need(ctx, it, module, &facts);
            if let Some(Some(needers)) = needers.get_mut(attribute)
                && scope.module.inspect(scope.ctx, id, true, ask)?
            {
                needers.push(id);
            }
        }
        let mut this = Self::default();
        for (attribute, functions) in needers {
            this.add(&graph, attribute, functions.unwrap_or_default());
        }
        Ok(this)
    }

    fn add(
        &mut self,
        graph: &CallGraph,
        attribute: &'static str,
        functions: impl IntoIterator<Item = SymbolId>,
    ) {
        let stale = graph.leading_to(functions);
        self.0.extend((!stale.is_empty()).then_some((attribute, stale)));
    }

    /// Whether there is none. Otherwise the function step must run on every function.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Removes those of the step's function, and says whether that changed it.
    pub fn remove(&self, scope: &FunctionScope) -> bool {
        let id = || scope.module.id(&scope.function.identifier(scope.ctx));
        let stale = self.0.iter().filter(|(_, stale)| id().is_some_and(|id| stale.contains(&id)));
        stale.filter(|(attribute, _)| remove_denial(scope.ctx, scope.function, attribute)).count()
            > 0
    }
}

fn some_caller_has(
    scope: &mut ModuleScope,
    graph: &CallGraph,
    definitions: &[SymbolId],
    attribute: &str,
) -> Result<bool> {
    let mut groups = scope.module.attribute_groups.values();
    if groups.any(|group| group.iter().any(|member| member.key() == attribute)) {
        return Ok(true);
    }
    for &id in definitions {
        let has =
            |ctx: &Context, _: &ModuleInfo, it: Function| it.attribute(ctx, attribute).is_some();
        let is_caller = !graph.callees(id).is_empty() || graph.calls_unknown(id);
        if is_caller && scope.module.inspect(scope.ctx, id, false, has)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn calls(ctx: &Context, function: Function) -> Vec<Call> {
    let all = function.ops(ctx).into_iter().filter_map(|op| Call::of(ctx, op));
    all.filter(|call| call.intrinsic(ctx).is_none()).collect()
}

/// Removes an attribute from a function and from its calls, and says whether it was on any.
pub fn remove_denial(ctx: &Context, function: Function, attribute: &str) -> bool {
    let calls = calls(ctx, function).into_iter().filter(|it| it.remove_attribute(ctx, attribute));
    (calls.count() > 0) | function.remove_attribute(ctx, attribute)
}

/// For a rewrite that runs outside a pass, and so has no plan: removes an attribute from the
/// function around `block` and, unless that is a kernel, from each function beside it that makes a
/// call. That looks at the whole module, so do it once for a function.
pub fn remove_denial_with_callers(ctx: &Context, block: BlockPtr, attribute: &str) {
    let outer = |op: &OpPtr| op.deref(ctx).get_parent_op(ctx);
    let mut around = std::iter::successors(block.deref(ctx).get_parent_op(ctx), outer);
    let Some(function) = around.find_map(|op| Function::of(ctx, op)) else { return };
    remove_denial(ctx, function, attribute);
    let may_be_called = !Convention::of_keyword(&function.signature(ctx).convention).is_entry();
    let module = function.0.deref(ctx).get_parent_block().filter(|_| may_be_called);
    for other in module.map_or_else(Vec::new, |module| module.ops(ctx)) {
        if let Some(other) = Function::of(ctx, other).filter(|it| !calls(ctx, *it).is_empty()) {
            remove_denial(ctx, other, attribute);
        }
    }
}
