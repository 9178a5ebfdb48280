//! A wave's barrier waits only for the active lanes. OpenCL's is undefined unless all reach it.

use pliron::irbuild::{listener::DummyListener, rewriter::IRRewriter};
use rustc_hash::FxHashSet;
use wavefold_analysis::Uniformity;
use wavefold_dialects::{Cfg, Dominators, prelude::*};
use wavefold_pass::Facts;
use wavefold_rewrite::{Builder, Remarks};

use crate::{notes, select::is_wave_barrier};

/// Turns each barrier of a wave that some lanes may miss into a fence.
pub(super) fn relax_partial(
    ctx: &mut Context,
    function: Function,
    cfg: &Cfg,
    facts: &Facts,
    remarks: &mut Remarks,
) {
    let mut barriers = function.ops(ctx);
    barriers.retain(|op| is_wave_barrier(ctx, *op));
    if barriers.is_empty() {
        return;
    }
    let partial = facts.is_launched().then(|| partial_blocks(ctx, function, cfg, facts));
    let mut rewriter = IRRewriter::<DummyListener>::default();
    for op in barriers {
        let block = cfg.number(op.block(ctx));
        if partial.as_ref().zip(block).is_none_or(|(partial, block)| partial.contains(&block)) {
            let text = "some lanes may miss this barrier, so it only orders memory";
            notes::add(ctx, op, text, remarks);
            let b = &mut Builder::before(ctx, &mut rewriter, op);
            b.fence(Ordering::AcqRel, "subgroup");
            b.erase(op);
        }
    }
}

/// The blocks between a divergent branch and its join, if all lanes enter the function together.
fn partial_blocks(ctx: &Context, function: Function, cfg: &Cfg, facts: &Facts) -> FxHashSet<usize> {
    let uniformity = Uniformity::new(ctx, function, cfg, facts);
    let exit = cfg.blocks.len();
    let (mut forth, mut back) = (cfg.successors.clone(), cfg.predecessors.clone());
    back.push((0..exit).filter(|block| forth[*block].is_empty()).collect());
    back[exit].iter().for_each(|block| forth[*block].push(exit));
    forth.push(Default::default());
    let joins = Dominators::new(&back, &forth, exit);

    let mut partial = FxHashSet::default();
    for &branch in cfg.dominators.reverse_postorder() {
        if !partial.contains(&branch) && !uniformity.is_uniform_branch(branch) {
            let (mut waiting, mut region) = (cfg.successors[branch].to_vec(), FxHashSet::default());
            while let Some(block) = waiting.pop() {
                if Some(block) != joins.parent(branch) && region.insert(block) {
                    waiting.extend(&cfg.successors[block]);
                }
            }
            partial.extend(region);
        }
    }
    partial
}
