//! Which symbols go into the output, and in what order.

use pliron::result::Result;
use wavefold_analysis::CallGraph;
use wavefold_dialects::{
    Convention, Global, Module, Symbol, SymbolId, SymbolKind, SymbolText, prelude::*,
};
use wavefold_rewrite::{Match, Miss, Remarks, require};
use wavefold_spirv_dialect::{AtOp, Platform, Program, Routine};

use crate::{notes, parameters};

pub(crate) fn of<'a>(
    ctx: &Context,
    platform: Platform<'a>,
    remarks: &mut Remarks,
) -> Result<Program<'a>> {
    let module = platform.module;
    if !module.header.asm.is_empty() {
        return Err("SPIR-V has no module assembly").at(ctx, module.operation());
    }
    if module.metadata.named().iter().any(|(name, _)| &**name == "llvm.dbg.cu") {
        notes::add(ctx, module.operation(), "debug information is dropped", remarks);
    }
    let graph = CallGraph::new(module);
    check_recursion(ctx, module, &graph)?;
    let mut is_named = vec![false; module.symbol_count()];
    for (_, symbol) in module.symbols().filter(|(_, symbol)| !is_for_llvm(symbol)) {
        symbol.references.addresses.iter().for_each(|id| is_named[id.index()] = true);
    }

    let mut program = Program { platform, variables: Vec::new(), routines: Default::default() };
    for id in after_their_references(module) {
        let (symbol, op) = (&module[id], module.loaded(id).expect("the module is whole"));
        notes::decorations(ctx, op, remarks);
        if symbol.kind == SymbolKind::Alias {
            return Err(format!("@{}: SPIR-V has no aliases", symbol.name)).at(ctx, op);
        } else if let Some(function) = Function::of(ctx, op) {
            let is_called = !graph.callers(id).is_empty();
            let types = parameters::types(ctx, &program.platform, symbol, function, is_called);
            // A declaration that cannot be represented is an error only where it is called.
            if symbol.is_definition || types.is_ok() {
                let parameters = types.at(ctx, op)?;
                program.routines.insert(id, Routine { symbol, function, parameters, is_called });
            }
        } else if is_kept(ctx, &program.platform, symbol, op, is_named[id.index()]).at(ctx, op)? {
            program.variables.push((symbol, Global(op)));
        } else if symbol.is_definition {
            let message = format!("@{} is dropped: no kernel can use it", symbol.name);
            notes::add(ctx, op, message, remarks);
        }
    }
    Ok(program)
}

fn check_recursion(ctx: &Context, module: &Module, graph: &CallGraph) -> Result<()> {
    let kernels = module.symbols().filter(|(_, symbol)| symbol.convention == Convention::Kernel);
    let Some(circle) = graph.recursion(kernels.map(|(id, _)| id)) else { return Ok(()) };
    let names: Vec<_> =
        circle.iter().chain(&circle[..1]).map(|id| format!("@{}", module[*id].name)).collect();
    let reason = format!("OpenCL forbids recursion: {}", names.join(" calls "));
    Err(reason).at(ctx, module.loaded(circle[0]).expect("the module is whole"))
}

/// Whether the symbol is a list for LLVM's own use, such as `llvm.used`.
fn is_for_llvm(symbol: &Symbol) -> bool {
    symbol.name.as_text().is_some_and(|name| name.starts_with("llvm."))
}

fn is_kept(
    ctx: &Context,
    platform: &Platform,
    symbol: &Symbol,
    op: OpPtr,
    is_named: bool,
) -> Match<bool> {
    let name = &symbol.name;
    if is_for_llvm(symbol) {
        let runs_code = matches!(name.as_text(), Some("llvm.global_ctors" | "llvm.global_dtors"));
        require!(
            !runs_code || symbol.references.addresses.is_empty(),
            "constructors and destructors of variables are not supported"
        );
        return Ok(false);
    }
    let is_annotation = SymbolText::of(ctx, op).suffix.contains("\"llvm.metadata\"");
    if !is_named && (is_annotation || !symbol.is_definition) {
        return Ok(false);
    }
    require!(
        symbol.is_definition || symbol.address_space != 3 || !platform.is_amdgpu,
        format!(
            "@{name} is dynamic workgroup memory, which SPIR-V lacks; \
             pass the kernel a pointer to local memory instead"
        )
    );
    match platform.variable_class(ctx, symbol) {
        Ok(_) => Ok(true),
        // The error, if one is due, comes at the use.
        Err(_) if symbol.is_local || !is_named => Ok(false),
        Err(miss) => Err(Miss::new(format!("@{name}: {miss}"))),
    }
}

/// The symbols in their order, but each variable after those that it names, as far as cycles allow.
fn after_their_references(module: &Module) -> Vec<SymbolId> {
    let is_variable =
        |id: SymbolId| module[id].kind == SymbolKind::Variable && !module[id].is_erased;
    let (mut order, mut seen) = (Vec::new(), vec![false; module.symbol_count()]);
    let mut waiting: Vec<_> = module.symbols().map(|(id, _)| (id, false)).collect();
    waiting.reverse();
    while let Some((id, is_ready)) = waiting.pop() {
        if is_ready {
            order.push(id);
        } else if !std::mem::replace(&mut seen[id.index()], true) {
            waiting.push((id, true));
            if is_variable(id) {
                let named = module[id].references.addresses.iter().filter(|id| is_variable(**id));
                waiting.extend(named.map(|id| (*id, false)));
            }
        }
    }
    order
}
