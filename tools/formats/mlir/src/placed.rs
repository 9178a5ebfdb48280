//! LDS variables that keep their `!absolute_symbol` only because an initializer names them.
//!
//! Lowering to constant addresses rewrites functions, and leaves such variables behind. Here each
//! becomes its address. A placed variable that code still uses cannot: `llc` would not know of it.

use rustc_hash::FxHashMap;
use wavefold_dialects::{Global, Module, References, SymbolKind, prelude::*};

const LDS: u32 = 3;

/// The address of each such variable.
pub(crate) fn addresses(ctx: &Context, module: &Module) -> FxHashMap<Identifier, i64> {
    let ops = || module.symbols().filter_map(|(id, symbol)| Some((symbol, module.loaded(id)?)));
    let address = |op| {
        let global = Global::of(ctx, op).filter(|global| global.address_space(ctx) == LDS)?;
        let range = module.metadata.integers(&op.metadata(ctx, "absolute_symbol")?)?;
        let [start, end] = range[..] else { return None };
        (start.checked_add(1) == Some(end)).then(|| (global.identifier(ctx), start))
    };
    let mut placed: FxHashMap<_, _> = ops().filter_map(|(_, op)| address(op)).collect();
    if placed.is_empty() {
        return placed;
    }
    for (symbol, op) in ops() {
        // An alias, and a list such as `@llvm.used`, can hold only symbols.
        let is_list = symbol.name.as_text().is_some_and(|name| name.starts_with("llvm."));
        if symbol.kind != SymbolKind::Variable || is_list {
            for id in References::of(ctx, op, module).addresses {
                placed.remove(&module[id].identifier);
            }
        }
    }
    placed
}
