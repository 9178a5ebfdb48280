//! Regions that must stay one block.

use pliron::{
    basic_block::BasicBlock, irbuild::inserter::OpInsertionPoint::AtBlockEnd,
    linked_list::ContainsLinkedList, operation::Operation,
};
use wavefold_dialects::{
    gpu::{Combiner, Shuffle},
    prelude::*,
};
use wavefold_rewrite::{Builder, apply_greedily};
use wavefold_target::Target;
use wavefold_wave::{Strategy, Wave, wave_patterns};

use crate::{kernel::Kernel, reference::WORD};

/// Builds in the region of some op, and asks for loops. Returns the opcodes there, and the remarks.
fn lowered_in_region(
    chip: &str,
    build: impl FnOnce(&mut Builder, Value) -> Value,
) -> (Vec<Opcode>, String) {
    let mut inner = None;
    let mut kernel = Kernel::new(Target::new(chip).unwrap(), WORD, |b, operands| {
        let holder = Operation::new(b.ctx, Opcode::Aggregate.op_info(), vec![], vec![], vec![], 1);
        let region = b.append(holder).deref(b.ctx).get_region(0);
        let block = BasicBlock::new(b.ctx, None, Vec::new());
        block.insert_at_back(region, b.ctx);
        b.move_to(AtBlockEnd(block));
        let result = build(b, operands.value);
        let end = Opcode::Return.create(b.ctx, Vec::new(), vec![result]);
        b.append(end);
        inner = Some(region);
        Vec::new()
    });
    let (function, ctx) = (kernel.function(), &mut kernel.ctx);
    apply_greedily(
        ctx,
        function.0,
        &wave_patterns(&kernel.facts, Strategy::Iterative),
        &mut kernel.remarks,
    );
    let blocks: Vec<_> = inner.unwrap().deref(ctx).iter(ctx).collect();
    assert_eq!(blocks.len(), 1);
    let opcodes = blocks[0].ops(ctx).into_iter().map(|op| op.opcode(ctx)).collect();
    (opcodes, kernel.remarks.iter().map(|remark| &*remark.message).collect())
}

#[test]
fn a_tree_takes_the_place_of_a_loop() {
    let (opcodes, remarks) = lowered_in_region("gfx90a", |b, value| b.reduce(Combiner::Add, value));
    assert!(
        opcodes.contains(&Opcode::Dpp) && remarks.contains("since the region must stay one block")
    );
    let wave = Wave::new(Target::new("gfx90a").unwrap()).with_strategy(Strategy::Iterative);
    let (opcodes, _) = lowered_in_region("gfx90a", |b, value| wave.reduce(b, Combiner::Add, value));
    assert!(!opcodes.contains(&Opcode::Reduce));
}

#[test]
fn what_needs_a_loop_stays() {
    let (opcodes, remarks) = lowered_in_region("generic", |b, value| {
        let sum = Wave::new(Target::generic()).reduce(b, Combiner::Add, value);
        b.shuffle(Shuffle::Index, sum, value)
    });
    assert!(opcodes.contains(&Opcode::Reduce) && opcodes.contains(&Opcode::Shuffle));
    assert_eq!(remarks.matches("it needs a loop here").count(), 2);
}
