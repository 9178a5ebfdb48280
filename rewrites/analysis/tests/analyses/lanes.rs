//! Which blocks a wave runs whole, beside the simulator.

use fastrand::Rng;
use wavefold_analysis::ActiveLanes;
use wavefold_dialects::Function;
use wavefold_pass::{Facts, Settings};
use wavefold_sim::{Error, FaultKind, Launch};

use crate::{
    Analysed,
    graphs::{kernel, random_graph},
};

/// Whether one of these blocks ever runs with fewer than all eight lanes.
fn is_refuted(text: &str, blocks: impl Iterator<Item = usize>) -> bool {
    let checked = blocks.fold(text.to_owned(), |text, block| {
        let check = format!(
            "%mask{block} = call i64 @llvm.amdgcn.ballot.i64(i1 true)
            %all{block} = icmp eq i64 %mask{block}, 255
            %one{block} = zext i1 %all{block} to i32
            %check{block} = udiv i32 1, %one{block}\n%m{block} ="
        );
        text.replace(&format!("%m{block} ="), &check)
    });
    let Analysed { ctx, module, .. } = &Analysed::new(&checked);
    match Launch::new("k")
        .group_size([8, 1, 1])
        .arg(0x9e37_79b9u32)
        .step_limit(2000)
        .run(ctx, module)
    {
        Ok(_) => false,
        Err(Error::Fault(fault)) => matches!(fault.kind, FaultKind::UndefinedBehavior(_)),
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn no_block_that_is_called_whole_ever_lacks_a_lane() {
    let (mut whole_blocks, mut optimist_caught) = (0, 0);
    for mut rng in (0..300).map(Rng::with_seed) {
        let graph = random_graph(&mut rng);
        let text = kernel(&mut rng, &graph);
        let Analysed { ctx, module, cfg, uniformity } = &Analysed::new(&text);
        let function: Function = module.definitions(ctx)[0];
        let facts = Facts::of(ctx, function, module, &Settings::default()).unwrap();
        let lanes = ActiveLanes::new(ctx, function, cfg, &facts, uniformity);
        let whole = (1..graph.len()).filter(|block| lanes.is_whole(cfg.blocks[*block]));
        whole_blocks += whole.clone().count();
        assert!(!is_refuted(&text, whole), "{text}");
        if optimist_caught < 5 {
            optimist_caught += usize::from(is_refuted(&text, 1..graph.len()));
        }
    }
    assert!(whole_blocks > 300 && optimist_caught == 5, "{whole_blocks} {optimist_caught}");
}
