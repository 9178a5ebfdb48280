//! Whether all waves of a workgroup can meet at a barrier where the kernel ends.

use rustc_hash::FxHashSet;
use wavefold_analysis::Uniformity;
use wavefold_dialects::{Cfg, Dominators, prelude::*};
use wavefold_rewrite::{Match, require};

use super::invariants::Invariants;

/// How often what a loop carries may show that one more branch differs by wave.
const MOST_ROUNDS: usize = 8;

const MAY_SKIP: &str = "some work-items may skip a barrier of the kernel";

/// Fails unless every wave ends, and passes the same `barriers` on its way. One that skipped a
/// barrier would meet the others at ours too early.
pub(super) fn check(
    cfg: &Cfg,
    barriers: &FxHashSet<usize>,
    uniformity: &Uniformity,
    invariants: &Invariants,
) -> Match<()> {
    let (ctx, order, end) = (invariants.ctx, cfg.dominators.reverse_postorder(), cfg.blocks.len());
    let (mut successors, mut predecessors) = (cfg.successors.clone(), cfg.predecessors.clone());
    successors.push(Default::default());
    predecessors.push(order.iter().copied().filter(|&it| successors[it].is_empty()).collect());
    predecessors[end].iter().for_each(|&last| successors[last].push(end));
    let after = Dominators::new(&predecessors, &successors, end);
    let returns = |&block: &usize| cfg.blocks[block].terminator(ctx).opcode(ctx) == Opcode::Return;
    let ends =
        order.iter().all(|&it| after.is_reachable(it)) && predecessors[end].iter().any(returns);
    require!(ends, "the kernel has a path that never returns");

    if barriers.is_empty() {
        return Ok(());
    }

    // The blocks whose phis may tell waves apart. A branch on one of those adds more.
    let mut uneven = FxHashSet::<BlockPtr>::default();
    for _ in 0..MOST_ROUNDS {
        let known = uneven.len();
        // For each block that a divergent branch decides on, where the sides of that branch meet.
        let mut joins = vec![None; end];
        for &block in order.iter().filter(|&&it| successors[it].len() > 1) {
            let condition = cfg.blocks[block].terminator(ctx).operands(ctx).first().copied();
            let is_common = || {
                uniformity.is_uniform_branch(block)
                    && condition.is_some_and(|it| invariants.ignores_wave(it, &uneven))
            };
            // What an inner branch decides is part of what the outer one does.
            if joins[block].is_some() || is_common() {
                continue;
            }
            let (join, mut work) = (after.parent(block).unwrap_or(end), successors[block].to_vec());
            while let Some(next) = work.pop() {
                uneven.extend(cfg.blocks.get(next));
                if next == end || next == join {
                    continue;
                }
                require!(!barriers.contains(&next), MAY_SKIP);
                match joins[next] {
                    Some(seen_up_to) => work.push(seen_up_to),
                    None => {
                        joins[next] = Some(join);
                        work.extend(&successors[next]);
                    }
                }
            }
        }
        if uneven.len() == known {
            return Ok(());
        }
    }
    Err(MAY_SKIP.into())
}
