//! Constants in the space of the stack, where clang keeps the first value of a local array.
//!
//! SPIR-V has no such variables. They go to constant memory, and a function reads its own copy.

use pliron::{
    irbuild::{
        inserter::OpInsertionPoint::AtBlockStart, listener::DummyListener, rewriter::IRRewriter,
    },
    result::Result,
};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{Conduct, Convention, OpcodeSet, SymbolId, edges, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{AtOp, Platform, Program};

use crate::access::{copy_bytes, stack_slot};

/// The symbols that some function names which is not just an entry point.
pub(super) fn named_by_callees(program: &Program) -> FxHashSet<SymbolId> {
    let routines = program.routines.values();
    let callees = routines.filter(|it| it.is_called || it.symbol.convention != Convention::Kernel);
    callees.flat_map(|it| &it.symbol.references.addresses).copied().collect()
}

/// A copy ends with its function, and differs from the others. So if a table is `shared`, no
/// function may let its address out.
pub(super) fn copy_to_stack(
    ctx: &mut Context,
    platform: &Platform,
    function: Function,
    shared: &FxHashSet<SymbolId>,
) -> Result<()> {
    let (mut rewriter, mut copies) = (IRRewriter::<DummyListener>::default(), FxHashMap::default());
    for op in function.ops_among(ctx, OpcodeSet::of(&[Opcode::AddressOf])) {
        let id = platform.module.id(&op.symbol(ctx)).expect("the module is verified");
        let symbol = &platform.module[id];
        if !platform.is_private_table(ctx, symbol) {
            continue;
        }
        if shared.contains(&id)
            && let Some(user) = escape(ctx, op.result(ctx))
        {
            let reason = format!(
                "@{} is in private memory, so its address cannot leave the function; \
                 put it in constant memory",
                symbol.name
            );
            return Err(reason).at(ctx, user);
        }
        let b = &mut Builder::before(ctx, &mut rewriter, op);
        b.move_to(AtBlockStart(function.entry(b.ctx).expect("it holds the op")));
        let copy = *copies.entry(id).or_insert_with(|| copy(b, platform, &symbol.identifier));
        b.replace(op, copy);
    }
    Ok(())
}

fn copy(b: &mut Builder, platform: &Platform, table: &Identifier) -> Value {
    let global = platform.global(b.ctx, table).expect("a variable");
    let layout = platform.module.layout.of(b.ctx, global.value_type(b.ctx)).expect("a definition");
    let align = global.0.alignment(b.ctx).unwrap_or(layout.align as u32);
    let slot = stack_slot(b, platform, global.value_type(b.ctx), align);
    if layout.size > 0 {
        let original = platform.address(b, table.clone());
        let size = b.int(platform.size_type(b.ctx), layout.size.into());
        copy_bytes(b, [slot, original, size], align, false);
    }
    slot
}

/// An op through which a pointer, or one derived from it, may outlive the function.
fn escape(ctx: &Context, pointer: Value) -> Option<OpPtr> {
    let (mut waiting, mut seen) = (vec![pointer], FxHashSet::default());
    while let Some(pointer) = waiting.pop() {
        if !seen.insert(pointer) {
            continue;
        }
        for r#use in pointer.uses(ctx) {
            let (user, index) = (r#use.user_op(), r#use.find_index(ctx));
            match user.opcode(ctx) {
                Opcode::Load | Opcode::AtomicLoad | Opcode::ICmp | Opcode::Metadata => {}
                Opcode::Gep
                | Opcode::AddrSpaceCast
                | Opcode::Bitcast
                | Opcode::Select
                | Opcode::Freeze => {
                    waiting.push(user.result(ctx));
                }
                Opcode::Br | Opcode::CondBr | Opcode::Switch => {
                    let edge = edges(ctx, user).into_iter().find(|it| it.operands.contains(&index));
                    waiting
                        .extend(edge.map(|it| it.target.arguments(ctx)[index - it.operands.start]));
                }
                _ if Call::of(ctx, user).is_some_and(|call| forgets(ctx, call, index)) => {}
                _ => return Some(user),
            }
        }
    }
    None
}

fn forgets(ctx: &Context, call: Call, operand: usize) -> bool {
    let param = call.signature(ctx).param(operand.saturating_sub(call.argument_range(ctx).start));
    call.op.meaning(ctx).conduct == Conduct::Accesses || param.has("byval")
}
