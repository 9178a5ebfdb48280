//! How much LDS a chip has, and how many workgroups share it.

use crate::{chips::Generation, features::Features, target::Target};

impl Target {
    /// The most bytes of LDS that one workgroup can have.
    pub fn lds_bytes(&self) -> u32 {
        self.family.lds_bytes
    }

    /// The unit, in bytes, in which the hardware hands out LDS.
    pub fn lds_granule(&self) -> u32 {
        self.family.lds_granule
    }

    /// How many workgroups of `group_size` lanes and `lds_bytes` of LDS fit at once, if registers
    /// are no limit; 0 if one workgroup is over [`lds_bytes`](Self::lds_bytes).
    ///
    /// From gfx10 on, unless `+cumode` is set, the unit is a pair of compute units.
    pub fn workgroups_per_cu(&self, lds_bytes: u32, group_size: u32) -> u32 {
        if lds_bytes > self.lds_bytes() {
            return 0;
        }
        let is_rdna = self.generation() >= Generation::Gfx10;
        let units = if is_rdna && !self.has(Features::CU_MODE) { 2 } else { 1 };
        let simds = self.family.simds_per_cu * units;
        let waves = group_size.div_ceil(self.wave_size()).max(1);
        let by_waves = simds * self.family.waves_per_simd / waves;
        // A workgroup of one wave needs none of the unit's 16 barriers.
        let by_barriers = if waves == 1 { u32::MAX } else { 16 * units };
        let allocated = lds_bytes.next_multiple_of(self.lds_granule());
        let by_lds = (units * self.lds_bytes()).checked_div(allocated).unwrap_or(u32::MAX);
        by_waves.min(by_barriers).min(by_lds)
    }
}
