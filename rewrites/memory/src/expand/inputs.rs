//! Before gfx9, a test of the address space reads an implicit input of the kernel. `llc` trusts
//! an attribute that denies that input, so it must leave the function and all of its callers.

use pliron::result::Result;
use rustc_hash::FxHashSet;
use wavefold_dialects::{SymbolId, SymbolKind, prelude::*};
use wavefold_stage::{Facts, FunctionScope, ModuleScope};

use super::{Surroundings, dispatch::may_test_spaces};
use crate::apertures::{admit_input, denying_attribute};

/// The functions through which that input must pass on its way to a function that they call.
#[derive(Default)]
pub(super) struct ApertureUsers(FxHashSet<SymbolId>);

impl ApertureUsers {
    pub fn find(scope: &mut ModuleScope) -> Result<Self> {
        if scope.settings.is_spirv(scope.module) {
            return Ok(Self::default());
        }
        scope.module.refresh_references(scope.ctx);
        let mut callers = vec![Vec::new(); scope.module.symbol_count()];
        let mut indirect_callers = Vec::new();
        let mut is_address_taken = vec![false; callers.len()];
        for (id, symbol) in scope.module.symbols() {
            // To call an alias is to call what it names.
            let aliased = if symbol.kind == SymbolKind::Alias {
                &symbol.references.addresses[..]
            } else {
                &[]
            };
            symbol
                .references
                .calls
                .iter()
                .chain(aliased)
                .for_each(|callee| callers[callee.index()].push(id));
            symbol
                .references
                .addresses
                .iter()
                .for_each(|taken| is_address_taken[taken.index()] = true);
            indirect_callers.extend(symbol.references.calls_indirectly.then_some(id));
        }

        let mut pending = Vec::new();
        for id in (0..callers.len()).map(SymbolId::new) {
            let is_called = !callers[id.index()].is_empty() || is_address_taken[id.index()];
            if is_called && tests_spaces_through_input(scope, id)? {
                pending.push(id);
            }
        }
        let mut users = FxHashSet::default();
        while let Some(id) = pending.pop() {
            if users.insert(id) {
                pending.append(&mut callers[id.index()]);
                if is_address_taken[id.index()] {
                    pending.append(&mut indirect_callers);
                }
            }
        }
        Ok(Self(users))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Removes the attribute if this function needs the input, and says whether that changed it.
    pub fn admit_inputs(&self, scope: &FunctionScope, tests_spaces: bool) -> bool {
        let id = scope.module.id(&scope.function.identifier(scope.ctx));
        (tests_spaces || id.is_some_and(|id| self.0.contains(&id)))
            && admit_input(scope.ctx, scope.function, &scope.facts.target)
    }
}

fn tests_spaces_through_input(scope: &mut ModuleScope, id: SymbolId) -> Result<bool> {
    let symbol = &scope.module[id];
    if symbol.kind != SymbolKind::Function || !symbol.is_definition || symbol.is_erased {
        return Ok(false);
    }
    let settings = scope.settings;
    let denied =
        scope.module.inspect(scope.ctx, id, false, |ctx, module, function| -> Result<_> {
            let facts = Facts::of(ctx, function, module, settings)?;
            let attribute =
                denying_attribute(&facts.target).and_then(|key| function.attribute(ctx, key));
            Ok(attribute.map(|_| facts))
        })??;
    let Some(facts) = denied else { return Ok(false) };
    scope.module.inspect(scope.ctx, id, true, |ctx, module, function| {
        let around = Surroundings::of(ctx, function, module, &facts);
        let mut atomics = function.ops(ctx).into_iter().filter_map(|op| Atomic::of(ctx, op));
        atomics.any(|atomic| may_test_spaces(&facts.target, &around.question(ctx, atomic)))
    })
}
