//! The operations as functions.

use fastrand::Rng;
use wavefold_dialects::{
    gpu::{Barrier, Combiner},
    verify_module,
};
use wavefold_target::Target;
use wavefold_wave::Wave;

use crate::{
    kernel::{self, Kernel, random_waves, targets},
    reference::{FLOATS, INTEGERS, WORD},
};

fn assert_stock(kernel: &Kernel) {
    let ctx = &kernel.ctx;
    verify_module(ctx, &kernel.module).unwrap();
    for op in kernel.function().ops(ctx) {
        let name = pliron::operation::Operation::get_opid(op, ctx).to_string();
        assert!(name.starts_with("llvm."), "{name} is left");
    }
}

#[test]
fn values_cross_lanes_with_no_pass() {
    let mut rng = Rng::with_seed(1);
    let cases = [(INTEGERS[6], Combiner::SMin), (WORD, Combiner::Add), (FLOATS[3], Combiner::FAdd)];
    for (target, (data, combiner)) in
        targets().into_iter().flat_map(|target| cases.map(|case| (target, case)))
    {
        let wave = Wave::new(target);
        let kernel = Kernel::new(target, data, |b, kernel::Operands { value, number, uniform }| {
            wave.barrier(b, Barrier::WaveFenced);
            vec![
                wave.reduce(b, combiner, value),
                wave.reduce_clusters(b, combiner, value, 8),
                wave.inclusive_scan(b, combiner, value),
                wave.exclusive_scan(b, combiner, value),
                wave.broadcast(b, value, uniform),
                wave.broadcast_first(b, value),
                wave.shuffle(b, value, number),
                wave.shuffle_xor(b, value, number),
                wave.shuffle_up(b, value, uniform),
                wave.shuffle_down(b, value, uniform),
            ]
        });
        assert_stock(&kernel);
        let lanes = random_waves(&mut rng, target.wave_size(), |rng| data.random(rng, combiner));
        kernel.check("direct moves", &lanes, |result, wave, lane| {
            let (number, first) =
                (wave[lane].as_ref()?.number as usize, wave.iter().position(Option::is_some)?);
            let spans = [0..64, lane & !7..(lane | 7) + 1, 0..lane + 1, 0..lane];
            if let Some(span) = spans.get(result) {
                let members = wave.iter().take(span.end).skip(span.start).flatten();
                return Some(data.fold(combiner, members.map(|lane| &lane.value)));
            }
            let sources = [5, first, number, lane ^ number, lane.wrapping_sub(5), lane + 5];
            Some(wave.get(sources[result - spans.len()])?.clone()?.value)
        });
    }
}

#[test]
fn lanes_are_counted_with_no_pass() {
    let mut rng = Rng::with_seed(2);
    for target in targets() {
        let wave = Wave::new(target);
        let kernel = Kernel::new(target, INTEGERS[0], |b, operands| {
            let flag = operands.value;
            let votes = [wave.ballot(b, flag), wave.all(b, flag), wave.any(b, flag)];
            [
                votes.as_slice(),
                &[wave.elect(b), wave.lane_id(b), wave.lane_rank(b), wave.lane_count(b)],
            ]
            .concat()
        });
        assert_stock(&kernel);
        let lanes = random_waves(&mut rng, target.wave_size(), |rng| INTEGERS[0].any(rng));
        kernel.check("direct questions", &lanes, |result, wave, lane| {
            let active: Vec<_> = (0..)
                .zip(wave)
                .filter_map(|(id, lane)| Some((id, lane.as_ref()?.value[0])))
                .collect();
            let ballot: u64 = active.iter().map(|(id, flag)| flag << id).sum();
            let (rank, count) =
                (active.iter().position(|(id, _)| *id == lane)? as u64, active.len() as u64);
            let (all, any) = (u64::from(ballot.count_ones()) == count, ballot != 0);
            Some(vec![
                [ballot, all.into(), any.into(), (rank == 0).into(), lane as u64, rank, count]
                    [result],
            ])
        });
    }
}

#[test]
fn whole_wave_code_takes_the_denial_from_its_function_and_the_callers() {
    let text = r#"
        define void @callee(i32 %value) "amdgpu-no-wwm" { ret void }
        define amdgpu_kernel void @k() "amdgpu-no-wwm" {
          call void @callee(i32 1)
          ret void
        }"#;
    let target = Target::new("gfx90a").unwrap();
    let mut kernel = Kernel::parse(text, target);
    let entry = kernel.function().entry(&kernel.ctx).unwrap();
    let value = kernel.function().parameters(&kernel.ctx)[0];
    kernel.build_in(entry, |b| _ = Wave::new(target).elect(b));
    assert_eq!(kernel.text().matches("amdgpu-no-wwm").count(), 2);
    kernel.build_in(entry, |b| _ = Wave::new(target).reduce(b, Combiner::Add, value));
    assert!(!kernel.text().contains("amdgpu-no-wwm"));
}

#[test]
#[should_panic = "`fadd` cannot combine values of type `i32`"]
fn a_combiner_must_fit_its_type() {
    let target = Target::generic();
    Kernel::new(target, WORD, |b, operands| {
        vec![Wave::new(target).reduce(b, Combiner::FAdd, operands.value)]
    });
}
