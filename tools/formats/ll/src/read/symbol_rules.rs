//! What LLVM demands of a symbol as a whole. A lowering could hide a breach of these rules.

use pliron_llvm::attributes::LinkageAttr;
use wavefold_dialects::{
    Convention, Function, Global, OpExt, OpPtr, Symbol, SymbolKind, SymbolText, TypeExt, TypeKind,
};

use super::parser::Parser;

/// How far a chain of aliases is followed.
const MOST_ALIASES: usize = 64;

type Verdict = Result<(), &'static str>;

fn rule(holds: bool, text: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(text) }
}

impl Parser<'_> {
    pub(super) fn check_symbol(&self, symbol: &Symbol, op: OpPtr) -> Verdict {
        let has_visibility = || {
            let prefix = SymbolText::of(self.ctx, op).prefix;
            prefix.split(' ').any(|word| matches!(word, "hidden" | "protected"))
        };
        rule(
            !(symbol.is_local && has_visibility()),
            "an `internal` or `private` symbol cannot be `hidden` or `protected`",
        )?;
        match symbol.kind {
            SymbolKind::Function => self.check_function(symbol, Function(op)),
            SymbolKind::Variable => self.check_variable(Global(op)),
            SymbolKind::Alias => self.check_alias(symbol),
        }
    }

    fn check_function(&self, symbol: &Symbol, function: Function) -> Verdict {
        let is_intrinsic = symbol.name.as_text().is_some_and(|name| name.starts_with("llvm."));
        rule(!(is_intrinsic && symbol.is_definition), "an intrinsic cannot have a body")?;
        if symbol.convention != Convention::Kernel
            || &*function.signature(self.ctx).convention == "ptx_kernel"
        {
            return Ok(());
        }
        let parts = function.function_type(self.ctx).function_parts(self.ctx);
        let (result, _, is_variadic) = parts.expect("a function type");
        rule(result.kind(self.ctx) == TypeKind::Void, "a kernel cannot return a value")?;
        rule(!is_variadic, "a kernel cannot be variadic")
    }

    fn check_variable(&self, variable: Global) -> Verdict {
        let is_array = matches!(variable.value_type(self.ctx).kind(self.ctx), TypeKind::Array(..));
        rule(
            is_array || variable.linkage(self.ctx) != LinkageAttr::AppendingLinkage,
            "only an array can have `appending` linkage",
        )?;
        let range = variable.0.metadata(self.ctx, "absolute_symbol");
        let is_range = |node| {
            let ends = self.info.metadata.integers(&node).unwrap_or_default();
            !ends.is_empty() && ends.len().is_multiple_of(2)
        };
        rule(range.is_none_or(is_range), "`!absolute_symbol` takes pairs of integers")
    }

    fn check_alias(&self, alias: &Symbol) -> Verdict {
        let mut named = alias;
        for _ in 0..MOST_ALIASES {
            let (SymbolKind::Alias, &[next]) = (named.kind, &named.references.addresses[..]) else {
                break;
            };
            named = &self.info[next];
            rule(named.name != alias.name, "this alias leads back to itself")?;
            rule(named.is_definition, "an alias must lead to a definition")?;
        }
        Ok(())
    }
}
