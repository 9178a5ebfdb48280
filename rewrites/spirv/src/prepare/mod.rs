//! What happens to a function before selection, so that patterns can rely on it.

mod atomics;
mod barriers;
mod edges;
mod freezes;
mod tables;

use pliron::{operation::Operation, result::Result};
use rustc_hash::FxHashSet;
use wavefold_analysis::Cycles;
use wavefold_dialects::{Cfg, OpcodeSet, SymbolId, prelude::*};
use wavefold_pass::{Backend, Facts, Settings};
use wavefold_rewrite::{Match, Remarks, erase_unreachable_blocks, nested_ops, require};
use wavefold_spirv_dialect::{AtOp, Platform, Program, Routine};

use crate::notes;

/// What the steps need to know of the whole module, from before any function changed.
pub(crate) struct Preparation<'a> {
    platform: &'a Platform<'a>,
    has_generic_stack: bool,
    shared_symbols: FxHashSet<SymbolId>,
}

impl<'a> Preparation<'a> {
    pub fn new(ctx: &Context, program: &'a Program) -> Self {
        Self {
            platform: &program.platform,
            has_generic_stack: atomics::has_generic_stack(ctx, program),
            shared_symbols: tables::named_by_callees(program),
        }
    }

    pub fn run(&self, ctx: &mut Context, routine: &Routine, remarks: &mut Remarks) -> Result<()> {
        let (platform, function) = (self.platform, routine.function);
        notes::function(ctx, platform, routine, remarks);
        for op in function.ops(ctx) {
            if op.opcode(ctx) == Opcode::DebugRecord {
                Operation::erase(op, ctx);
            }
        }
        let mut settings = Settings::default();
        settings.backend = Backend::Spirv;
        let facts = Facts::of(ctx, function, platform.module, &settings)?;
        let cfg = Cfg::new(ctx, function);
        check_cycles(ctx, &cfg, remarks)?;
        barriers::relax_partial(ctx, function, &cfg, &facts, remarks);
        let body = function.0.deref(ctx).get_region(0);
        erase_unreachable_blocks(ctx, body);
        check_ops(ctx, platform, function.0)?;
        tables::copy_to_stack(ctx, platform, function, &self.shared_symbols)?;
        atomics::keep_off_stack(ctx, platform, function, &facts, self.has_generic_stack);
        freezes::settle(ctx, platform, function);
        edges::settle(ctx, platform, routine);
        Ok(())
    }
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
            opcode == Opcode::IsSpace || !OpcodeSet::AMDGPU.contains(opcode),
            format!("only AMD has `{}`", opcode.keyword())
        );
        // A constant is checked where it is used, which has a line.
        if opcode.is_literal() {
            return Ok(());
        }
        let op = op.deref(ctx);
        let mut values = op.results().chain(op.operands());
        Ok(values.try_for_each(|value| platform.check_type(ctx, value.get_type(ctx)))?)
    };
    nested_ops(ctx, root).into_iter().try_for_each(|op| check(op).at(ctx, op))
}

/// SPIR-V makes each stack slot once, on entry. That is the same unless the `alloca` can run twice.
fn check_cycles(ctx: &Context, cfg: &Cfg, remarks: &mut Remarks) -> Result<()> {
    let cycles = Cycles::new(cfg);
    if let Some(cycle) = cycles.iter().find(|cycle| !cycles.is_reducible(*cycle)) {
        let text = "this loop has several entries, which an OpenCL driver is free to refuse";
        notes::add(ctx, cfg.blocks[cycles.header(cycle)].terminator(ctx), text, remarks);
    }
    let repeated = (0..cfg.blocks.len()).filter(|block| cycles.innermost(*block).is_some());
    let mut ops = repeated.flat_map(|block| cfg.blocks[block].ops(ctx));
    match ops.find(|op| op.opcode(ctx) == Opcode::Alloca) {
        Some(slot) => Err("SPIR-V cannot grow the stack in a loop").at(ctx, slot),
        None => Ok(()),
    }
}
