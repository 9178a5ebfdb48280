//! Unrolls short loops whose counter is a shuffle's distance, so that each copy has a fixed pattern.

use pliron::{
    basic_block::BasicBlock,
    irbuild::{
        cloning::{IrMapping, clone_operation},
        inserter::OpInsertionPoint::AtBlockEnd,
        listener::DummyListener,
        rewriter::IRRewriter,
    },
    operation::Operation,
};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_analysis::{CycleId, Cycles, Integers, Known, LaneValues};
use wavefold_dialects::{Cfg, Md, edges, phi_inputs, prelude::*};
use wavefold_pass::FunctionScope;
use wavefold_rewrite::{Builder, Match, Miss, require};

use super::permute::Permute;

/// The most ops that the copies may have in all.
const MOST_OPS: usize = 400;
/// The most ops between the counter and an address.
const DEPTH: u32 = 10;

/// A loop whose every branch is known in advance.
pub(super) struct Unrolling {
    blocks: FxHashSet<BlockPtr>,
    /// Each block as it is run, with the edge that leaves it.
    path: Vec<(BlockPtr, usize)>,
}

impl Unrolling {
    /// For the loop just around `permute`.
    pub fn plan(
        scope: &FunctionScope,
        values: &LaneValues,
        cycle: CycleId,
        permute: Permute,
    ) -> Match<Self> {
        let (ctx, cfg, cycles) = (&*scope.ctx, scope.analysis::<Cfg>(), scope.analysis::<Cycles>());
        let is_innermost =
            cycles.blocks(cycle).take(MOST_OPS).all(|block| cycles.innermost(block) == Some(cycle));
        require!(
            is_innermost
                && cycles.is_reducible(cycle)
                && cycles.blocks(cycle).nth(MOST_OPS).is_none()
        );
        let blocks: FxHashSet<_> = cycles.blocks(cycle).map(|block| cfg.blocks[block]).collect();
        let header = cfg.blocks[cycles.header(cycle)];
        let mut run = Run {
            ctx,
            integers: Integers::new(scope.function, scope.module, scope.facts),
            known: FxHashMap::default(),
        };
        let path = run.follow(header, &blocks);
        let Some(path) = path.filter(|_| run.fixes(permute.selector(ctx), values, DEPTH)) else {
            return Err(Miss::unrelated());
        };
        let names_property = |node: &Md| {
            let property = scope.module.metadata.resolve(node);
            property.operands().first().and_then(Md::as_str) == Some("llvm.loop.unroll.disable")
        };
        let forbids = |block: &BlockPtr| {
            let properties = block.terminator(ctx).metadata(ctx, "llvm.loop");
            properties.is_some_and(|node| {
                scope.module.metadata.resolve(&node).operands().iter().any(names_property)
            })
        };
        require!(
            !blocks.iter().any(forbids) && scope.function.attribute(ctx, "optsize").is_none(),
            "its distance is the counter of a loop that must not be unrolled"
        );
        Ok(Self { blocks, path })
    }

    /// Leaves the loop unreachable.
    pub fn apply(&self, ctx: &mut Context) {
        let header = self.path[0].0;
        let phis = header.arguments(ctx);
        let types = phis.iter().map(|phi| phi.get_type(ctx)).collect();
        let copy = BasicBlock::new(ctx, None, types);
        copy.insert_before(ctx, header);
        for way_in in header.uses(ctx) {
            if !self.blocks.contains(&way_in.user_op().block(ctx)) {
                Operation::replace_successor(way_in.user_op(), ctx, way_in.find_index(ctx), copy);
            }
        }
        let (rewriter, mut latest) =
            (&mut IRRewriter::<DummyListener>::default(), IrMapping::new());
        let (mut passed, mut next) = (copy.arguments(ctx), header);
        for &(block, edge) in &self.path {
            block
                .arguments(ctx)
                .into_iter()
                .zip(passed)
                .for_each(|(phi, value)| latest.map_value(phi, value));
            let (ops, branch) = (block.ops(ctx), block.terminator(ctx));
            for &op in &ops[..ops.len() - 1] {
                clone_operation(op, ctx, rewriter, &mut latest).insert_at_back(copy, ctx);
            }
            let edge = edges(ctx, branch).swap_remove(edge);
            passed = edge
                .operands
                .map(|index| latest.lookup_value_or_default(branch.operand(ctx, index)))
                .collect();
            next = edge.target;
        }
        let last = self.path[self.path.len() - 1].0.terminator(ctx);
        let b = &mut Builder::before(ctx, rewriter, last);
        b.move_to(AtBlockEnd(copy));
        b.branch(next, passed);

        for block in &self.blocks {
            let results = block.ops(ctx).into_iter().filter_map(|op| op.value(ctx));
            for value in block.arguments(ctx).into_iter().chain(results) {
                latest.lookup_value(value).iter().for_each(|copy| value.replace_uses(ctx, *copy));
            }
        }
    }
}

