//! Random control flow, reducible or not.

use fastrand::Rng;
use wavefold_analysis::{CycleId, Cycles};
use wavefold_dialects::prelude::*;
use wavefold_sim::{Error, FaultKind, Launch};

use crate::{
    Analysed,
    graphs::{Graph, kernel, random_graph, reached},
};

/// `WAVEFOLD_GRAPHS` asks for more.
fn graphs() -> impl Iterator<Item = (Graph, String)> {
    let count = std::env::var("WAVEFOLD_GRAPHS").map_or(1000, |count| count.parse().unwrap());
    (0..count).map(Rng::with_seed).map(|mut rng| {
        let graph = random_graph(&mut rng);
        let text = kernel(&mut rng, &graph);
        (graph, text)
    })
}

/// The children of `parent` are the strongly connected parts of `blocks`.
fn check_level(graph: &Graph, cycles: &Cycles, parent: Option<CycleId>, blocks: &[usize]) {
    let after = |block| reached(graph, block, |other| blocks.contains(&other));
    for &block in blocks {
        let mut part = after(block);
        part.retain(|other| after(*other).contains(&block));
        let child = cycles
            .iter()
            .find(|cycle| cycles.parent(*cycle) == parent && cycles.contains(*cycle, block));
        let Some(child) = child else {
            assert_eq!((part, cycles.innermost(block)), (Vec::new(), parent), "{graph:?}");
            continue;
        };
        let mut members: Vec<_> = cycles.blocks(child).collect();
        assert_eq!(members[0], cycles.header(child));
        members.sort_unstable();
        part.sort_unstable();
        assert_eq!(members, part, "{graph:?}");
        if block == cycles.header(child) {
            let is_entry = |to: &&usize| {
                (0..graph.len()).any(|from| !part.contains(&from) && graph[from].contains(to))
            };
            let entries: Vec<_> = part.iter().filter(is_entry).collect();
            assert!(entries.contains(&&block));
            assert_eq!(cycles.is_reducible(child), entries.len() == 1, "{graph:?}");
            members.retain(|member| *member != block);
            check_level(graph, cycles, Some(child), &members);
        }
    }
}

#[test]
fn cycles_meet_their_definition() {
    for (graph, text) in graphs() {
        let blocks: Vec<_> = (0..graph.len()).collect();
        check_level(&graph, Analysed::new(&text).uniformity.cycles(), None, &blocks);
    }
}

#[test]
fn no_use_that_is_called_uniform_ever_differs_between_lanes() {
    let mut optimist_caught = 0;
    for (_, text) in graphs() {
        let Analysed { ctx, module, uniformity, .. } = &Analysed::new(&text);
        let is_caught = |claim: &dyn Fn(OpPtr, usize) -> bool| {
            let launch =
                Launch::new("k").group_size([8, 1, 1]).arg(0x9e37_79b9u32).step_limit(2000);
            match launch.expect_uniform(claim).run(ctx, module) {
                Ok(_) => false,
                Err(Error::Fault(fault)) => matches!(fault.kind, FaultKind::NotUniform(_)),
                Err(error) => panic!("{error}"),
            }
        };
        assert!(
            !is_caught(&|op, index| uniformity.is_uniform_at(ctx, op.operand(ctx, index), op)),
            "{text}"
        );
        // Asking only the definition ignores temporal divergence, and must be found out.
        if optimist_caught < 5 {
            optimist_caught +=
                usize::from(is_caught(&|op, index| uniformity.is_uniform(op.operand(ctx, index))));
        }
    }
    assert_eq!(optimist_caught, 5);
}
