//! The greedy driver.

use pliron::{context::Context, irbuild::rewriter::IRRewriter};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{Builder, OpExt, OpPtr, install_memos, nested_ops};

use crate::{
    clean_up::{
        constants::Constants,
        fold::{self, is_constant},
        uses::{erase_orphans, is_dead},
    },
    index::{Index, Misses, report_all},
    remarks::Remarks,
    set::{CleanUp, PatternSet},
    worklist::{Touched, Worklist},
};

/// How a greedy run ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fixpoint {
    /// How many times a pattern fired.
    pub rewrites: usize,
    /// Whether the IR changed, by those or by the clean-up.
    pub changed: bool,
    /// The pattern that still wanted to fire at the limit, or `None` at a true fixpoint.
    pub stopped_at: Option<&'static str>,
}

/// Rewrites the ops inside `root` until no pattern fires, revisiting whatever a rewrite touched.
///
/// There it also folds ops, shares constants and erases what died; [`PatternSet::clean_up`] makes it
/// do so everywhere, or nowhere. Patterns that undo each other stop at a limit of 200 rewrites for
/// each op, plus 10,000. That shows in the result and as a note.
pub fn apply_greedily(
    ctx: &mut Context,
    root: OpPtr,
    patterns: &PatternSet,
    remarks: &mut Remarks,
) -> Fixpoint {
    install_memos(ctx);
    let mut greedy = Greedy::new(root, patterns);
    let ops = match greedy.clean_up {
        CleanUp::Everywhere => nested_ops(ctx, root),
        // From the end, so that patterns which split a block take linear time.
        _ => greedy.index.roots(ctx, root).into_iter().rev().collect(),
    };
    greedy.visit(ctx, ops, remarks);
    greedy.finish(ctx, remarks)
}

/// [`apply_greedily`] in steps, for a pass that chooses the order or changes blocks in between.
pub struct Greedy<'a> {
    root: OpPtr,
    index: Index<'a>,
    clean_up: CleanUp,
    worklist: Worklist,
    /// The waiting ops that a rewrite touched.
    touched: FxHashSet<OpPtr>,
    rewriter: IRRewriter<Touched>,
    constants: Constants,
    declined: FxHashMap<OpPtr, Misses>,
    fixpoint: Fixpoint,
}

impl<'a> Greedy<'a> {
    /// A driver for the ops inside `root`.
    pub fn new(root: OpPtr, patterns: &'a PatternSet<'a>) -> Self {
        Self {
            root,
            index: Index::new(&patterns.rules),
            clean_up: patterns.clean_up.unwrap_or(CleanUp::AroundRewrites),
            worklist: Worklist::default(),
            touched: FxHashSet::default(),
            rewriter: IRRewriter::default(),
            constants: Constants::new(root),
            declined: FxHashMap::default(),
            fixpoint: Fixpoint::default(),
        }
    }

    /// Visits these ops in order, and whatever their rewrites touch.
    pub fn visit(&mut self, ctx: &mut Context, ops: Vec<OpPtr>, remarks: &mut Remarks) {
        self.worklist.give(ops.into_iter().rev());
        while self.fixpoint.stopped_at.is_none()
            && let Some(op) = self.worklist.pop()
        {
            self.declined.remove(&op);
            let cleans = self.touched.remove(&op) || self.clean_up == CleanUp::Everywhere;
            if !self.rewriter.get_listener().is_alive(ctx, op) {
                continue;
            }
            let was_needed = {
                let this = op.deref(ctx);
                this.has_use() || this.get_num_results() == 0
            };
            if cleans && self.clean(ctx, op, remarks) || self.rewrite(ctx, op, remarks) {
                self.fixpoint.changed = true;
                self.settle(ctx, was_needed);
            }
        }
    }

