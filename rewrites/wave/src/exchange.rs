//! Fixed exchanges, in which each lane reads the lane whose number differs in some bits.

use wavefold_dialects::{
    amdgpu::{DppMove, Permlane},
    prelude::*,
};
use wavefold_rewrite::Builder;
use wavefold_target::{Dpp, Target};

use crate::words::by_words;

/// The lanes in a row, which is as far as most DPP controls reach.
pub(crate) const ROW: u32 = 16;
/// The lanes in a pair of rows, which is as far as `permlanex16` and `ds_swizzle` reach.
pub(crate) const HALF: u32 = 32;

/// A DPP move in which a lane with no source gets 0. Since nothing of the old value is kept, `llc`
/// folds the move into any instruction that uses it.
pub(crate) fn dpp_or_zero(b: &mut Builder, value: Value, control: Dpp) -> Value {
    let ty = b.type_of(value);
    let unused = b.poison(ty);
    b.dpp(unused, value, DppMove { bound_control: true, ..control.into() })
}

/// Each lane reads the lane of the other row that `source` names for its place in its own.
pub(crate) fn other_row(b: &mut Builder, value: Value, source: impl Fn(u32) -> u32) -> Value {
    let selectors =
        (0..ROW).rev().fold(0, |selectors, lane| selectors << 4 | u64::from(source(lane) % ROW));
    let ty = b.type_of(value);
    let unused = b.poison(ty);
    b.permlanex16(unused, value, selectors, Permlane { fetch_inactive: false, bound_control: true })
}

/// One instruction in which lane `i` reads lane `i ^ mask`.
#[derive(Clone, Copy)]
pub(crate) enum Exchange {
    Dpp(Dpp),
    Rows { mask: u32 },
    Halves,
    Swizzle { mask: u32 },
}

impl Exchange {
    /// The cheapest on this chip. Every mask below 32 has one.
    pub fn of(target: Target, mask: u32) -> Option<Self> {
        let control = match mask {
            0..4 => Some(Dpp::QuadPerm([0, 1, 2, 3].map(|lane| lane ^ mask as u8))),
            7 => Some(Dpp::RowHalfMirror),
            8 => Some(Dpp::RowRor(8)),
            15 => Some(Dpp::RowMirror),
            _ => (mask < ROW).then_some(Dpp::RowXmask(mask as u8)),
        };
        match (control.filter(|control| target.supports_dpp(*control)), mask) {
            (Some(control), _) => Some(Self::Dpp(control)),
            (_, ROW..HALF) if target.has_permlanex16() => Some(Self::Rows { mask }),
            (_, ..HALF) => Some(Self::Swizzle { mask }),
            (_, HALF) if target.has_permlane64() && target.wave_size() > HALF => Some(Self::Halves),
            _ => None,
        }
    }

    pub fn build(self, b: &mut Builder, value: Value) -> Value {
        match self {
            Self::Dpp(control) => dpp_or_zero(b, value, control),
            Self::Rows { mask } => other_row(b, value, |lane| lane ^ mask),
            Self::Halves => b.permlane64(value),
            Self::Swizzle { mask } => {
                // The pattern is three masks of five bits for the lane's number: and, or, then xor.
                let (word, pattern) = (b.int_type(32), b.i32((mask << 10 | (HALF - 1)) as i32));
                by_words(b, value, |b, part| {
                    b.intrinsic("llvm.amdgcn.ds.swizzle", word, &[part, pattern])
                })
            }
        }
    }
}
