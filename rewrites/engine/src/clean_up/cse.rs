//! Common subexpression elimination: an op that repeats one above it  =>  that one.

use std::hash::{Hash, Hasher};

use pliron::{
    context::{Context, Ptr},
    linked_list::{ContainsLinkedList, LinkedList},
    region::Region,
};
use rustc_hash::{FxHashMap, FxHasher};
use wavefold_dialects::{
    BlockPtr, Cfg, Conduct, Meaning, MeaningExt, OpExt, OpPtr, Opcode, OpcodeSet, TypeExt,
    TypeKind, nested_ops_by_type,
};

use super::{constants::is_isolated, equal::Computation};
use crate::remarks::Remarks;

/// Replaces each op inside `root` that repeats one which dominates it, and says whether any did.
///
/// Reads of memory are shared while nothing can have written it, and convergent ops only where the
/// same lanes are active. The op that stays keeps the flags and metadata that both had.
pub fn eliminate_common_subexpressions(
    ctx: &mut Context,
    root: OpPtr,
    remarks: &mut Remarks,
) -> bool {
    let mut sharing = Sharing::new(None, remarks);
    sharing.visit_regions(ctx, root, Stretches::default());
    sharing.changed
}

/// Does so only for the convergent ops with these opcodes.
pub fn share_convergent_ops(
    ctx: &mut Context,
    root: OpPtr,
    opcodes: OpcodeSet,
    remarks: &mut Remarks,
) -> bool {
    let ops =
        nested_ops_by_type(ctx, root, &mut |op_type| opcodes.contains(Opcode::of_type(op_type)));
    let homes: Vec<_> = ops.into_iter().map(|op| op.block(ctx)).collect();
    let mut sharing = Sharing::new(Some(opcodes), remarks);
    for block in homes.chunk_by(|a, b| a == b).filter(|ops| ops.len() > 1).map(|ops| ops[0]) {
        let lanes = sharing.new_stretch();
        sharing.visit_block(ctx, block, &mut Stretches { lanes, ..Stretches::default() }, true);
    }
    sharing.changed
}

/// Numbers for stretches of code. Two ops can be one only within the stretch that they depend on.
#[derive(Clone, Copy, Default)]
struct Stretches {
    /// Values are in scope.
    scope: u32,
    /// Memory stays the same.
    memory: u32,
    /// The same lanes are active.
    lanes: u32,
}

struct Available {
    op: OpPtr,
    stretch: u32,
    hash: u64,
    /// The previous one with this hash.
    shadowed: Option<usize>,
}

struct Sharing<'a> {
    only_convergent: Option<OpcodeSet>,
    remarks: &'a mut Remarks,
    /// The ops that dominate the present one.
    available: Vec<Available>,
    latest: FxHashMap<u64, usize>,
    stretches: u32,
    changed: bool,
}

impl<'a> Sharing<'a> {
    fn new(only_convergent: Option<OpcodeSet>, remarks: &'a mut Remarks) -> Self {
        let (available, latest, stretches, changed) = Default::default();
        Self { only_convergent, remarks, available, latest, stretches, changed }
    }

    fn new_stretch(&mut self) -> u32 {
        self.stretches += 1;
        self.stretches
    }

    fn visit_regions(&mut self, ctx: &mut Context, op: OpPtr, mut around: Stretches) {
        if is_isolated(ctx, op) {
            around.scope = self.new_stretch();
        }
        let regions: Vec<_> = op.deref(ctx).regions().collect();
        for region in regions {
            if region.deref(ctx).get_head().is_some() {
                self.visit_region(ctx, region, around);
            }
        }
    }

