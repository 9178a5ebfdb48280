//! Which lanes are sure to be active in each block.

use rustc_hash::FxHashSet;
use wavefold_dialects::{Adjacency, Cfg, Dominators, OpcodeSet, prelude::*};
use wavefold_pass::{Analysis, Facts, FunctionScope};

use crate::uniformity::Uniformity;

/// The blocks of a kernel that a wave runs *whole*: with every lane that it was launched with.
///
/// Those are its lowest lanes. A block is whole unless a divergent branch decides whether, or how
/// often, a lane runs it. Blocks made since the analysis are not.
#[derive(Clone, Debug, Default)]
pub struct ActiveLanes {
    whole: FxHashSet<BlockPtr>,
    /// The lanes that every wave is launched with, a bit each.
    launched: u64,
}

impl Analysis for ActiveLanes {
    fn compute(scope: &FunctionScope) -> Self {
        Self::new(scope.ctx, scope.function, &scope.analysis(), scope.facts, &scope.analysis())
    }
}

impl ActiveLanes {
    /// Analyses a function that has a body, in time near linear in its size.
    pub fn new(
        ctx: &Context,
        function: Function,
        cfg: &Cfg,
        facts: &Facts,
        uniformity: &Uniformity,
    ) -> Self {
        let is_launched = facts.is_launched() && !facts.spirv;
        let calls = || function.ops_among(ctx, OpcodeSet::of(&[Opcode::Call]));
        if !is_launched || calls().into_iter().any(|op| Self::may_end_lanes(ctx, op)) {
            return Self::default();
        }
        let Some(apart) = blocks_run_apart(cfg, uniformity) else { return Self::default() };
        let whole = cfg.blocks.iter().zip(apart).filter(|(_, apart)| !apart);
        Self {
            whole: whole.map(|(block, _)| *block).collect(),
            launched: u64::MAX >> (64 - Self::fewest_launched(ctx, function, facts)),
        }
    }

    /// Whether fewer lanes may be active after an op than before it. A function comes back with all.
    pub fn may_end_lanes(ctx: &Context, op: OpPtr) -> bool {
        let stems = ["llvm.amdgcn.kill", "llvm.amdgcn.wqm.demote"];
        Call::of(ctx, op).is_some_and(|call| stems.iter().any(|stem| call.is_intrinsic(ctx, stem)))
    }

    /// The number of lanes in the smallest wave that a kernel may be launched with.
    pub fn fewest_launched(ctx: &Context, function: Function, facts: &Facts) -> u32 {
        let bounds = function.attribute(ctx, "amdgpu-flat-work-group-size");
        let least = bounds.and_then(|bounds| bounds.split_once(',')?.0.trim().parse().ok());
        let is_exact = facts.group_size.is_some() || least == Some(facts.max_group_size);
        let work_items = if is_exact && facts.uniform_groups { facts.max_group_size } else { 1 };
        work_items.saturating_sub(1) % facts.target.wave_size() + 1
    }

    /// Whether the active lanes of a block are the lowest of the wave, with no hole.
    pub fn is_whole(&self, block: BlockPtr) -> bool {
        self.whole.contains(&block)
    }

    /// The lanes that are active whenever a wave runs the block, a bit each.
    pub fn surely_active(&self, block: BlockPtr) -> u64 {
        if self.is_whole(block) { self.launched } else { 0 }
    }
}

/// By block, whether some lanes may run it without the others. `None` if a loop never ends.
fn blocks_run_apart(cfg: &Cfg, uniformity: &Uniformity) -> Option<Vec<bool>> {
    let (joins, cycles) = (post_dominators(cfg), uniformity.cycles());
    let reachable = cfg.dominators.reverse_postorder();
    if !reachable.iter().all(|block| joins.is_reachable(*block)) {
        return None;
    }
    // A block that runs apart links to one that post-dominates it, so none is walked twice.
    let mut links: Vec<_> = (0..=cfg.blocks.len()).collect();
    let mut splitting: Vec<_> =
        reachable.iter().copied().filter(|block| !uniformity.is_uniform_branch(*block)).collect();
    while let Some(branch) = splitting.pop() {
        let join = joins.parent(branch)?;
        for &successor in &cfg.successors[branch] {
            let mut block = first_unlinked(&mut links, successor);
            while !joins.dominates(block, join) {
                links[block] = joins.parent(block)?;
                splitting.push(block);
                block = first_unlinked(&mut links, block);
            }
        }
    }
    let mut apart: Vec<_> = (0..cfg.blocks.len()).map(|block| links[block] != block).collect();

    // Lanes that come back to a header by different edges may stay in different iterations.
    let mut is_mixed = Vec::with_capacity(cycles.iter().len());
    for cycle in cycles.iter() {
        let header = cycles.header(cycle);
        let mut latches =
            cfg.predecessors[header].iter().filter(|from| cycles.contains(cycle, **from));
        let comes_back_apart =
            latches.any(|from| apart[*from] || !uniformity.is_uniform_branch(*from));
        let is_in_mixed = cycles.parent(cycle).is_some_and(|parent| is_mixed[parent.0]);
        is_mixed
            .push(is_in_mixed || comes_back_apart || apart[header] || !cycles.is_reducible(cycle));
    }
    for (block, apart) in apart.iter_mut().enumerate() {
        *apart |= cycles.innermost(block).is_some_and(|cycle| is_mixed[cycle.0]);
    }
    Some(apart)
}

/// The tree's root is one more node, which follows every block that leaves the function.
fn post_dominators(cfg: &Cfg) -> Dominators {
    let end = cfg.blocks.len();
    let (mut before, mut after): (Adjacency, Adjacency) =
        (cfg.predecessors.clone(), cfg.successors.clone());
    before.push((0..end).filter(|block| cfg.successors[*block].is_empty()).collect());
    before[end].iter().for_each(|exit| after[*exit].push(end));
    after.push(Default::default());
    Dominators::new(&before, &after, end)
}

fn first_unlinked(links: &mut [usize], mut block: usize) -> usize {
    while links[block] != block {
        links[block] = links[links[block]];
        block = links[block];
    }
    block
}
