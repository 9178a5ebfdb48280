//! A retry loop as a structured front end leaves it becomes a plain one.
//!
//! ```text
//! again = true; while again { again = !cas(..) }    =>    do {} while !cas(..)
//! ```
//!
//! Each path through a round is copied without the branches that its flags decide.

use std::any::TypeId;

use pliron::irbuild::inserter::OpInsertionPoint::{AtBlockEnd, BeforeOperation};
use rustc_hash::FxHashMap;
use wavefold_dialects::{Edge, edges, incoming, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};

use super::{
    body::{MOST_OPS, only_retries},
    plan::Planner,
    unfold::{End, Node, NodeId, Path, Round},
};
use crate::edit::{copy, discard, lose, values_in};

const MOST_BLOCKS: usize = 24;

pub(super) struct UntangleRetryLoop<'a>(pub Planner<'a>);

/// A loop with one way in and one way out, and what it does in a round.
struct Tangle {
    entry: OpPtr,
    exit: (OpPtr, Edge),
    /// The loop's values that are used after it.
    live_out: Vec<Value>,
    nodes: Vec<Node>,
    path: Path,
}

impl Tangle {
    fn of(ctx: &Context, blocks: &[BlockPtr]) -> Option<Self> {
        let is_inside = |op: &OpPtr| blocks.contains(&op.block(ctx));
        let entries = incoming(ctx, blocks[0]).into_iter().map(|edge| edge.0);
        let [entry] =
            <[_; 1]>::try_from(Vec::from_iter(entries.filter(|it| !is_inside(it)))).ok()?;
        let exits = blocks.iter().map(|block| block.terminator(ctx)).flat_map(|branch| {
            let leaving = edges(ctx, branch).into_iter().filter(|it| !blocks.contains(&it.target));
            leaving.map(move |edge| (branch, edge))
        });
        let [exit] = <[_; 1]>::try_from(Vec::from_iter(exits)).ok()?;
        (entry.opcode(ctx) == Opcode::Br).then_some(())?;

        let passed = exit.1.target.arguments(ctx).into_iter().zip(exit.1.operands.clone());
        let passed = passed.filter(|(argument, _)| argument.has_users(ctx));
        let passed: Vec<_> = passed.map(|(_, index)| exit.0.operand(ctx, index)).collect();
        let mut live_out = values_in(ctx, blocks);
        live_out.retain(|it| passed.contains(it) || !it.users(ctx).iter().all(is_inside));
        let (nodes, path) = Round::unfold(ctx, blocks, &entry.operands(ctx), &live_out)?;
        Some(Self { entry, exit, live_out, nodes, path })
    }

    fn paths(&self) -> Vec<&Path> {
        let (mut paths, mut next) = (vec![&self.path], 0);
        while let Some(&path) = paths.get(next) {
            next += 1;
            if let End::Fork(_, sides) = &path.end {
                paths.extend(sides.iter());
            }
        }
        paths
    }

    /// What the next round starts with, if only one path leads there and only one tries.
    fn next_round(&self, cas: OpPtr) -> Option<&[NodeId]> {
        let tries = self.nodes.iter().filter(|node| matches!(node, Node::Op(op, _) if *op == cas));
        let mut repeats = self.paths().into_iter().filter_map(|path| match &path.end {
            End::Repeat(next) => Some(&next[..]),
            _ => None,
        });
        repeats.next().filter(|_| repeats.next().is_none() && tries.count() == 1)
    }

    /// The header's arguments that change from round to round, and matter.
    fn carried(&self, next: &[NodeId]) -> Vec<usize> {
        let mut pending = Vec::new();
        for path in self.paths() {
            pending.extend(&path.effects);
            match &path.end {
                End::Leave(values) => pending.extend(values),
                End::Fork(condition, _) => pending.push(*condition),
                End::Repeat(_) => {}
            }
        }
        let mut is_needed = vec![false; self.nodes.len()];
        while let Some(node) = pending.pop() {
            match &self.nodes[node] {
                _ if std::mem::replace(&mut is_needed[node], true) => {}
                Node::Carried(index) => pending.push(next[*index]),
                Node::Op(_, operands) => pending.extend(operands),
                Node::Outside(_) => {}
            }
        }
        // The first nodes are the header's arguments, in order.
        let changes =
            |&index: &usize| matches!(self.nodes[index], Node::Carried(_)) && next[index] != index;
        (0..next.len()).filter(|index| is_needed[*index] && changes(index)).collect()
    }
}

