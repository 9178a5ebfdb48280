//! The blocks of a retry loop, and the part that each op plays in it.

use pliron::linked_list::ContainsLinkedList;
use pliron_llvm::ops::GepIndex;
use wavefold_analysis::{CycleId, Cycles, Term};
use wavefold_dialects::{Builder, Cfg, Gep, incoming, prelude::*};
use wavefold_rewrite::{Match, Miss, require};

use crate::{edit::forget_promises, update::only_reads};

const PLAIN_LOOP: &str = "let the loop only read the address, compute the new value and retry";

/// A retry loop is small. The limits keep the work for each compare-and-swap constant.
const MOST_BLOCKS: usize = 8;
pub(super) const MOST_OPS: usize = 128;

/// The blocks of a cycle in which each has one way on, from the header to the latch.
pub(super) fn ring(
    ctx: &Context,
    cfg: &Cfg,
    cycles: &Cycles,
    cycle: CycleId,
) -> Match<Vec<BlockPtr>> {
    let forks = || Miss::new("the loop has branches or loops of its own").with_help(PLAIN_LOOP);
    let header = cycles.header(cycle);
    let (mut blocks, mut block, mut size) = (Vec::new(), header, 0);
    loop {
        let this = cfg.blocks[block];
        let is_plain = matches!(this.terminator(ctx).opcode(ctx), Opcode::Br | Opcode::CondBr)
            && (block == header
                || (cfg.predecessors[block].len() == 1 && this.arguments(ctx).is_empty()));
        if !is_plain || blocks.len() == MOST_BLOCKS {
            return Err(forks());
        }
        let mut onward = cfg.successors[block].iter().filter(|next| cycles.contains(cycle, **next));
        let (Some(&next), None) = (onward.next(), onward.next()) else { return Err(forks()) };
        size += this.deref(ctx).iter(ctx).take(MOST_OPS + 1).count();
        require!(size <= MOST_OPS, "the loop does more than retry", PLAIN_LOOP);
        blocks.push(this);
        if next == header {
            return Ok(blocks);
        }
        block = next;
    }
}

/// Whether these blocks hold at most so many ops, which only branch, compute, read and make one try.
pub(super) fn only_retries(ctx: &Context, cas: Atomic, blocks: &[BlockPtr], most: usize) -> bool {
    let fits = |op: OpPtr| {
        let computes = || op.meaning(ctx).is_pure() && op.deref(ctx).get_num_results() == 1;
        op == cas.op
            || matches!(op.opcode(ctx), Opcode::Br | Opcode::CondBr)
            || op.is_debug(ctx)
            || (op.deref(ctx).num_regions() == 0 && (only_reads(ctx, op) || computes()))
    };
    let ops =
        blocks.iter().flat_map(|block| Vec::from_iter(block.deref(ctx).iter(ctx).take(most + 1)));
    ops.enumerate().all(|(index, op)| index < most && fits(op))
}

pub(super) struct Body<'a> {
    pub cas: Atomic,
    pub blocks: &'a [BlockPtr],
    /// The ops that give the same in every round, in order. They can run before the atomic.
    pub fixed: Vec<OpPtr>,
    /// The reads of the address.
    pub reads: Vec<OpPtr>,
    has_other_effects: bool,
}

impl<'a> Body<'a> {
    pub fn new(ctx: &Context, cas: Atomic, blocks: &'a [BlockPtr]) -> Self {
        let mut body =
            Self { cas, blocks, fixed: Vec::new(), reads: Vec::new(), has_other_effects: false };
        // Until the loop could have left or synchronized, a load or a division is sure to run.
        let (mut is_early, mut has_tried) = (true, false);
        for op in blocks.iter().flat_map(|block| block.ops(ctx)) {
            let opcode = op.opcode(ctx);
            if op == cas.op || opcode.is_terminator() {
                is_early &= opcode == Opcode::Br;
                has_tried |= op == cas.op;
            } else if body.is_read(ctx, op) {
                is_early &= Atomic::of(ctx, op)
                    .is_none_or(|read| read.access(ctx).ordering <= Ordering::Monotonic);
                // Any other read before the try would come after the atomic, and see its update.
                body.has_other_effects |= !has_tried && op.result(ctx) != body.seen(ctx);
                body.reads.push(op);
            } else if !op.is_debug(ctx) {
                let can_move = op.meaning(ctx).is_speculatable()
                    || (is_early && (is_plain_load(ctx, op) || op.meaning(ctx).is_pure()));
                if can_move
                    && op.operands(ctx).into_iter().all(|operand| body.is_fixed(ctx, operand))
                {
                    body.fixed.push(op);
                } else {
                    body.has_other_effects |= !op.meaning(ctx).is_pure();
                }
            }
        }
        body
    }

