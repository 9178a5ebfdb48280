//! The functions that calls through pointers can get to, where the code shows them.

use pliron::result::Result;
use pliron_llvm::attributes::LinkageAttr;
use rustc_hash::FxHashSet;
use wavefold_dialects::{Global, Module, ModuleInfo, SymbolId, SymbolKind, incoming, prelude::*};

/// Where a pointer comes from.
#[derive(Default)]
struct Sources {
    /// Symbols that are called.
    called: Vec<SymbolId>,
    /// Symbols that a callee is loaded from.
    tables: Vec<SymbolId>,
}

/// All that the indirect calls of `function` can call, or `None` if one of them hides its targets.
pub(super) fn visible_targets(
    ctx: &mut Context,
    module: &mut Module,
    function: SymbolId,
) -> Result<Option<Vec<SymbolId>>> {
    let Some(Sources { mut called, tables }) = module.inspect(ctx, function, true, sources)? else {
        return Ok(None);
    };
    for table in tables {
        if module[table].kind != SymbolKind::Variable || !module[table].is_definition {
            return Ok(None);
        }
        let global = Global(module.load(ctx, table)?);
        let is_replaceable = matches!(
            global.linkage(ctx),
            LinkageAttr::WeakAnyLinkage | LinkageAttr::LinkOnceAnyLinkage
        );
        if is_replaceable || !global.is_constant(ctx) {
            return Ok(None);
        }
        called.extend(&module[table].references.addresses);
    }
    Ok(Some(called))
}

fn sources(ctx: &Context, module: &ModuleInfo, function: Function) -> Option<Sources> {
    let calls = function.ops(ctx).into_iter().filter_map(|op| Call::of(ctx, op));
    // Each value comes with whether it is the address that a callee is loaded from.
    let mut work: Vec<(Value, bool)> =
        calls.filter(|it| it.is_indirect(ctx)).map(|it| (it.op.operand(ctx, 0), false)).collect();
    let mut seen = FxHashSet::default();
    let mut sources = Sources::default();
    while let Some((value, is_table)) = work.pop() {
        if !seen.insert((value, is_table)) {
            continue;
        }
        let Some((opcode, op)) = value.definition(ctx) else {
            let block = value.defining_block().filter(|&it| Some(it) != function.entry(ctx))?;
            let index = value.find_index(ctx);
            let edges = incoming(ctx, block).into_iter();
            work.extend(
                edges.map(|(jump, args)| (jump.operand(ctx, args.start + index), is_table)),
            );
            continue;
        };
        match opcode {
            Opcode::AddressOf if is_table => sources.tables.push(module.id(&op.symbol(ctx))?),
            Opcode::AddressOf => sources.called.push(module.id(&op.symbol(ctx))?),
            Opcode::Zero | Opcode::Undef | Opcode::Poison => {}
            Opcode::Select => work.extend([1, 2].map(|arm| (op.operand(ctx, arm), is_table))),
            Opcode::AddrSpaceCast | Opcode::Freeze => work.push((op.operand(ctx, 0), is_table)),
            Opcode::Gep if is_table => work.push((op.operand(ctx, 0), true)),
            Opcode::Load if !is_table => work.push((op.operand(ctx, 0), true)),
            _ => return None,
        }
    }
    Some(sources)
}