    /// Says why patterns declined the ops that are left.
    pub fn finish(self, ctx: &Context, remarks: &mut Remarks) -> Fixpoint {
        report_all(ctx, self.root, self.declined, remarks);
        if let Some(pattern) = self.fixpoint.stopped_at {
            let message = format!("no fixpoint after {} rewrites", self.fixpoint.rewrites);
            remarks.note(self.root.location(ctx), pattern, message);
        }
        self.fixpoint
    }

    fn clean(&mut self, ctx: &mut Context, op: OpPtr, remarks: &mut Remarks) -> bool {
        let (opcode, everywhere) = (op.opcode(ctx), self.clean_up == CleanUp::Everywhere);
        let is_constant = is_constant(ctx, op, opcode);
        if everywhere && is_dead(ctx, op) {
            let may = is_constant || remarks.may_fire(ctx, op, "erase-dead-op");
            self.rewriter.get_listener_mut().orphans.extend(may.then_some(op));
            return may;
        }
        if is_constant {
            return everywhere && self.constants.share(ctx, op, &mut self.rewriter);
        }
        fold::plan(ctx, op, opcode).is_some_and(|folded| {
            let may = remarks.may_fire(ctx, op, "fold");
            if may {
                fold::apply(&mut Builder::before(ctx, &mut self.rewriter, op), op, folded);
            }
            may
        })
    }

    fn rewrite(&mut self, ctx: &mut Context, op: OpPtr, remarks: &mut Remarks) -> bool {
        let planned = match self.index.plan(ctx, op) {
            Ok(planned) => planned,
            Err(misses) => {
                self.declined.extend((!misses.is_empty()).then_some((op, misses)));
                return false;
            }
        };
        if self.fixpoint.rewrites == self.worklist.most_rewrites() {
            self.fixpoint.stopped_at = Some(planned.rule.name);
            return false;
        }
        let operands = op.operands(ctx);
        if !planned.fire(ctx, op, &mut self.rewriter, remarks) {
            return false;
        }
        self.fixpoint.rewrites += 1;
        let touched = self.rewriter.get_listener_mut();
        touched.add_root(ctx, op);
        // An edit in place may have dropped an operand.
        touched.orphans.extend(operands.iter().filter_map(|operand| operand.defining_op()));
        true
    }

    /// Cleans up after a change, and queues what it touched. What stands in for an op that was
    /// unused all along did not die of the change.
    fn settle(&mut self, ctx: &mut Context, root_was_needed: bool) {
        let cleans = self.clean_up != CleanUp::Never;
        let made = std::mem::take(&mut self.rewriter.get_listener_mut().made);
        if cleans {
            for &op in &made {
                let is_alive = self.rewriter.get_listener().is_alive(ctx, op);
                if is_alive && op.deref(ctx).has_use() && is_constant(ctx, op, op.opcode(ctx)) {
                    self.constants.share(ctx, op, &mut self.rewriter);
                }
            }
            let touched = self.rewriter.get_listener_mut();
            touched.orphans.extend(made.into_iter().filter(|_| root_was_needed));
            erase_orphans(ctx, touched);
        }

        let touched = self.rewriter.get_listener_mut();
        touched.orphans.clear();
        let mut ops = std::mem::take(&mut touched.ops);
        ops.retain(|op| touched.is_alive(ctx, *op));
        if !cleans {
            ops.retain(|op| self.index.has_candidates(ctx, *op));
            return ops.into_iter().for_each(|op| self.worklist.push(op));
        }
        // A rule looks through an operand, so users may match anew. Those of a much used value are
        // left out, or each change near it would cost as much as it has uses.
        const FEW_USES: usize = 8;
        for op in ops.iter().map(|op| op.deref(ctx)).filter(|op| op.num_uses() <= FEW_USES) {
            let users = op.uses().map(|r#use| r#use.user_op());
            for user in users.filter(|user| self.index.has_candidates(ctx, *user)) {
                self.worklist.push(user);
            }
        }
        for op in ops {
            self.worklist.push(op);
            self.touched.insert(op);
        }
    }
}
