//! `llc` promotes private arrays into the LDS that it believes free, and judges that by the
//! variables which the kernel's own body names. So the kernel names all that is taken.

use pliron::{
    irbuild::{inserter::OpInsertionPoint, listener::DummyListener, rewriter::IRRewriter},
    result::Result,
};
use wavefold_dialects::{Module, Name, SymbolId, SymbolKind, prelude::*};
use wavefold_pass::FunctionScope;
use wavefold_rewrite::Builder;

use crate::symbols::{LDS, LDS_SIZE, PROMOTION_GUARD, add_dynamic, annotate};

/// Names `symbols` on entry, in a way that leaves no instruction behind.
pub(super) fn name_symbols<'a>(
    scope: &mut FunctionScope,
    symbols: impl IntoIterator<Item = &'a Identifier>,
) {
    let Some(entry) = scope.function.entry(scope.ctx) else { return };
    let mut rewriter = IRRewriter::<DummyListener>::default();
    let mut b = Builder::new(scope.ctx, &mut rewriter);
    b.locate_at(scope.function.0.location(b.ctx));
    b.move_to(OpInsertionPoint::AtBlockStart(entry));
    for symbol in symbols {
        let (address, void) = (b.address_of(symbol.clone(), LDS), ty::void(b.ctx));
        annotate(&mut b, "llvm.var.annotation", void, address);
    }
}

/// Whether it has a private array, or may get one by inlining.
fn may_promote(ctx: &Context, function: Function) -> bool {
    let calls_code =
        |call: Call| matches!(call.callee(ctx), Callee::Direct(_) | Callee::Indirect(_));
    let brings_array =
        |op: OpPtr| op.opcode(ctx) == Opcode::Alloca || Call::of(ctx, op).is_some_and(calls_code);
    function.ops(ctx).into_iter().any(brings_array)
}

/// Constant addresses leave no frame to name. Finds or adds a stand-in, if a kernel needs one.
pub(super) fn add_guard(
    ctx: &mut Context,
    module: &mut Module,
    has_frame: impl Fn(&Identifier) -> bool,
) -> Result<Option<Identifier>> {
    if let Some(guard) = module.find(&Name::Text(PROMOTION_GUARD.into())) {
        return Ok(Some(module[guard].identifier.clone()));
    }
    let functions = module.symbols().filter(|(_, it)| it.kind == SymbolKind::Function);
    let (mut has_arrays, mut is_wanted) = (false, false);
    for id in functions.map(|(id, _)| id).collect::<Vec<SymbolId>>() {
        module.inspect(ctx, id, true, |ctx, module, function| {
            // What a later link brings may have one.
            has_arrays |= module[id].references.calls.iter().any(|&it| !module[it].is_definition)
                || function.opcodes(ctx).contains(Opcode::Alloca);
            is_wanted |= (has_frame(&module[id].identifier)
                || function.attribute(ctx, LDS_SIZE).is_some())
                && may_promote(ctx, function);
        })?;
    }
    Ok((has_arrays && is_wanted)
        .then(|| add_dynamic(ctx, module, PROMOTION_GUARD, 1).identifier(ctx)))
}

/// Names the stand-in, and says whether that was needed.
pub(super) fn name_guard(scope: &mut FunctionScope, guard: Option<&Identifier>) -> bool {
    let (ctx, function) = (&*scope.ctx, scope.function);
    let is_named = |guard: &Identifier| {
        let names = |op: OpPtr| op.opcode(ctx) == Opcode::AddressOf && op.symbol(ctx) == *guard;
        function.ops(ctx).into_iter().any(names)
    };
    let guard = guard.filter(|guard| may_promote(ctx, function) && !is_named(guard));
    name_symbols(scope, guard);
    guard.is_some()
}