/// Runs a loop on what is known of its integers.
struct Run<'a> {
    ctx: &'a Context,
    integers: Integers<'a>,
    /// The latest of the loop's own values that are constants.
    known: FxHashMap<Value, Option<Known>>,
}

impl Run<'_> {
    fn constant(&self, value: Value) -> Option<Known> {
        let outside = || {
            Some(self.integers.of(self.ctx, value)).filter(|known| known.as_constant().is_some())
        };
        self.known.get(&value).copied().unwrap_or_else(outside)
    }

    /// `None` unless the loop only computes, and ends soon.
    fn follow(
        &mut self,
        header: BlockPtr,
        blocks: &FxHashSet<BlockPtr>,
    ) -> Option<Vec<(BlockPtr, usize)>> {
        let ctx = self.ctx;
        let start = |phi| {
            let mut inputs =
                phi_inputs(ctx, phi).into_iter().filter(|(from, _)| !blocks.contains(from));
            inputs
                .next()
                .filter(|_| inputs.next().is_none())
                .and_then(|(_, input)| self.constant(input))
        };
        let phis = Some(header.arguments(ctx)).filter(|phis| phis.len() < MOST_OPS)?;
        let mut passed: Vec<_> = phis.into_iter().map(start).collect();
        let (mut path, mut block, mut budget) = (Vec::new(), header, MOST_OPS);
        while blocks.contains(&block) {
            self.known.extend(block.arguments(ctx).into_iter().zip(passed));
            let (ops, branch) = (block.ops(ctx), block.terminator(ctx));
            budget = budget.checked_sub(ops.len())?;
            for &op in &ops[..ops.len() - 1] {
                let has_one_result =
                    op.deref(ctx).get_num_results() == 1 && op.deref(ctx).num_regions() == 0;
                if has_one_result && op.meaning(ctx).only_computes() {
                    self.known.insert(op.result(ctx), self.evaluate(op));
                } else if op.opcode(ctx) != Opcode::DebugRecord {
                    return None;
                }
            }
            let taken = match branch.opcode(ctx) {
                Opcode::Br => 0,
                Opcode::CondBr => usize::from(!self.constant(branch.operand(ctx, 0))?.is_nonzero()),
                _ => return None,
            };
            path.push((block, taken));
            let edge = edges(ctx, branch).swap_remove(taken);
            passed = edge.operands.map(|index| self.constant(branch.operand(ctx, index))).collect();
            block = edge.target;
        }
        Some(path)
    }

    fn evaluate(&self, op: OpPtr) -> Option<Known> {
        let (ctx, opcode) = (self.ctx, op.opcode(self.ctx));
        let TypeKind::Int(width @ ..=128) = op.result(ctx).type_kind(ctx) else { return None };
        let operand = |index| self.constant(op.operand(ctx, index));
        let known = match opcode {
            Opcode::ICmp => {
                Known::constant(1, operand(0)?.compare(op.icmp_predicate(ctx), operand(1)?)?.into())
            }
            Opcode::Trunc | Opcode::ZExt => operand(0)?.resize(width),
            Opcode::SExt => operand(0)?.resize_signed(width),
            _ if opcode.is_int_binary() => operand(0)?.binary(opcode, Flags::empty(), operand(1)?),
            _ => Known::constant(width, op.result(ctx).as_uint(ctx)?),
        };
        known.as_constant().and(Some(known))
    }

    /// Whether a value follows from the counters and the lane's number.
    fn fixes(&self, value: Value, values: &LaneValues, depth: u32) -> bool {
        let is_computed = |op: OpPtr| {
            let operands = op.operands(self.ctx);
            op.meaning(self.ctx).is_pure()
                && !operands.is_empty()
                && operands.into_iter().all(|operand| self.fixes(operand, values, depth - 1))
        };
        let is_leaf =
            !self.known.contains_key(&value) || value.defined_by(self.ctx, Opcode::Id).is_some();
        matches!(self.known.get(&value), Some(Some(_)))
            || is_leaf && values.bits(value, 0, 1).is_some()
            || depth > 0 && value.defining_op().is_some_and(is_computed)
    }
}
