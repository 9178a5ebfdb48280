//! Takes a function to where no rule, no sharing and no simpler control flow is left.

use pliron::{
    builtin::op_interfaces::SymbolTableInterface,
    context::{Context, Ptr},
    linked_list::ContainsLinkedList,
    op::op_impls,
    operation::Operation,
    region::Region,
};
use wavefold_dialects::{BlockExt, Cfg, OpExt, OpPtr, Opcode, install_memos, nested_ops};
use wavefold_rewrite::{
    CleanUp, Greedy, PatternSet, Remarks, eliminate_common_subexpressions, eliminate_dead_code,
    erase_unreachable_blocks, offered_patterns,
};

use crate::control;

/// Applies `patterns`, and those that ops offer, to a function or to all in a module. It also folds,
/// simplifies control flow, and shares and erases ops, since each of these enables the others.
/// Returns whether anything changed.
pub fn canonicalize(
    ctx: &mut Context,
    root: OpPtr,
    patterns: &PatternSet,
    remarks: &mut Remarks,
) -> bool {
    install_memos(ctx);
    let is_module = op_impls::<dyn SymbolTableInterface>(&*Operation::get_op_dyn(root, ctx));
    let regions: Vec<_> = root.deref(ctx).regions().collect();
    let mut changed = false;
    for region in regions {
        let Some(first) = region.deref(ctx).get_head() else { continue };
        if is_module {
            let mut symbols = first.ops(ctx);
            // An initializer may hold only some of the ops that rules build.
            symbols.retain(|it| matches!(it.opcode(ctx), Opcode::Function | Opcode::Other));
            for symbol in symbols {
                changed |= canonicalize(ctx, symbol, patterns, remarks);
            }
        } else {
            changed |= Body { root, region, patterns }.canonicalize(ctx, remarks);
        }
    }
    changed
}

/// What a step did.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    None,
    /// It changed something, and has nothing more to do until another step does.
    Settled,
    /// It changed something, and may find more.
    Unsettled,
    /// Patterns undo each other.
    Endless,
}

struct Body<'a> {
    root: OpPtr,
    region: Ptr<Region>,
    patterns: &'a PatternSet<'a>,
}

impl Body<'_> {
    fn canonicalize(&self, ctx: &mut Context, remarks: &mut Remarks) -> bool {
        const STEPS: usize = 4;
        let settled = |changed| if changed { Progress::Settled } else { Progress::None };
        let (mut changed, mut idle) = (false, 0);
        // Only the last sweep's misses are about ops that are left.
        let mut missed = Remarks::new();
        // The cheap steps go first, and leave less to the rules.
        for step in (0..STEPS).cycle() {
            let progress = match step {
                0 => settled(control::simplify(ctx, self.region, remarks)),
                1 => settled(eliminate_common_subexpressions(ctx, self.root, remarks)),
                2 => self.sweep(ctx, remarks, &mut missed),
                _ => settled(eliminate_dead_code(ctx, self.root, remarks)),
            };
            changed |= progress != Progress::None;
            idle = match progress {
                Progress::None => idle + 1,
                Progress::Settled => 1,
                Progress::Unsettled => 0,
                Progress::Endless => STEPS,
            };
            if idle == STEPS {
                break;
            }
        }
        remarks.extend(missed.take());
        changed
    }

    /// Applies the rules block by block, each after those that lead to it. Branches fold on the
    /// way, so that a chain of constant conditions takes one sweep.
    fn sweep(&self, ctx: &mut Context, remarks: &mut Remarks, missed: &mut Remarks) -> Progress {
        let offered = offered_patterns(ctx, self.root);
        let offers = offered.rules().len();
        let patterns = self.patterns.clone().and(offered).clean_up(CleanUp::Everywhere);
        let mut greedy = Greedy::new(self.root, &patterns);
        let cfg = Cfg::of_region(ctx, self.region);
        let mut walk = control::Walk::new(&cfg);
        while let Some(block) = walk.enter_next(ctx, remarks) {
            let mut ops = Vec::new();
            for op in block.deref(ctx).iter(ctx) {
                ops.push(op);
                if op.deref(ctx).num_regions() > 0 {
                    ops.extend(nested_ops(ctx, op));
                }
            }
            greedy.visit(ctx, ops, remarks);
            walk.leave(ctx, block, remarks);
        }
        let blocks_changed = walk.changed | erase_unreachable_blocks(ctx, self.region);
        *missed = Remarks::new();
        let fixpoint = greedy.finish(ctx, missed);
        match fixpoint.changed {
            _ if fixpoint.stopped_at.is_some() => Progress::Endless,
            _ if blocks_changed => Progress::Unsettled,
            // A rule may have built an op that offers more.
            true if offers > 0 => Progress::Unsettled,
            true => Progress::Settled,
            false => Progress::None,
        }
    }
}
