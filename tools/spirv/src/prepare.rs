//! What happens to a function before selection, so that patterns can rely on it.

use pliron::{basic_block::BasicBlock, operation::Operation, result::Result};
use wavefold_analysis::Cycles;
use wavefold_dialects::{Cfg, prelude::*};
use wavefold_rewrite::{Match, Remarks, nested_ops, require};
use wavefold_target::MemoryHints;

use crate::{AtOp, NAME, contents::note_decorations, freezes, platform::Platform};

pub(crate) fn function(
    ctx: &mut Context,
    platform: &Platform,
    function: Function,
    remarks: &mut Remarks,
) -> Result<()> {
    note_tuning(ctx, function, remarks);
    for op in function.ops(ctx) {
        note_decorations(ctx, op, remarks);
        if op.opcode(ctx) == Opcode::DebugRecord {
            Operation::erase(op, ctx);
        } else if let Some(atomic) = Atomic::of(ctx, op) {
            note_hints(ctx, atomic, remarks);
        }
    }
    let cfg = Cfg::new(ctx, function);
    check_stack_slots(ctx, &cfg)?;
    erase_unreachable_blocks(ctx, &cfg);
    check_ops(ctx, platform, function.0)?;
    freezes::settle(ctx, platform, function);
    Ok(())
}

/// Checks that the ops inside `root` are ones we know, and that SPIR-V can hold their values.
pub(crate) fn check_ops(ctx: &Context, platform: &Platform, root: OpPtr) -> Result<()> {
    let check = |op: OpPtr| -> Match<()> {
        let opcode = op.opcode(ctx);
        require!(
            opcode != Opcode::Other,
            format!("`{}` is not an LLVM or a `gpu` op", Operation::get_opid(op, ctx))
        );
        require!(
            opcode == Opcode::IsSpace || !opcode.keyword().starts_with("amdgpu."),
            format!("only AMD has `{}`", opcode.keyword())
        );
        // A constant is checked where it is used, which has a line.
        if opcode.is_literal() {
            return Ok(());
        }
        let op = op.deref(ctx);
        let mut values = op.results().chain(op.operands());
        values.try_for_each(|value| platform.check_type(ctx, value.get_type(ctx)))
    };
    nested_ops(ctx, root).into_iter().try_for_each(|op| check(op).at(ctx, op))
}

fn note_tuning(ctx: &Context, function: Function, remarks: &mut Remarks) {
    let attributes = function.signature(ctx).attributes;
    let is_for_amd = |key: &&str| key.starts_with("amdgpu-") || key.starts_with("target-");
    let dropped: Vec<_> = attributes.iter().map(|it| it.key()).filter(is_for_amd).collect();
    if !dropped.is_empty() {
        let message = format!("AMD's tuning attributes are dropped: {}", dropped.join(", "));
        remarks.note(function.0.location(ctx), NAME, message);
    }
}

fn note_hints(ctx: &Context, atomic: Atomic, remarks: &mut Remarks) {
    if atomic.access(ctx).hints != MemoryHints::default() {
        remarks.note(atomic.op.location(ctx), NAME, "AMD's memory hints are dropped");
    }
}

/// SPIR-V makes each stack slot once, on entry. That is the same unless the `alloca` can run twice.
fn check_stack_slots(ctx: &Context, cfg: &Cfg) -> Result<()> {
    let cycles = Cycles::new(cfg);
    let repeated = (0..cfg.blocks.len()).filter(|block| cycles.innermost(*block).is_some());
    let mut ops = repeated.flat_map(|block| cfg.blocks[block].ops(ctx));
    match ops.find(|op| op.opcode(ctx) == Opcode::Alloca) {
        Some(slot) => Err("SPIR-V cannot grow the stack in a loop".into()).at(ctx, slot),
        None => Ok(()),
    }
}

fn erase_unreachable_blocks(ctx: &mut Context, cfg: &Cfg) {
    let unreachable = (0..cfg.blocks.len()).filter(|block| !cfg.dominators.is_reachable(*block));
    let unreachable: Vec<_> = unreachable.map(|block| cfg.blocks[block]).collect();
    unreachable.iter().for_each(|block| BasicBlock::drop_all_uses(*block, ctx));
    unreachable.into_iter().for_each(|block| BasicBlock::erase(block, ctx));
}
