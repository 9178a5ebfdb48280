//! Before gfx9, a cast or a test of a space reads an implicit input of the kernel. `llc` trusts
//! an attribute that denies that input, so it must leave the function and all of its callers.

use pliron::result::Result;
use rustc_hash::FxHashSet;
use wavefold_dialects::{ModuleInfo, SymbolId, SymbolKind, prelude::*};
use wavefold_pass::{Facts, FunctionScope, ModuleScope};

use crate::apertures::{admit_input, denying_attribute};

/// Whether a pass will make a function use an aperture.
pub(crate) type Need = fn(&Context, Function, &ModuleInfo, &Facts) -> bool;

/// The functions through which that input must pass on its way to a function that they call.
#[derive(Default)]
pub(crate) struct ApertureUsers(FxHashSet<SymbolId>);

impl ApertureUsers {
    pub fn find(scope: &mut ModuleScope, needs_aperture: Need) -> Result<Self> {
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
            if is_called && reads_input(scope, id, needs_aperture)? {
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

/// A caller may deny the input though this function does not, so its own attributes do not count.
fn reads_input(scope: &mut ModuleScope, id: SymbolId, needs_aperture: Need) -> Result<bool> {
    let symbol = &scope.module[id];
    if symbol.kind != SymbolKind::Function || !symbol.is_definition || symbol.is_erased {
        return Ok(false);
    }
    let facts = scope.facts(id)?;
    if denying_attribute(&facts.target).is_none() {
        return Ok(false);
    }
    scope.module.inspect(scope.ctx, id, true, |ctx, module, function| {
        needs_aperture(ctx, function, module, &facts)
    })
}