    pub fn check(&self, ctx: &Context) -> Match<()> {
        require!(!self.has_other_effects, "the loop does more than retry", PLAIN_LOOP);
        require!(
            self.is_fixed(ctx, self.cas.pointer(ctx)),
            "the address changes between tries",
            PLAIN_LOOP
        );
        let (seen, carried) = (self.seen(ctx), self.header().arguments(ctx));
        let is_read_anew = seen.defining_op().is_some_and(|read| {
            self.reads.contains(&read)
                && read.block(ctx) == self.header()
                && self.is_fixed(ctx, read.operand(ctx, 0))
        });
        require!(
            is_read_anew || (carried.contains(&seen) && self.carries_what_it_found(ctx)),
            "the loop does not expect the value that it last saw",
            PLAIN_LOOP
        );
        let passes_one_value = |(branch, operands): (OpPtr, std::ops::Range<usize>)| {
            let passed: Vec<_> =
                operands.map(|index| bits_of(ctx, branch.operand(ctx, index))).collect();
            passed.windows(2).all(|pair| pair[0] == pair[1])
        };
        require!(
            carried.is_empty()
                || (!is_read_anew
                    && incoming(ctx, self.header()).into_iter().all(passes_one_value)),
            "the loop carries more than the value that it saw",
            PLAIN_LOOP
        );
        Ok(())
    }

    pub fn header(&self) -> BlockPtr {
        self.blocks[0]
    }

    /// The phi or the read that gives the expected value.
    pub fn seen(&self, ctx: &Context) -> Value {
        bits_of(ctx, self.cas.expected(ctx))
    }

    pub fn is_seen(&self, ctx: &Context, value: Value) -> bool {
        let value = bits_of(ctx, value);
        value == self.seen(ctx) || value.defining_block() == Some(self.header())
    }

    /// Which member of the compare-and-swap's result a value is: 0 what it found, 1 its success.
    pub fn member(&self, ctx: &Context, value: Value) -> Option<u32> {
        let extract = bits_of(ctx, value).defined_by(ctx, Opcode::ExtractValue)?;
        (extract.operand(ctx, 0).defining_op() == Some(self.cas.op))
            .then(|| extract.value_indices(ctx)[0])
    }

    pub fn is_fixed(&self, ctx: &Context, value: Value) -> bool {
        value.get_parent_block(ctx).is_none_or(|block| !self.blocks.contains(&block))
            || value.defining_op().is_some_and(|op| self.fixed.contains(&op))
    }

    /// For each edge into the loop, its branch and the first value seen.
    pub fn entries(&self, ctx: &Context) -> Vec<(OpPtr, Option<Value>)> {
        let edges = incoming(ctx, self.header()).into_iter();
        let outer = edges.filter(|(branch, _)| !self.blocks.contains(&branch.block(ctx)));
        outer
            .map(|(branch, mut passed)| {
                (branch, passed.next().map(|index| branch.operand(ctx, index)))
            })
            .collect()
    }

    /// The atomics such as `or 0` that read the value for this loop and for nothing else.
    pub fn reading_updates(&self, ctx: &Context) -> Vec<OpPtr> {
        let access = |op: OpPtr| Atomic::of(ctx, op).map(|atomic| atomic.access(ctx));
        let before = match self.entries(ctx)[..] {
            [(_, Some(first))] if first.num_uses(ctx) == 1 => first.defining_op(),
            _ => None,
        };
        let is_relaxed = |op| access(op).is_some_and(|it| it.ordering <= Ordering::Monotonic);
        let before = before.filter(|op| is_relaxed(*op) && self.is_read(ctx, *op));
        let is_update =
            |op: &OpPtr| access(*op).is_some_and(|it| it.kind.is_some() && !it.volatile);
        self.reads.iter().copied().chain(before).filter(is_update).collect()
    }

