//! Reductions and scans.

use fastrand::Rng;
use wavefold_dialects::{gpu::Combiner, prelude::*};
use wavefold_rewrite::{Builder, apply_greedily};
use wavefold_target::Target;
use wavefold_wave::{Strategy, to_intrinsics, wave_patterns};

use crate::{
    kernel::{Kernel, Lane, Wave, random_waves, targets},
    reference::{Data, FLOATS, INTEGERS, SINGLE, WORD, scalar},
};

/// Each form of fold, with clusters of this size.
fn build(b: &mut Builder, combiner: Combiner, value: Value, cluster: u32) -> Vec<Value> {
    let (exclusive, total) = b.exclusive_scan(combiner, value);
    let (inclusive, _) = b.inclusive_scan(combiner, value);
    vec![
        exclusive,
        inclusive,
        b.reduce_clusters(combiner, value, cluster),
        total,
        b.reduce(combiner, value),
    ]
}

fn expected(
    data: Data,
    combiner: Combiner,
    cluster: u32,
) -> impl Fn(usize, &Wave, usize) -> Option<Vec<u64>> {
    move |result, wave, lane| {
        let size = cluster as usize;
        let start = lane - lane % size;
        let lanes = [0..lane, 0..lane + 1, start..start + size]
            .get(result)
            .cloned()
            .unwrap_or(0..wave.len());
        Some(data.fold(
            combiner,
            wave.iter().take(lanes.end).skip(lanes.start).flatten().map(|lane| &lane.value),
        ))
    }
}

fn combiners(data: Data) -> impl Iterator<Item = Combiner> {
    let is_float = matches!(data.scalar, TypeKind::Float(_));
    Combiner::ALL.iter().copied().filter(move |combiner| combiner.is_float() == is_float)
}

/// The generic target gets the loop, which is the same on every chip, and the others the tree.
fn check_every_chip(types: &[Data]) {
    let mut rng = Rng::with_seed(1);
    for (data, target) in
        types.iter().flat_map(|data| targets().into_iter().map(|target| (*data, target)))
    {
        for combiner in combiners(data) {
            let cluster = 1 << rng.u32(..=6);
            let lanes =
                random_waves(&mut rng, target.wave_size(), |rng| data.random(rng, combiner));
            let mut kernel = Kernel::new(target, data, |b, operands| {
                build(b, combiner, operands.value, cluster)
            });
            let label = format!("{combiner:?} of {data:?} in clusters of {cluster}");
            let strategy = if target.is_generic() {
                kernel.check(
                    &format!("portable {label}"),
                    &lanes,
                    expected(data, combiner, cluster),
                );
                Strategy::Iterative
            } else {
                Strategy::Dpp
            };
            kernel.lower(strategy).check(&label, &lanes, expected(data, combiner, cluster));
        }
    }
}

#[test]
fn integers_fold_on_every_chip() {
    check_every_chip(INTEGERS);
}

#[test]
fn floats_fold_on_every_chip() {
    check_every_chip(FLOATS);
}

#[test]
fn every_cluster_size_folds_with_every_strategy() {
    let mut rng = Rng::with_seed(2);
    for target in targets() {
        let lanes = random_waves(&mut rng, target.wave_size(), |rng| WORD.any(rng));
        for strategy in [Strategy::Auto, Strategy::Iterative] {
            let mut kernel = Kernel::new(target, WORD, |b, operands| {
                (0..8)
                    .map(|power| b.reduce_clusters(Combiner::Add, operands.value, 1 << power))
                    .collect()
            });
            let sums = |power, wave: &Wave, lane| {
                expected(WORD, Combiner::Add, 1u32 << power)(2, wave, lane)
            };
            kernel.lower(strategy).check("clusters", &lanes, sums);
        }
    }
}

fn both_wave_sizes() -> [Target; 2] {
    ["gfx90a", "gfx1100"].map(|chip| Target::new(chip).unwrap())
}

#[test]
fn a_uniform_value_folds_by_counting_lanes() {
    let mut rng = Rng::with_seed(3);
    for (target, data) in both_wave_sizes()
        .into_iter()
        .flat_map(|target| INTEGERS.iter().chain(FLOATS).map(move |data| (target, *data)))
    {
        for combiner in combiners(data) {
            let shared = data.random(&mut rng, combiner);
            let lanes = random_waves(&mut rng, target.wave_size(), |_| shared.clone());
            let mut kernel = Kernel::new(target, data, |b, operands| {
                let uniform = b.read_first_lane(operands.value);
                build(b, combiner, uniform, 64)
            });
            kernel.lower(Strategy::Auto).check(
                &format!("{combiner:?} of {data:?}"),
                &lanes,
                expected(data, combiner, 64),
            );
        }
    }
}

#[test]
fn a_sum_of_flags_counts_them() {
    let (mut rng, flag) = (Rng::with_seed(4), scalar(TypeKind::Int(1)));
    for target in both_wave_sizes() {
        let lanes = random_waves(&mut rng, target.wave_size(), |rng| flag.any(rng));
        let mut kernel = Kernel::new(target, flag, |b, operands| {
            let word = b.int_type(32);
            let value = b.resize(operands.value, word);
            build(b, Combiner::Add, value, 64)
        });
        kernel.lower(Strategy::Auto).check("flags", &lanes, expected(WORD, Combiner::Add, 64));
        assert!(!kernel.text().contains("dpp"));
    }
}

#[test]
fn a_sum_of_negative_zeros_keeps_its_sign() {
    let data = SINGLE;
    for target in targets() {
        let lanes: Vec<_> = (0..40)
            .map(|lane| (lane % 3 == 1).then(|| Lane { value: vec![1 << 31], number: 0 }))
            .collect();
        let mut kernel =
            Kernel::new(target, data, |b, operands| build(b, Combiner::FAdd, operands.value, 8));
        kernel.lower(Strategy::Auto).check("-0", &lanes, |_, _, _| Some(vec![1 << 31]));
    }
}

#[test]
fn the_pattern_set_lowers_under_the_greedy_driver() {
    let (mut rng, data) = (Rng::with_seed(5), FLOATS[0]);
    for target in targets() {
        let lanes =
            random_waves(&mut rng, target.wave_size(), |rng| data.random(rng, Combiner::FMax));
        let mut kernel =
            Kernel::new(target, data, |b, operands| build(b, Combiner::FMax, operands.value, 4));
        let (root, facts) = (kernel.function().0, kernel.facts.clone());
        let patterns = wave_patterns(&facts, Strategy::Auto).and(to_intrinsics(&facts));
        assert_eq!(
            apply_greedily(&mut kernel.ctx, root, &patterns, &mut kernel.remarks).stopped_at,
            None
        );
        assert!(kernel.text().contains("@llvm.maxnum.f32"));
        kernel.check("greedy", &lanes, expected(data, Combiner::FMax, 4));
    }
}
