//! The single instructions that move a value between lanes in a fixed pattern.

use wavefold_dialects::{
    amdgpu::{DppMove, Permlane},
    prelude::*,
};
use wavefold_rewrite::Builder;
use wavefold_target::{Dpp, Generation, Target};

use crate::{masks, sources::Sources, words::by_words};

/// The lanes in a row, which is as far as most DPP controls reach.
pub(crate) const ROW: u32 = 16;
/// The lanes in a pair of rows, which is as far as `permlanex16` and `ds_swizzle` reach.
pub(crate) const HALF: u32 = 32;

const ZERO_IF_INACTIVE: Permlane = Permlane { fetch_inactive: false, bound_control: true };

/// A DPP move in which a lane with no source gets 0. Since nothing of the old value is kept, `llc`
/// folds the move into any instruction that uses it.
pub(crate) fn dpp_or_zero(b: &mut Builder, value: Value, control: Dpp) -> Value {
    let ty = b.type_of(value);
    let unused = b.poison(ty);
    b.dpp(unused, value, DppMove { bound_control: true, ..control.into() })
}

/// Each lane reads the lane at this place in the other row.
pub(crate) fn other_row(b: &mut Builder, value: Value, place: u32) -> Value {
    Move::Row { other: true, selectors: 0x1111_1111_1111_1111 * u64::from(place) }.build(b, value)
}

/// What a move may take for granted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Granted {
    /// The sources that are active, or that may give anything if they are not.
    pub active: u64,
    /// Whether every lane below an active one is active, and so can relay a value.
    pub has_no_holes: bool,
}

impl Granted {
    pub fn covers(self, sources: &Sources) -> bool {
        sources.read() & !self.active == 0
    }
}

/// One way to move. Where its source is inactive, a lane gets 0, as from `ds_bpermute`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Move {
    Stay,
    Dpp(Dpp),
    /// A shift of the wave by one lane, done twice.
    Twice(Dpp),
    /// `readlane`. With the wave's size, it also tests that the lane is active.
    Lane {
        lane: u32,
        tests_among: Option<u32>,
    },
    /// `permlane64`, which is only taken for active sources.
    Halves,
    /// `permlane16` or `permlanex16`, with four bits for each place in a row.
    Row {
        other: bool,
        selectors: u64,
    },
    /// `ds_swizzle`, which computes on the five low bits of a lane's number.
    Swizzle {
        and: u32,
        or: u32,
        xor: u32,
    },
    /// `ds_swizzle`, in which each lane reads this far above it, around its 32 lanes.
    Rotate(u32),
}

impl Move {
    /// The cheapest move that serves all `sources`.
    pub fn find(target: Target, sources: &Sources, granted: Granted) -> Option<Self> {
        let Some((first, source)) = sources.iter().next() else { return Some(Self::Stay) };
        let is_active = granted.covers(sources);
        let quad =
            || Dpp::QuadPerm(std::array::from_fn(|place| sources.at_place(place as u32, 4) as u8));
        let row = || Self::Row {
            other: (first ^ source) & ROW != 0,
            selectors: (0..ROW)
                .map(|place| u64::from(sources.at_place(place, ROW)) << (4 * place))
                .sum(),
        };
        let serves = |candidate: &Self| {
            sources.iter().all(|(lane, source)| candidate.source(lane) == Some(source))
        };
        let if_present =
            |is_present: bool, make: &dyn Fn() -> Self| is_present.then(make).filter(serves);
        let tests_among = (!is_active).then(|| target.wave_size());
        let shift = if source > first { Dpp::WaveShl } else { Dpp::WaveShr };
        let rotates = !target.is_generic() && target.generation() >= Generation::Gfx9;

        if_present(true, &|| Self::Stay)
            .or_else(|| if_present(target.supports_dpp(Dpp::RowMirror), &|| Self::Dpp(quad())))
            .or_else(|| controls(target).map(Self::Dpp).find(serves))
            .or_else(|| if_present(true, &|| Self::Lane { lane: source, tests_among }))
            .or_else(|| {
                if_present(granted.has_no_holes && target.supports_dpp(shift), &|| {
                    Self::Twice(shift)
                })
            })
            .or_else(|| if_present(is_active && target.has_permlane64(), &|| Self::Halves))
            .or_else(|| if_present(target.has_permlanex16(), &row))
            .or_else(|| if_present(true, &|| swizzle(sources)))
            .or_else(|| if_present(rotates, &|| Self::Rotate(source.wrapping_sub(first) % HALF)))
    }

    /// The lane that `lane` reads, if there is one.
    pub fn source(self, lane: u32) -> Option<u32> {
        let within = |group: u32, place: u32| lane / group * group + place % group;
        Some(match self {
            Self::Stay => lane,
            Self::Dpp(control) => return dpp_source(control, lane),
            Self::Twice(control) => return dpp_source(control, dpp_source(control, lane)?),
            Self::Lane { lane, .. } => lane,
            Self::Halves => lane ^ HALF,
            Self::Row { other, selectors } => {
                within(ROW, (selectors >> (lane % ROW * 4)) as u32) ^ if other { ROW } else { 0 }
            }
            Self::Swizzle { and, or, xor } => within(HALF, (lane & and | or) ^ xor),
            Self::Rotate(distance) => within(HALF, lane + distance),
        })
    }

    /// Whether it makes a round trip through the LDS unit.
    pub fn goes_through_lds(self) -> bool {
        matches!(self, Self::Swizzle { .. } | Self::Rotate(_))
    }

