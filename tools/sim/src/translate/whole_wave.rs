//! Whole-wave mode, as LLVM's back end gives it: whatever feeds a `strict.wwm` runs with all
//! lanes enabled, back to a `set.inactive`, a phi or an instruction with an effect.

use rustc_hash::FxHashMap;

use crate::program::{Action, Block, Computation, Reg, WaveOp};

pub(crate) fn enable_all_lanes(blocks: &mut [Block]) {
    let mut wanted: Vec<Reg> = (blocks.iter().flat_map(|block| &block.instructions))
        .filter_map(|instruction| match instruction.action {
            Action::Compute {
                computation: Computation::Wave(WaveOp::LeaveWholeWave, [value, ..]),
                ..
            } => Some(value),
            _ => None,
        })
        .collect();
    if wanted.is_empty() {
        return;
    }
    let mut definitions = FxHashMap::default();
    for (block_index, block) in blocks.iter().enumerate() {
        for (index, instruction) in block.instructions.iter().enumerate() {
            let results = match &instruction.action {
                Action::Compute {
                    computation: Computation::Wave(WaveOp::SetInactive, _), ..
                } => &[],
                Action::Compute { result, .. } => std::slice::from_ref(result),
                Action::Wide { results, .. } => results.as_slice(),
                _ => &[],
            };
            definitions.extend(results.iter().map(|&result| (result, (block_index, index))));
        }
    }
    while let Some(reg) = wanted.pop() {
        let Some((block, index)) = definitions.remove(&reg) else { continue };
        let instruction = &mut blocks[block].instructions[index];
        instruction.all_lanes = true;
        match &instruction.action {
            Action::Compute { computation, .. } => wanted.extend(computation.operands()),
            Action::Wide { operands, .. } => wanted.extend(operands.iter().flatten()),
            _ => {}
        }
    }
}
