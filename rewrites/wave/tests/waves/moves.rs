//! Shuffles and broadcasts.

use fastrand::Rng;
use wavefold_dialects::{gpu::Shuffle, prelude::*};
use wavefold_target::Target;
use wavefold_wave::Strategy;

use crate::{
    kernel::{Kernel, Wave, random_waves, targets},
    reference::{Data, FLOATS, INTEGERS, POINTERS, WORD},
};

#[derive(Clone, Copy)]
enum Move {
    /// By a number that differs by lane.
    Varying(Shuffle),
    Uniform(Shuffle),
    Fixed(Shuffle, u32),
    ReadLane,
    ReadFirstLane,
}

impl Move {
    fn source(self, wave: &Wave, lane: usize) -> Option<usize> {
        let (mode, number) = match self {
            Self::Varying(mode) => (mode, wave[lane].as_ref()?.number),
            Self::Uniform(mode) => (mode, 5),
            Self::Fixed(mode, number) => (mode, number),
            Self::ReadLane => (Shuffle::Index, 5),
            Self::ReadFirstLane => return wave.iter().position(Option::is_some),
        };
        match (mode, number as usize) {
            (Shuffle::Index, number) => Some(number),
            (Shuffle::Xor, number) => Some(lane ^ number),
            (Shuffle::Up, number) => lane.checked_sub(number),
            (Shuffle::Down, number) => Some(lane + number),
        }
    }
}

fn check(rng: &mut Rng, target: Target, data: Data, moves: &[Move]) {
    let lanes = random_waves(rng, target.wave_size(), |rng| data.any(rng));
    let mut kernel = Kernel::new(target, data, |b, operands| {
        let build = |kind: &Move| match *kind {
            Move::Varying(mode) => b.shuffle(mode, operands.value, operands.number),
            Move::Uniform(mode) => b.shuffle(mode, operands.value, operands.uniform),
            Move::Fixed(mode, number) => {
                let number = b.i32(number as i32);
                b.shuffle(mode, operands.value, number)
            }
            Move::ReadLane => b.read_lane(operands.value, operands.uniform),
            Move::ReadFirstLane => b.read_first_lane(operands.value),
        };
        moves.iter().map(build).collect()
    });
    let expected = |index: usize, wave: &Wave, lane| {
        Some(wave.get(moves[index].source(wave, lane)?)?.clone()?.value)
    };
    kernel.check(&format!("portable moves of {data:?}"), &lanes, expected);
    kernel.lower(Strategy::Auto).check(&format!("moves of {data:?}"), &lanes, expected);
}

#[test]
fn every_type_moves_by_every_route() {
    use {Move::*, Shuffle::*};
    #[rustfmt::skip]
    let moves = [
        Varying(Index), Uniform(Index), Fixed(Xor, 1), Fixed(Xor, 5), Fixed(Xor, 16), Fixed(Xor, 32), Fixed(Up, 1),
        ReadLane, ReadFirstLane,
    ];
    let mut rng = Rng::with_seed(1);
    for target in targets() {
        for data in [INTEGERS, FLOATS, POINTERS].concat() {
            check(&mut rng, target, data, &moves);
        }
    }
}

#[test]
fn every_mode_shuffles_by_every_kind_of_number() {
    let mut rng = Rng::with_seed(2);
    for target in targets() {
        let mut moves: Vec<_> =
            (0..target.wave_size()).map(|mask| Move::Fixed(Shuffle::Xor, mask)).collect();
        for &mode in Shuffle::ALL {
            moves.extend([Move::Varying(mode), Move::Uniform(mode)]);
            moves.extend([0, 1, 2, 17, 33, 70].map(|number| Move::Fixed(mode, number)));
        }
        check(&mut rng, target, WORD, &moves);
    }
}

#[test]
fn a_poison_element_spares_its_neighbours() {
    let (mut rng, data) = (Rng::with_seed(3), INTEGERS[6]);
    let target = Target::new("gfx90a").unwrap();
    let lanes = random_waves(&mut rng, 64, |rng| data.any(rng));
    let mut kernel = Kernel::new(target, data, |b, operands| {
        let byte = b.int_type(8);
        let poison = b.poison(byte);
        let holed = b.insert_element(operands.value, poison, 2);
        vec![b.read_first_lane(holed)]
    });
    let first_two = |_, wave: &Wave, _| Some(wave.iter().flatten().next()?.value[..2].to_vec());
    kernel.lower(Strategy::Auto).check("poison", &lanes, first_two);
    assert!(kernel.text().contains("freeze <3 x i8>"));
}