    /// Its instructions, with more for the wait on the LDS unit.
    pub fn cost(self) -> u32 {
        match self {
            Self::Stay => 0,
            Self::Dpp(_) | Self::Halves | Self::Lane { tests_among: None, .. } => 1,
            Self::Twice(_) | Self::Lane { .. } | Self::Row { .. } => 3,
            Self::Swizzle { .. } | Self::Rotate(_) => 5,
        }
    }

    pub fn build(self, b: &mut Builder, value: Value) -> Value {
        const ROTATE_MODE: u32 = 0xc000;
        let (ty, word) = (b.type_of(value), b.int_type(32));
        let swizzle = |b: &mut Builder, pattern: u32| {
            let pattern = b.i32(pattern as i32);
            by_words(b, value, |b, part| {
                b.intrinsic("llvm.amdgcn.ds.swizzle", word, &[part, pattern])
            })
        };
        match self {
            Self::Stay => value,
            Self::Dpp(control) => dpp_or_zero(b, value, control),
            Self::Twice(control) => (0..2).fold(value, |value, _| dpp_or_zero(b, value, control)),
            Self::Lane { lane, tests_among } => {
                let lane = b.i32(lane as i32);
                read_lane_or_zero(b, value, lane, tests_among)
            }
            Self::Halves => b.permlane64(value),
            Self::Row { other: true, selectors } => {
                let unused = b.poison(ty);
                b.permlanex16(unused, value, selectors, ZERO_IF_INACTIVE)
            }
            Self::Row { other: false, selectors } => {
                let [low, high] = [0, 32].map(|shift| b.i32((selectors >> shift) as i32));
                let (unused, no, yes) = (b.poison(word), b.bool(false), b.bool(true));
                by_words(b, value, |b, part| {
                    b.overloaded(
                        "llvm.amdgcn.permlane16",
                        word,
                        &[unused, part, low, high, no, yes],
                    )
                })
            }
            Self::Swizzle { and, or, xor } => swizzle(b, xor << 10 | or << 5 | and),
            Self::Rotate(distance) => swizzle(b, ROTATE_MODE | distance << 5),
        }
    }
}

/// Reads one lane. Given the wave's size, it gives 0 if that lane is inactive.
pub(crate) fn read_lane_or_zero(
    b: &mut Builder,
    value: Value,
    lane: Value,
    tests_among: Option<u32>,
) -> Value {
    let read = b.read_lane(value, lane);
    let Some(wave_size) = tests_among else { return read };
    let (ty, is_active) = (b.type_of(value), masks::is_active(b, lane, wave_size));
    let zero = b.constant(ty, Constant::Zero);
    b.select(is_active, read, zero)
}

/// `ds_bpermute`, which takes a lane's number times four and wraps it around.
pub(crate) fn permute(b: &mut Builder, value: Value, address: Value) -> Value {
    let word = b.int_type(32);
    by_words(b, value, |b, part| b.intrinsic("llvm.amdgcn.ds.bpermute", word, &[address, part]))
}

/// The chip's DPP controls, but for the permutations of a quad.
pub(crate) fn controls(target: Target) -> impl Iterator<Item = Dpp> {
    use Dpp::*;
    let plain =
        [RowHalfMirror, RowMirror, WaveShl, WaveShr, WaveRol, WaveRor, RowBcast15, RowBcast31];
    let counted = (1..16).flat_map(|n| [RowShl(n), RowShr(n), RowRor(n), RowXmask(n), RowShare(n)]);
    counted.chain([RowShare(0)]).chain(plain).filter(move |control| target.supports_dpp(*control))
}

fn dpp_source(control: Dpp, lane: u32) -> Option<u32> {
    let (place, row) = (lane % ROW, lane - lane % ROW);
    match control {
        Dpp::QuadPerm(picks) => Some(lane & !3 | u32::from(picks[lane as usize & 3])),
        Dpp::RowShl(n) => Some(lane + u32::from(n)).filter(|source| *source < row + ROW),
        Dpp::RowShr(n) => place.checked_sub(n.into()).map(|place| row + place),
        Dpp::RowRor(n) => Some(row + (place + ROW - u32::from(n)) % ROW),
        Dpp::RowShare(n) => Some(row + u32::from(n)),
        Dpp::RowXmask(n) => Some(lane ^ u32::from(n)),
        Dpp::RowMirror => Some(lane ^ 15),
        Dpp::RowHalfMirror => Some(lane ^ 7),
        Dpp::WaveShl => (lane < 63).then_some(lane + 1),
        Dpp::WaveShr => lane.checked_sub(1),
        Dpp::WaveRol => Some((lane + 1) % 64),
        Dpp::WaveRor => Some((lane + 63) % 64),
        Dpp::RowBcast15 => row.checked_sub(1),
        Dpp::RowBcast31 => (lane >= HALF).then_some(HALF - 1),
    }
}

/// Each bit of a source either follows that of its lane, or is fixed.
fn swizzle(sources: &Sources) -> Move {
    let (first, source) = sources.iter().next().unwrap_or_default();
    let flipped = first ^ source;
    let irregular = sources.iter().fold(0, |bits, (lane, source)| bits | (lane ^ source ^ flipped));
    let and = !irregular % HALF;
    Move::Swizzle { and, or: source & !and & (HALF - 1), xor: flipped & and }
}
