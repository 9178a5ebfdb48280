//! `llvm.used` and `llvm.compiler.used`, which keep symbols alive without using them.

use pliron::{
    irbuild::{inserter::OpInsertionPoint, listener::DummyListener, rewriter::IRRewriter},
    result::Result,
};
use pliron_llvm::attributes::LinkageAttr;
use rustc_hash::FxHashSet;
use wavefold_dialects::{Global, Initializer, Module, Name, SymbolId, SymbolText, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::AddressSpace;

use crate::constants::assemble;
use crate::symbols::id_of;

const COMPILER_USED: &str = "llvm.compiler.used";

fn lists(module: &Module) -> Vec<SymbolId> {
    let found = ["llvm.used", COMPILER_USED].map(|name| module.find(&Name::Text(name.into())));
    found.into_iter().flatten().filter(|&list| !module[list].is_erased).collect()
}

/// Takes `removed` out of both lists, and then puts `added` into `llvm.compiler.used`.
pub(crate) fn update(
    ctx: &mut Context,
    module: &mut Module,
    removed: &[SymbolId],
    added: &[SymbolId],
) -> Result<()> {
    let added = if module.is_stock { &[] } else { added };
    if !added.is_empty() && module.find(&Name::Text(COMPILER_USED.into())).is_none() {
        add_list(ctx, module);
    }
    let removed: FxHashSet<SymbolId> = removed.iter().copied().collect();
    for list in lists(module) {
        let added = if module[list].name.as_text() == Some(COMPILER_USED) { added } else { &[] };
        let entries = &module[list].references.addresses;
        if added.is_empty() && !entries.iter().any(|entry| removed.contains(entry)) {
            continue;
        }
        let global = Global(module.load(ctx, list)?);
        let mut entries = entries_in_order(ctx, module, global);
        entries.retain(|entry| !removed.contains(entry));
        entries.extend(added);
        let pointer = global.value_type(ctx).member(ctx, 0).unwrap_or(ty::pointer(ctx, 0));
        refill(ctx, module, global, pointer, &entries);
        module[list].references.addresses = entries;
        module[list].references.normalize();
    }
    Ok(())
}

/// Erases the lists that [`update`] left without an entry.
pub(crate) fn erase_emptied(ctx: &mut Context, module: &mut Module) {
    for list in lists(module) {
        let is_refilled = module.loaded(list).and_then(|op| Global(op).initializer_block(ctx));
        if is_refilled.is_some() && module[list].references.addresses.is_empty() {
            module.erase(ctx, list);
        }
    }
}

/// As clang writes it, since the linker joins only lists of one type and space.
fn add_list(ctx: &mut Context, module: &mut Module) {
    let (pointers, space) = (ty::array(ctx, ty::pointer(ctx, 0), 0), AddressSpace::Global.number());
    let list = module.add_global(ctx, COMPILER_USED, pointers, space);
    list.set_linkage(ctx, LinkageAttr::AppendingLinkage);
    let suffix = r#"section "llvm.metadata""#.into();
    SymbolText { suffix, ..SymbolText::default() }.store(ctx, list.0);
    let id = id_of(ctx, module, list);
    module[id].is_local = false;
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
    let value = if module.is_stock || members.is_empty() {
        assemble(&mut b, array, members)
    } else {
        b.simple(Opcode::Aggregate, array, members)
    };
    let end = Opcode::Return.create(b.ctx, Vec::new(), vec![value]);
    b.append(end);
}
