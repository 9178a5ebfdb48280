//! `llvm.used` and `llvm.compiler.used`, which keep symbols alive without using them.

use pliron::{
    irbuild::{inserter::OpInsertionPoint, listener::DummyListener, rewriter::IRRewriter},
    result::Result,
};
use rustc_hash::FxHashSet;
use wavefold_dialects::{Global, Initializer, Module, Name, Symbol, SymbolId, prelude::*};
use wavefold_rewrite::Builder;

use crate::constants::assemble;

const NAMES: [&str; 2] = ["llvm.used", "llvm.compiler.used"];

pub(crate) fn is_used_list(symbol: &Symbol) -> bool {
    symbol.name.as_text().is_some_and(|name| NAMES.contains(&name))
}

/// Takes `ids` out of both lists, and erases a list that is then empty.
pub(crate) fn remove(ctx: &mut Context, module: &mut Module, ids: &[SymbolId]) -> Result<()> {
    let ids: FxHashSet<SymbolId> = ids.iter().copied().collect();
    for name in NAMES {
        let Some(list) = module.find(&Name::Text(name.into())) else { continue };
        let entries = &module[list].references.addresses;
        if module[list].is_erased || !entries.iter().any(|entry| ids.contains(entry)) {
            continue;
        }
        let global = Global(module.load(ctx, list)?);
        let mut entries = entries_in_order(ctx, module, global);
        entries.retain(|entry| !ids.contains(entry));
        match global.value_type(ctx).member(ctx, 0).filter(|_| !entries.is_empty()) {
            Some(pointer) => refill(ctx, module, global, pointer, &entries),
            None => module.erase(ctx, list),
        }
        module[list].references.addresses.retain(|entry| !ids.contains(entry));
    }
    Ok(())
}

fn entries_in_order(ctx: &Context, module: &Module, list: Global) -> Vec<SymbolId> {
    let (mut constants, mut work) = match list.initializer(ctx) {
        Initializer::None => Default::default(),
        Initializer::Constant(constant) => (vec![constant], Vec::new()),
        Initializer::Computed(value) => (Vec::new(), vec![value]),
    };
    while let Some(value) = work.pop() {
        constants.extend(Constant::of(ctx, value));
        work.extend(value.defining_op().into_iter().flat_map(|op| op.operands(ctx)).rev());
    }
    let mut entries = Vec::new();
    for constant in constants {
        constant.for_each_symbol(&mut |symbol| entries.extend(module.id(symbol)));
    }
    entries
}

fn refill(
    ctx: &mut Context,
    module: &Module,
    list: Global,
    pointer: TypeHandle,
    entries: &[SymbolId],
) {
    let array = ty::array(ctx, pointer, entries.len() as u64);
    list.set_value_type(ctx, array);
    let block = list.new_initializer_block(ctx);
    let mut rewriter = IRRewriter::<DummyListener>::default();
    let mut b = Builder::new(ctx, &mut rewriter);
    b.move_to(OpInsertionPoint::AtBlockEnd(block));
    let mut members = Vec::new();
    for &entry in entries {
        let address = b.address_of(module[entry].identifier.clone(), module[entry].address_space);
        members.push(b.cast(Opcode::AddrSpaceCast, address, pointer));
    }
    let value = assemble(&mut b, array, members);
    let end = Opcode::Return.create(b.ctx, Vec::new(), vec![value]);
    b.append(end);
}
