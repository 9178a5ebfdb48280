//! Bank conflicts in LDS.
//!
//! LDS has banks of 4 bytes. The lanes of an access go through them in phases of as many lanes as
//! can fill all banks. In a phase each bank gives one word, to any number of lanes, so every further
//! word of one bank takes a further pass.

use smallvec::SmallVec;
use wavefold_target::{Generation, Target};

/// The lanes of one instruction that access LDS, each with its address.
pub(crate) type Addresses = SmallVec<[(u8, u32); 64]>;

/// How one kind of instruction goes through the banks.
#[derive(Clone, Copy)]
pub(crate) struct Banking {
    /// The bytes that a lane takes.
    width: u32,
    /// The lanes of a phase.
    lanes: u32,
    /// For each four lanes of 32, their phase, where it is not simply the next.
    scattered: Option<[u8; 8]>,
}

/// The worst bank conflict of one source line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BankConflict {
    /// The most passes that one phase took.
    pub ways: u32,
    /// The commonest distance in bytes from one lane's address to the next that differs.
    pub stride: u32,
    /// The fewest bytes to add after each stride, such as a row of a tile, that end the conflict.
    pub padding: Option<u32>,
}

impl Banking {
    /// For an instruction of 4, 8 or 16 bytes.
    pub fn new(target: &Target, width: u32, is_load: bool) -> Self {
        let banks = match target.name() {
            "gfx950" => 64,
            "gfx810" => 16,
            _ => 32,
        };
        let scattered = match (banks, target.generation() < Generation::Gfx12) {
            _ if width < 16 || !is_load => None,
            (32, true) => Some([0, 1, 2, 3, 1, 0, 3, 2]),
            (64, _) => Some([0, 1, 1, 0, 1, 0, 0, 1]),
            _ => None,
        };
        Self { width, lanes: 4 * banks / width, scattered }
    }

    fn phase(self, lane: u32) -> u32 {
        match self.scattered {
            Some(phases) => {
                lane / 32 * (32 / self.lanes) + u32::from(phases[lane as usize % 32 / 4])
            }
            None => lane >> self.lanes.ilog2(),
        }
    }

    /// The extra passes of all phases together, and of the worst.
    pub fn extra_passes(self, addresses: impl Iterator<Item = (u8, u32)>) -> (u32, u32) {
        let (mut first, mut further) = ([None; 64], SmallVec::<[(u32, u32); 64]>::new());
        for (lane, address) in addresses {
            let unit = address >> self.width.ilog2();
            let bank_in_phase = self.phase(lane.into()) * self.lanes + (unit & (self.lanes - 1));
            if *first[bank_in_phase as usize].get_or_insert(unit) != unit {
                further.push((bank_in_phase, unit));
            }
        }
        further.sort_unstable();
        further.dedup();
        let phases = further.chunk_by(|a, b| a.0 / self.lanes == b.0 / self.lanes);
        let passes =
            phases.filter_map(|phase| phase.chunk_by(|a, b| a.0 == b.0).map(<[_]>::len).max());
        passes.fold((0, 0), |(all, worst), passes| (all + passes as u32, worst.max(passes as u32)))
    }

    pub fn explain(self, addresses: &Addresses) -> BankConflict {
        let mut addresses = addresses.clone();
        addresses.sort_unstable();
        let mut steps: Vec<u32> =
            addresses.windows(2).map(|pair| pair[0].1.abs_diff(pair[1].1)).collect();
        steps.retain(|&step| step != 0);
        steps.sort_unstable();
        let mut runs: Vec<_> = steps.chunk_by(u32::eq).collect();
        runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
        let base = addresses.iter().map(|&(_, address)| address).min().unwrap_or(0);
        let padding = |stride: u32| {
            (1..self.lanes).map(|units| units * self.width).find(|padding| {
                let pad = |address: u32| ((address - base) / stride).wrapping_mul(*padding);
                let padded = addresses.iter().map(|&(lane, at)| (lane, at.wrapping_add(pad(at))));
                self.extra_passes(padded).0 == 0
            })
        };
        // Where lanes walk along short rows, the step between rows is the one to pad.
        let mut strides = runs.iter().map(|run| run[0]);
        let commonest = strides.clone().next().unwrap_or(self.width);
        let cure = strides
            .find_map(|stride| Some((stride, padding(stride).filter(|_| stride > self.width)?)));
        BankConflict {
            ways: self.extra_passes(addresses.iter().copied()).1 + 1,
            stride: cure.map_or(commonest, |(stride, _)| stride),
            padding: cure.map(|(_, padding)| padding),
        }
    }
}
