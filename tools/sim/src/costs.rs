//! Counting what waves do, op by op.

use std::ops::AddAssign;

use rustc_hash::FxHashMap;
use wavefold_target::Target;

use crate::banks::{Addresses, BankConflict, Banking};
use crate::incident::Site;

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// What the waves of a launch did.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Counters {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl Counters {
            /// Each counter with its name.
            pub fn named(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$((stringify!($name), self.$name)),*].into_iter()
            }
        }

        impl AddAssign for Counters {
            fn add_assign(&mut self, other: Self) {
                $(self.$name += other.$name;)*
            }
        }
    };
}

counters! {
    /// Instructions, each counted once a wave. Phis and constants are not instructions, and nor is
    /// a barrier or fence within one wave.
    instructions,
    /// Atomic read-modify-writes and compare-and-swaps, counted for each active lane.
    atomic_lane_ops,
    /// The compare-and-swaps that found another value than they expected, by lane.
    cas_failures,
    /// Those of the atomic lane operations that went to global memory.
    global_atomic_lane_ops,
    /// Loads, stores and atomics in LDS, once a wave for each piece of up to 16 aligned bytes.
    lds_accesses,
    /// The extra passes through the banks that those took.
    lds_bank_conflicts,
    /// `ds_bpermute`, `ds_permute` and `ds_swizzle`, once a wave.
    lds_permutes,
    /// Barriers of the workgroup, once a wave.
    barriers,
}

pub(crate) struct Costs {
    pub by_site: Vec<Counters>,
    /// The access of each site that took the most extra passes, after their number.
    worst: FxHashMap<Site, (u32, Banking, Addresses)>,
}

impl Costs {
    pub fn new(sites: usize) -> Self {
        Self { by_site: vec![Counters::default(); sites], worst: FxHashMap::default() }
    }

    #[inline]
    pub fn at(&mut self, site: Site) -> &mut Counters {
        &mut self.by_site[site.0 as usize]
    }

    pub fn total(&self) -> Counters {
        let mut total = Counters::default();
        self.by_site.iter().for_each(|&counters| total += counters);
        total
    }

    /// Counts an access as the widest instructions that its alignment allows.
    pub fn access_lds(
        &mut self,
        site: Site,
        target: &Target,
        addresses: &Addresses,
        [size, align]: [u64; 2],
        is_load: bool,
    ) {
        let mut done = 0;
        while done < size {
            let width = 1 << (size - done).min(align).clamp(4, 16).ilog2();
            let banking = Banking::new(target, width, is_load);
            let piece = addresses.iter().map(|&(lane, address)| (lane, address + done as u32));
            let (passes, _) = banking.extra_passes(piece);
            self.at(site).lds_accesses += 1;
            self.at(site).lds_bank_conflicts += u64::from(passes);
            if passes > 0 && self.worst.get(&site).is_none_or(|worst| passes > worst.0) {
                self.worst.insert(site, (passes, banking, addresses.clone()));
            }
            done += u64::from(width);
        }
    }

    pub fn conflict(&self, site: Site) -> Option<BankConflict> {
        self.worst.get(&site).map(|(_, banking, addresses)| banking.explain(addresses))
    }
}