    fn visit_region(&mut self, ctx: &mut Context, region: Ptr<Region>, around: Stretches) {
        let (cfg, is_ordered) =
            (Cfg::of_region(ctx, region), region.deref(ctx).has_ssa_dominance(ctx));
        let mut dominated = vec![Vec::new(); cfg.blocks.len()];
        for &block in cfg.dominators.reverse_postorder().iter().rev() {
            if let Some(parent) = cfg.dominators.parent(block) {
                dominated[parent].push(block);
            }
        }
        let outside = self.available.len();
        let mut waiting = vec![(0, outside, around)];
        while let Some((block, in_scope, mut stretches)) = waiting.pop() {
            self.keep(in_scope);
            stretches.lanes = self.new_stretch();
            if block == 0 || cfg.predecessors[block].len() != 1 {
                stretches.memory = self.new_stretch();
            }
            self.visit_block(ctx, cfg.blocks[block], &mut stretches, is_ordered);
            let in_scope = self.available.len();
            waiting.extend(dominated[block].iter().map(|child| (*child, in_scope, stretches)));
        }
        self.keep(outside);
    }

    /// Forgets all but the first ops.
    fn keep(&mut self, count: usize) {
        for Available { hash, shadowed, .. } in self.available.drain(count..).rev() {
            match shadowed {
                Some(earlier) => self.latest.insert(hash, earlier),
                None => self.latest.remove(&hash),
            };
        }
    }

    fn visit_block(
        &mut self,
        ctx: &mut Context,
        block: BlockPtr,
        now: &mut Stretches,
        shares: bool,
    ) {
        let mut next = block.deref(ctx).get_head();
        while let Some(op) = next {
            next = op.deref(ctx).get_next();
            let opcode = op.opcode(ctx);
            let meaning = op.meaning_as(ctx, opcode);
            if op.deref(ctx).num_regions() > 0 {
                self.visit_regions(ctx, op, *now);
            } else if shares && let Some(stretch) = self.stretch_of(ctx, op, opcode, meaning, *now)
            {
                self.share(
                    ctx,
                    Computation { op, opcode, reads_constants: meaning.convergent },
                    stretch,
                );
            }
            if !meaning.is_harmless() && !meaning.is_removable() {
                now.memory = self.new_stretch();
            }
            if meaning.may_change_lanes() {
                now.lanes = self.new_stretch();
            }
        }
    }

    /// The stretch in which equal ops give equal results, if there is one.
    fn stretch_of(
        &self,
        ctx: &Context,
        op: OpPtr,
        opcode: Opcode,
        meaning: Meaning,
        now: Stretches,
    ) -> Option<u32> {
        if self.only_convergent.is_some_and(|only| !meaning.convergent || !only.contains(opcode)) {
            return None;
        }
        let stretch = match meaning.convergent {
            true if meaning.only_computes() => now.lanes,
            false if meaning.only_computes() => now.scope,
            false if meaning.conduct == Conduct::Accesses && meaning.is_removable() => now.memory,
            _ => return None,
        };
        let kind = op.deref(ctx).result_types().next()?.kind(ctx);
        (!matches!(kind, TypeKind::Token | TypeKind::Metadata)).then_some(stretch)
    }

    fn share(&mut self, ctx: &mut Context, this: Computation, stretch: u32) {
        let mut hasher = FxHasher::default();
        this.fingerprint(ctx, &mut hasher);
        stretch.hash(&mut hasher);
        let hash = hasher.finish();
        let shadowed = self.latest.get(&hash).copied();
        let mut alike = std::iter::successors(shadowed, |place| self.available[*place].shadowed)
            .map(|place| &self.available[place]);
        let Some(heir) = alike.find(|it| it.stretch == stretch && this.equals(ctx, it.op)) else {
            self.latest.insert(hash, self.available.len());
            return self.available.push(Available { op: this.op, stretch, hash, shadowed });
        };
        let name = if this.reads_constants { "share-convergent-op" } else { "share-equal-op" };
        if this.opcode.is_literal() || self.remarks.may_fire(ctx, this.op, name) {
            this.yield_to(ctx, heir.op);
            self.changed = true;
        }
    }
}
