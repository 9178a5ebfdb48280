//! An edge that brings a constant flag to a block that only tests it  =>  an edge past that test.

use pliron::{attribute::AttrObj, operation::Operation};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{Cfg, prelude::*};
use wavefold_rewrite::{Folded, Remarks, constant_of, fold_with, forget_debug_uses_beyond};

use super::{
    blocks::{instructions, passed_on},
    branches::{LOOP, redirect, taken_edge, ways},
    loops::Loops,
};

const THREAD: &str = "thread-constant-flag";

/// A test may take this many ops, as a `trunc` and an `icmp` are, and have this many outcomes.
const TEST_OPS: usize = 2;
const OUTCOMES: usize = 16;

pub(super) fn thread(ctx: &mut Context, cfg: &Cfg, remarks: &mut Remarks) -> bool {
    let mut tests = cfg.dominators.reverse_postorder()[1..].to_vec();
    let has_arguments = |block: BlockPtr| block.deref(ctx).get_num_arguments() > 0;
    tests.retain(|it| has_arguments(cfg.blocks[*it]) && only_chooses(ctx, cfg.blocks[*it]));
    if tests.is_empty() {
        return false;
    }
    let mut threader = Threader { cfg, loops: Loops::new(cfg), disturbed: FxHashSet::default() };
    tests.into_iter().for_each(|block| threader.thread(ctx, block, remarks));
    !threader.disturbed.is_empty()
}

/// Whether a block does nothing but choose a way.
fn only_chooses(ctx: &Context, block: BlockPtr) -> bool {
    let branch = block.terminator(ctx);
    let only_decides = |op: OpPtr| {
        let decides = |user: &OpPtr| match *user == branch {
            true => ways(ctx, branch).iter().all(|way| !way.1.contains(&op.result(ctx))),
            false => user.block(ctx) == block,
        };
        op.deref(ctx).get_num_results() == 1
            && op.meaning(ctx).is_pure()
            && op.result(ctx).users(ctx).iter().all(decides)
    };
    matches!(branch.opcode(ctx), Opcode::CondBr | Opcode::Switch)
        && branch.deref(ctx).get_num_successors() <= OUTCOMES
        && instructions(ctx, block).nth(TEST_OPS).is_none()
        && instructions(ctx, block).all(only_decides)
        && branch.metadata(ctx, LOOP).is_none()
}

/// The constant that a value is in two tests, when an edge passes the first one `given`.
fn evaluate(ctx: &Context, tests: [BlockPtr; 2], given: &[Value], value: Value) -> Option<AttrObj> {
    if value.defining_block() == Some(tests[0]) {
        return constant_of(ctx, given[value.find_index(ctx)]);
    }
    constant_of(ctx, value).or_else(|| {
        let op = value.defining_op().filter(|op| tests.contains(&op.block(ctx)))?;
        let operands = op.operands(ctx).into_iter().map(|it| evaluate(ctx, tests, given, it));
        match fold_with(ctx, op, &operands.collect::<Vec<_>>())? {
            Folded::Constant(constant) => Some(constant),
            Folded::Value(_) => None,
        }
    })
}

struct Threader<'a> {
    cfg: &'a Cfg,
    loops: Loops<'a>,
    /// The blocks that edges have left or joined, of which the analyses may be wrong by now.
    disturbed: FxHashSet<BlockPtr>,
}