    /// What the next round sees, unless each round reads anew.
    pub fn carried(&self, ctx: &Context) -> Option<Value> {
        let mut edges = incoming(ctx, self.header()).into_iter();
        let (latch, mut passed) = edges.find(|edge| self.blocks.contains(&edge.0.block(ctx)))?;
        passed.next().map(|index| latch.operand(ctx, index))
    }

    /// The bits that `value` has after a try with this outcome. C's `atomic_compare_exchange` writes
    /// the expected value back only when it fails.
    pub fn after_try(&self, ctx: &Context, value: Value, has_succeeded: bool) -> Value {
        let select = bits_of(ctx, value).defined_by(ctx, Opcode::Select);
        let select = select.filter(|select| self.member(ctx, select.operand(ctx, 0)) == Some(1));
        bits_of(ctx, select.map_or(value, |it| it.operand(ctx, if has_succeeded { 1 } else { 2 })))
    }

    fn carries_what_it_found(&self, ctx: &Context) -> bool {
        self.carried(ctx).map(|next| self.after_try(ctx, next, false)).is_some_and(|next| {
            next.defining_op().is_some_and(|op| self.reads.contains(&op))
                || self.member(ctx, next) == Some(0)
        })
    }

    /// Moves the ops that are the same in every round to where the builder stands.
    pub fn hoist_fixed(&self, b: &mut Builder) {
        for &op in &self.fixed {
            op.unlink(b.ctx);
            b.rewriter.append_operation(b.ctx, op);
            if op.meaning(b.ctx).is_pure() {
                forget_promises(b.ctx, op);
            }
        }
    }

    /// Whether an op reads the whole cell that the compare-and-swap updates, and leaves it as it is.
    pub fn is_read(&self, ctx: &Context, op: OpPtr) -> bool {
        only_reads(ctx, op)
            && op.opcode(ctx) != Opcode::BufferAtomic
            && op.result_type(ctx).bits(ctx) == self.cas.value_type(ctx).bits(ctx)
            && is_same_address(ctx, op.operand(ctx, 0), self.cas.pointer(ctx))
    }
}

/// Whether two pointers are one, in either space. Each use of a constant offset has its own op.
fn is_same_address(ctx: &Context, left: Value, right: Value) -> bool {
    let parts = |pointer: Value| {
        let cast = pointer.defined_by(ctx, Opcode::AddrSpaceCast);
        let pointer = cast.map_or(pointer, |cast| cast.operand(ctx, 0));
        match pointer.defined_by(ctx, Opcode::Gep) {
            Some(gep) => {
                let indices = Gep(gep).indices(ctx).into_iter().map(|index| match index {
                    GepIndex::Constant(index) => {
                        Term::Constant(Constant::int(32, index.into()), ty::int(ctx, 32))
                    }
                    GepIndex::Value(index) => Term::of(ctx, index),
                });
                (
                    Term::of(ctx, gep.operand(ctx, 0)),
                    Some((Gep(gep).source_type(ctx), indices.collect::<Vec<_>>())),
                )
            }
            None => (Term::of(ctx, pointer), None),
        }
    };
    parts(left) == parts(right)
}

fn is_plain_load(ctx: &Context, op: OpPtr) -> bool {
    op.opcode(ctx) == Opcode::Load && !op.flags(ctx).contains(Flags::VOLATILE)
}

/// The value that has the same bits, before any casts.
pub(super) fn bits_of(ctx: &Context, mut value: Value) -> Value {
    const MOST_CASTS: usize = 8;
    for _ in 0..MOST_CASTS {
        let Some((Opcode::Bitcast | Opcode::Freeze, cast)) = value.definition(ctx) else { break };
        value = cast.operand(ctx, 0);
    }
    value
}
