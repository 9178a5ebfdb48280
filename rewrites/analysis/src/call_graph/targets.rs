//! The functions that calls through pointers get to, where the code proves them.

use pliron::result::Result;
use pliron_llvm::attributes::LinkageAttr::{
    ExternalLinkage, InternalLinkage, LinkOnceODRLinkage, PrivateLinkage, WeakODRLinkage,
};
use rustc_hash::FxHashSet;
use wavefold_dialects::{
    Global, Module, ModuleInfo, SymbolId, SymbolKind, SymbolText, incoming, prelude::*,
};

#[derive(Default)]
pub(super) struct Targets {
    pub functions: Vec<SymbolId>,
    /// The constants that a callee is loaded from.
    pub tables: Vec<SymbolId>,
}

/// All that `function` calls other than by name, or `None` if any of it is hidden.
pub(super) fn proved(
    ctx: &mut Context,
    module: &mut Module,
    function: SymbolId,
) -> Result<Option<Targets>> {
    let Some(targets) = module.inspect(ctx, function, true, trace)? else { return Ok(None) };
    for &table in &targets.tables {
        if module[table].kind != SymbolKind::Variable || !module[table].is_definition {
            return Ok(None);
        }
        let global = Global(module.load(ctx, table)?);
        if !holds_its_initializer(ctx, global) {
            return Ok(None);
        }
    }
    Ok(Some(targets))
}

/// Whether neither code, nor the linker, nor the host can put anything else there.
fn holds_its_initializer(ctx: &Context, global: Global) -> bool {
    let is_final = matches!(
        global.linkage(ctx),
        ExternalLinkage | InternalLinkage | PrivateLinkage | LinkOnceODRLinkage | WeakODRLinkage
    );
    is_final
        && global.is_constant(ctx)
        && !SymbolText::of(ctx, global.0).infix.contains("externally_initialized")
}

/// The pointers that `call` may jump to.
fn code_pointers(ctx: &Context, call: Call) -> Vec<Value> {
    let is_pointer = |value: &Value| value.get_type(ctx).address_space(ctx).is_some();
    match call.callee(ctx) {
        Callee::Indirect(pointer) => vec![pointer],
        Callee::Asm { template, .. } if template.trim().is_empty() => Vec::new(),
        Callee::Asm { .. } => call.arguments(ctx).into_iter().filter(is_pointer).collect(),
        _ if call.is_intrinsic(ctx, "llvm.amdgcn.call.whole.wave") => {
            call.arguments(ctx).into_iter().take(1).collect()
        }
        _ => Vec::new(),
    }
}

fn trace(ctx: &Context, module: &ModuleInfo, function: Function) -> Option<Targets> {
    if function.entry(ctx).is_none() {
        return function.attribute(ctx, "nocallback").map(|_| Targets::default());
    }
    let calls = function.ops(ctx).into_iter().filter_map(|op| Call::of(ctx, op));
    // Each value comes with whether it is the address that a callee is loaded from.
    let mut work: Vec<(Value, bool)> =
        calls.flat_map(|call| code_pointers(ctx, call)).map(|it| (it, false)).collect();
    let mut seen = FxHashSet::default();
    let mut targets = Targets::default();
    while let Some((value, is_table)) = work.pop() {
        if !seen.insert((value, is_table)) {
            continue;
        }
        let Some((opcode, op)) = value.definition(ctx) else {
            let edges = Some(incoming(ctx, value.defining_block()?)).filter(|it| !it.is_empty())?;
            let index = value.find_index(ctx);
            work.extend(
                edges.iter().map(|(jump, args)| (jump.operand(ctx, args.start + index), is_table)),
            );
            continue;
        };
        match opcode {
            Opcode::AddressOf if is_table => targets.tables.push(module.id(&op.symbol(ctx))?),
            Opcode::AddressOf => {
                let named = module.id(&op.symbol(ctx));
                targets.functions.push(named.filter(|&it| module[it].kind != SymbolKind::Variable)?)
            }
            Opcode::Zero | Opcode::Undef | Opcode::Poison => {}
            Opcode::Select => work.extend([1, 2].map(|arm| (op.operand(ctx, arm), is_table))),
            Opcode::AddrSpaceCast | Opcode::Freeze => work.push((op.operand(ctx, 0), is_table)),
            Opcode::Gep if is_table => work.push((op.operand(ctx, 0), true)),
            Opcode::Load if !is_table => work.push((op.operand(ctx, 0), true)),
            _ => return None,
        }
    }
    Some(targets)
}
