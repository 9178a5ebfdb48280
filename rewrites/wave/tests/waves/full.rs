//! Waves in which every lane is known, or promised, to be active.

use fastrand::Rng;
use wavefold_dialects::{gpu::Combiner, prelude::*};
use wavefold_wave::{Strategy, Wave};

use crate::{
    kernel::{Kernel, Lane, targets},
    reference::{INTEGERS, SINGLE, WORD},
};

#[test]
fn a_promise_saves_whole_wave_mode() {
    let rng = &mut Rng::with_seed(1);
    let cases = [(WORD, Combiner::Add), (INTEGERS[6], Combiner::SMin), (SINGLE, Combiner::FMax)];
    for (target, (data, combiner)) in
        targets().into_iter().flat_map(|target| cases.map(|case| (target, case)))
    {
        let wave = Wave::new(target).with_all_lanes_active();
        let kernel = Kernel::new(target, data, |b, operands| {
            let value = operands.value;
            vec![
                wave.reduce(b, combiner, value),
                wave.reduce_clusters(b, combiner, value, 8),
                wave.inclusive_scan(b, combiner, value),
                wave.exclusive_scan(b, combiner, value),
                wave.lane_count(b),
                wave.lane_rank(b),
            ]
        });
        assert!(!kernel.text().contains("wwm") && !kernel.text().contains("ballot"));
        let lane = |_| Some(Lane { value: data.random(rng, combiner), number: 0 });
        let lanes: Vec<_> = (0..128).map(lane).collect();
        kernel.check("promised", &lanes, |result, wave, lane| {
            let spans = [0..wave.len(), lane & !7..(lane | 7) + 1, 0..lane + 1, 0..lane];
            Some(match spans.get(result) {
                Some(span) => {
                    data.fold(combiner, wave[span.clone()].iter().flatten().map(|lane| &lane.value))
                }
                None => vec![[wave.len(), lane][result - spans.len()] as u64],
            })
        });
    }
}

#[test]
fn an_empty_float_sum_is_either_zero_by_choice() {
    let lanes = vec![Some(Lane { value: vec![1f32.to_bits().into()], number: 0 }); 40];
    for target in targets() {
        let kernel = Kernel::new(target, SINGLE, |b, operands| {
            let waves = [Wave::new(target), Wave::new(target).with_positive_zero()];
            waves.map(|wave| wave.exclusive_scan(b, Combiner::FAdd, operands.value)).into()
        });
        kernel.check("zeros", &lanes, |result, _, lane| {
            let sum = if (result, lane) == (0, 0) { -0.0 } else { lane as f32 };
            Some(vec![sum.to_bits().into()])
        });
    }
}

#[test]
fn only_whole_blocks_of_whole_groups_are_full() {
    let needs_whole_wave = |condition: &str, size: &str, uniform_groups: bool| {
        let text = format!(
            "define amdgpu_kernel void @k(i32 %uniform) \"amdgpu-flat-work-group-size\"=\"{size}\" {{
              %id = call i32 @llvm.amdgcn.workitem.id.x()
              %enters = icmp ult i32 {condition}, 9
              br i1 %enters, label %body, label %end
            body:
              br label %end
            end:
              ret void
            }}"
        );
        let mut kernel = Kernel::parse(&text, wavefold_target::Target::new("gfx90a").unwrap());
        kernel.facts.uniform_groups = uniform_groups;
        let blocks = kernel.function().blocks(&kernel.ctx);
        let id = blocks[0]
            .ops(&kernel.ctx)
            .into_iter()
            .find(|op| op.opcode(&kernel.ctx) == Opcode::Call);
        let id = id.unwrap().result(&kernel.ctx);
        kernel.build_in(blocks[1], |b| _ = b.reduce(Combiner::Add, id));
        kernel.lower(Strategy::Auto).text().contains("wwm")
    };
    assert!(!needs_whole_wave("%uniform", "128,128", true));
    assert!(needs_whole_wave("%id", "128,128", true));
    assert!(needs_whole_wave("%uniform", "96,96", true));
    assert!(needs_whole_wave("%uniform", "64,128", true));
    assert!(needs_whole_wave("%uniform", "128,128", false));
}