impl Pattern for UntangleRetryLoop<'_> {
    const NAME: &'static str = "untangle-retry-loop";
    type Root = Atomic;
    /// The loop's blocks, each after its dominators.
    type Plan = Vec<BlockPtr>;

    fn op_types(&self) -> Vec<TypeId> {
        Opcode::AtomicCmpxchg.op_types()
    }

    fn check(&self, ctx: &Context, cas: Atomic) -> Match<Vec<BlockPtr>> {
        let (cfg, cycles) = (&self.0.flow.cfg, &self.0.flow.cycles);
        let cycle = self.0.cycle(ctx, cas)?;
        let numbers: Vec<_> = cycles.blocks(cycle).take(MOST_BLOCKS + 1).collect();
        require!(!self.0.subject.facts.optnone && numbers.len() <= MOST_BLOCKS);
        require!(cycles.is_reducible(cycle));
        require!(numbers.iter().all(|block| cycles.innermost(*block) == Some(cycle)));
        let blocks: Vec<_> = numbers.into_iter().map(|block| cfg.blocks[block]).collect();
        require!(only_retries(ctx, cas, &blocks, 2 * MOST_OPS));

        // Optimized code has neither phis for flags nor phis with one input.
        let is_scaffolding = |block: &BlockPtr| {
            let mut phis = block.arguments(ctx).into_iter();
            phis.any(|phi| block.num_preds(ctx) == 1 || phi.type_kind(ctx) == TypeKind::Int(1))
        };
        require!(blocks.iter().any(is_scaffolding));
        let tangle = Tangle::of(ctx, &blocks).ok_or_else(Miss::unrelated)?;
        require!(tangle.next_round(cas.op).is_some());
        Ok(blocks)
    }

    fn rewrite(&self, b: &mut Builder, cas: Atomic, blocks: Vec<BlockPtr>) {
        // Another loop's rewrite may have replaced values since the check, but no branch.
        let tangle = Tangle::of(b.ctx, &blocks).expect("it was checked");
        let carried = tangle.carried(tangle.next_round(cas.op).expect("it was checked"));
        let mut starts = tangle.entry.operands(b.ctx);
        let first: Vec<_> = carried.iter().map(|index| starts[*index]).collect();
        let types =
            |b: &mut Builder, values: &[Value]| values.iter().map(|it| b.type_of(*it)).collect();

        b.move_to(BeforeOperation(tangle.entry));
        let (header_types, exit_types) = (types(b, &first), types(b, &tangle.live_out));
        let (exit, header) = (b.new_block("done", exit_types), b.new_block("retry", header_types));
        b.branch(header, first);
        b.erase(tangle.entry);
        carried.iter().zip(header.arguments(b.ctx)).for_each(|(index, phi)| starts[*index] = phi);
        b.move_to(AtBlockEnd(header));
        let built = starts.into_iter().enumerate().collect();
        Copier { nodes: &tangle.nodes, carried: &carried, header, exit }.path(
            b,
            &tangle.path,
            built,
        );

        b.move_to(AtBlockEnd(exit));
        let (branch, edge) = &tangle.exit;
        b.branch(edge.target, branch.operands(b.ctx)[edge.operands.clone()].to_vec());
        for (old, new) in tangle.live_out.iter().zip(exit.arguments(b.ctx)) {
            let is_after = |ctx: &Context, r#use: &pliron::value::Use<Value>| {
                !blocks.contains(&r#use.user_op().block(ctx))
            };
            old.replace_some_uses_with(b.ctx, is_after, &new);
        }
        let ops: Vec<_> = blocks.iter().flat_map(|block| block.ops(b.ctx)).collect();
        ops.into_iter().rev().for_each(|op| discard(b, op));
        for block in blocks {
            block.arguments(b.ctx).into_iter().for_each(|phi| lose(b.ctx, phi, |_, _| true));
            b.rewriter.erase_block(b.ctx, block);
        }
    }
}

struct Copier<'a> {
    nodes: &'a [Node],
    carried: &'a [usize],
    header: BlockPtr,
    exit: BlockPtr,
}

/// The nodes that are built on the way to here.
type Built = FxHashMap<NodeId, Value>;

impl Copier<'_> {
    fn values(&self, b: &mut Builder, nodes: &[NodeId], built: &mut Built) -> Vec<Value> {
        let value = |node: &NodeId| match (built.get(node), &self.nodes[*node]) {
            (Some(value), _) | (_, Node::Outside(value)) => *value,
            (_, Node::Carried(_)) => {
                unreachable!("the header's arguments are there from the start")
            }
            (_, Node::Op(op, operands)) => {
                let operands = self.values(b, operands, built);
                b.locate_as(*op);
                let value = copy(b, *op, &operands).result(b.ctx);
                built.insert(*node, value);
                value
            }
        };
        nodes.iter().map(value).collect()
    }

    fn path(&self, b: &mut Builder, path: &Path, mut built: Built) {
        self.values(b, &path.effects, &mut built);
        let (target, passed) = match &path.end {
            End::Repeat(next) => (self.header, self.carried.iter().map(|it| next[*it]).collect()),
            End::Leave(values) => (self.exit, values.clone()),
            End::Fork(condition, sides) => {
                let (condition, here) =
                    (self.values(b, &[*condition], &mut built)[0], b.current_block());
                let [if_true, if_false] =
                    sides.each_ref().map(|side| self.edge(b, side, built.clone()));
                b.move_to(AtBlockEnd(here));
                b.cond_branch(condition, if_true, if_false);
                return;
            }
        };
        let passed = self.values(b, &passed, &mut built);
        b.branch(target, passed);
    }

    /// Builds one side of a fork. A side that would only branch gets no block.
    fn edge(&self, b: &mut Builder, path: &Path, built: Built) -> (BlockPtr, Vec<Value>) {
        let (here, block) = (b.current_block(), b.new_block("retry", Vec::new()));
        b.move_to(AtBlockEnd(block));
        self.path(b, path, built);
        let edge = match block.ops(b.ctx)[..] {
            [only] if only.opcode(b.ctx) == Opcode::Br => {
                (only.deref(b.ctx).get_successor(0), only.operands(b.ctx))
            }
            _ => return (block, Vec::new()),
        };
        b.move_to(AtBlockEnd(here));
        b.rewriter.erase_block(b.ctx, block);
        edge
    }
}