impl Threader<'_> {
    fn thread(&mut self, ctx: &mut Context, number: usize, remarks: &mut Remarks) {
        let block = self.cfg.blocks[number];
        let (test, targets) = (block.terminator(ctx), block.deref(ctx).succs(ctx));
        if targets.iter().chain([&block]).any(|it| self.disturbed.contains(it)) {
            return;
        }
        let (mut threads, mut is_flag) = (Vec::new(), true);
        for slot in block.uses(ctx) {
            let (branch, edge) = (slot.user_op(), slot.find_index(ctx));
            if matches!(branch.opcode(ctx), Opcode::Br | Opcode::CondBr)
                && let (_, given) = ways(ctx, branch).swap_remove(edge)
                && let Some(flag) = evaluate(ctx, [block; 2], &given, test.operand(ctx, 0))
                && let Some(taken) = taken_edge(ctx, test, &flag)
            {
                if self.keeps_loops(ctx, branch, &given, number, targets[taken]) {
                    threads.push((branch, edge, taken));
                }
            } else {
                is_flag &= test.operand(ctx, 0).defining_block() == Some(block);
            }
        }
        // Without its last edge, the test may take a loop's way round with it. Folding checks that.
        if threads.len() == block.num_preds(ctx)
            && self.loops.around(number).skip(1).any(|it| self.loops.is_convergent(ctx, it))
        {
            threads.pop();
        }
        // A counter's first value is no flag, and skipping its test would only turn the loop around.
        if !is_flag && self.loops.around(number).any(|it| self.loops.cycles().header(it) == number)
        {
            return;
        }
        let Some(later_uses) = (!threads.is_empty()).then(|| self.later_uses(ctx, block)).flatten()
        else {
            return;
        };
        if !remarks.may_fire(ctx, test, THREAD) {
            return;
        }

        // The block will no longer dominate these uses, so its targets take the values over.
        let mut heirs = FxHashMap::default();
        for (user, index, target) in later_uses {
            let argument = user.operand(ctx, index);
            let heir = *heirs.entry((argument, target)).or_insert_with(|| {
                let heir = target.add_argument(ctx, argument.get_type(ctx), |_, _| argument);
                target.set_phi(ctx, heir.find_index(ctx), block.phi(ctx, argument.find_index(ctx)));
                heir
            });
            Operation::replace_operand(user, ctx, index, heir);
        }
        forget_debug_uses_beyond(ctx, block);
        let (arguments, onward) = (block.arguments(ctx), ways(ctx, test));
        for (branch, edge, taken) in threads {
            let way = passed_on(&arguments, &ways(ctx, branch)[edge].1, &onward[taken]);
            redirect(ctx, branch, edge, way);
            self.disturbed.extend([block, targets[taken]]);
        }
    }

    /// The uses of the block's arguments beyond it, each with the target that alone leads there.
    fn later_uses(&self, ctx: &Context, block: BlockPtr) -> Option<Vec<(OpPtr, usize, BlockPtr)>> {
        let mut targets = block.deref(ctx).succs(ctx);
        targets.retain(|target| target.num_preds(ctx) == 1);
        let mut found = Vec::new();
        for r#use in block.arguments(ctx).into_iter().flat_map(|argument| argument.uses(ctx)) {
            let user = r#use.user_op();
            let mut around = std::iter::successors(Some(user.block(ctx)), |it| {
                it.deref(ctx).get_parent_block(ctx)
            });
            let home = around.find_map(|it| self.cfg.number(it))?;
            let leads_there = |target: &&BlockPtr| {
                self.cfg.number(**target).is_some_and(|it| self.cfg.dominators.dominates(it, home))
            };
            match targets.iter().find(leads_there) {
                _ if self.cfg.blocks[home] == block => {}
                Some(target) => found.push((user, r#use.find_index(ctx), *target)),
                None if user.is_debug(ctx) => {}
                None => return None,
            }
        }
        Some(found)
    }

    /// Whether each loop keeps one entry, and each convergent op its loops.
    fn keeps_loops(
        &self,
        ctx: &Context,
        branch: OpPtr,
        given: &[Value],
        test: usize,
        target: BlockPtr,
    ) -> bool {
        let (cfg, loops, cycles) = (self.cfg, &self.loops, self.loops.cycles());
        let (Some(from), Some(to)) = (cfg.number(branch.block(ctx)), cfg.number(target)) else {
            return false;
        };
        if to == test
            || !loops.around(test).chain(loops.around(to)).all(|it| cycles.is_reducible(it))
        {
            return false;
        }
        let Some(cycle) = cycles.innermost(test) else { return true };
        let is_inside = |block: &&usize| cycles.contains(cycle, **block);
        if cycles.header(cycle) != test || !is_inside(&&to) {
            // Once the ways out and the ways round are apart, what leads only out is in no loop.
            let mut left = cfg.successors[test].iter().flat_map(|exit| loops.left(test, *exit));
            return !left.any(|cycle| loops.is_convergent(ctx, cycle));
        }
        // Past a header's test, the target becomes the header. Two tests must not take turns for ever.
        let is_decided = || {
            let condition = target.terminator(ctx).operand(ctx, 0);
            evaluate(ctx, [cfg.blocks[test], target], given, condition).is_some()
        };
        cfg.predecessors[test].iter().filter(|it| !is_inside(it)).eq([&from])
            && cfg.successors[test].iter().filter(is_inside).count() == 1
            && target.num_preds(ctx) == 1
            && !(only_chooses(ctx, target) && is_decided())
    }
}
