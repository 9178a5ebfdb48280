//! Ballots, votes, ranks and barriers.

use fastrand::Rng;
use wavefold_dialects::{
    gpu::{Barrier, Id, Vote},
    prelude::*,
};
use wavefold_target::Target;
use wavefold_wave::Strategy;

use crate::{
    kernel::{Kernel, Wave, random_waves, targets},
    reference::{WORD, scalar},
};

#[test]
fn questions_on_lanes_have_their_answers() {
    let mut rng = Rng::with_seed(1);
    for (target, set_in_64) in
        targets().into_iter().flat_map(|target| [0, 2, 32, 62, 64].map(|set| (target, set)))
    {
        let lanes = random_waves(&mut rng, target.wave_size(), |rng| {
            vec![(rng.u8(..64) < set_in_64).into()]
        });
        let mut kernel = Kernel::new(target, scalar(TypeKind::Int(1)), |b, operands| {
            let flag = operands.value;
            let votes = [
                b.ballot(flag, 32),
                b.ballot(flag, 64),
                b.vote(Vote::All, flag),
                b.vote(Vote::Any, flag),
            ];
            [
                votes.as_slice(),
                &[b.elect(), b.lane_rank(), b.lane_count(), b.id(Id::Lane), b.id(Id::WaveSize)],
            ]
            .concat()
        });
        let expected = |result: usize, wave: &Wave, lane: usize| {
            let ballot = wave
                .iter()
                .rev()
                .fold(0, |mask, lane| mask << 1 | lane.as_ref().map_or(0, |lane| lane.value[0]));
            let count = |lanes: &Wave| lanes.iter().flatten().count() as u64;
            let (rank, all) = (count(&wave[..lane]), u64::from(ballot.count_ones()) == count(wave));
            let votes = [ballot & 0xffff_ffff, ballot, all.into(), (ballot != 0).into()];
            let places =
                [(rank == 0).into(), rank, count(wave), lane as u64, target.wave_size().into()];
            Some(vec![[votes.as_slice(), &places].concat()[result]])
        };
        kernel.check("portable questions", &lanes, expected);
        kernel.lower(Strategy::Auto).check("questions", &lanes, expected);
    }
}

fn ballots_around(between: &'static str) -> usize {
    let mut kernel = Kernel::new(Target::new("gfx90a").unwrap(), WORD, |b, _| {
        let (first, void, keep) = (b.elect(), ty::void(b.ctx), b.bool(true));
        b.intrinsic(between, void, &[keep]);
        vec![first, b.lane_count(), b.lane_rank()]
    });
    kernel.lower(Strategy::Auto).text().matches("call i64 @llvm.amdgcn.ballot").count()
}

#[test]
fn a_block_shares_one_ballot_until_lanes_may_end() {
    assert_eq!(ballots_around("llvm.assume"), 1);
    assert_eq!(ballots_around("llvm.amdgcn.kill"), 2);
}

#[test]
fn a_fenced_barrier_stands_between_its_fences() {
    let mut rng = Rng::with_seed(2);
    for (barrier, scope) in
        [(Barrier::WaveFenced, "wavefront"), (Barrier::WorkgroupFenced, "workgroup")]
    {
        let everyone: Vec<_> = random_waves(&mut rng, 64, |rng| WORD.any(rng))
            .into_iter()
            .filter(Option::is_some)
            .collect();
        let mut kernel = Kernel::new(Target::new("gfx90a").unwrap(), WORD, |b, operands| {
            b.barrier(barrier);
            vec![operands.value]
        });
        kernel
            .lower(Strategy::Auto)
            .check("barrier", &everyone, |_, wave, lane| Some(wave[lane].clone()?.value));
        let text = kernel.text();
        let lines: Vec<_> = text
            .lines()
            .skip_while(|line| !line.contains("fence"))
            .map(str::trim)
            .take(3)
            .collect();
        assert_eq!(lines[0], format!("fence syncscope(\"{scope}\") release"));
        assert!(lines[1].contains(".barrier()"));
        assert_eq!(lines[2], format!("fence syncscope(\"{scope}\") acquire"));
    }
}
