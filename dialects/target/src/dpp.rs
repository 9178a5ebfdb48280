//! The ways in which lanes of a wave can read each other's registers.

use crate::{chips::Generation, target::Target};

/// Which lane each lane reads in a data-parallel-primitive (DPP) move. A row is 16 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dpp {
    /// Lane `i` of each four reads lane `self.0[i]` of them.
    QuadPerm([u8; 4]),
    /// Each lane reads the lane 1 to 15 above it in its row.
    RowShl(u8),
    /// Each lane reads the lane 1 to 15 below it in its row.
    RowShr(u8),
    /// As `RowShr`, wrapping around the row.
    RowRor(u8),
    /// Each lane reads the next lane of the wave.
    WaveShl,
    /// As `WaveShl`, wrapping around the wave.
    WaveRol,
    /// Each lane reads the previous lane of the wave.
    WaveShr,
    /// As `WaveShr`, wrapping around the wave.
    WaveRor,
    /// Lane `i` of a row reads lane `15 - i`.
    RowMirror,
    /// Lane `i` of each eight reads lane `7 - i`.
    RowHalfMirror,
    /// Each row reads the last lane of the row before.
    RowBcast15,
    /// The upper two rows read lane 31.
    RowBcast31,
    /// Each lane reads this lane of its row.
    RowShare(u8),
    /// Lane `i` of a row reads lane `i ^ self.0`.
    RowXmask(u8),
}

impl Dpp {
    /// The control operand of `llvm.amdgcn.update.dpp`.
    pub fn encode(self) -> u32 {
        let nibble = |value: u8| u32::from(value & 15);
        match self {
            Self::QuadPerm(lanes) => {
                lanes.iter().rev().fold(0, |bits, &lane| bits << 2 | u32::from(lane & 3))
            }
            Self::RowShl(distance) => 0x100 | nibble(distance),
            Self::RowShr(distance) => 0x110 | nibble(distance),
            Self::RowRor(distance) => 0x120 | nibble(distance),
            Self::WaveShl => 0x130,
            Self::WaveRol => 0x134,
            Self::WaveShr => 0x138,
            Self::WaveRor => 0x13c,
            Self::RowMirror => 0x140,
            Self::RowHalfMirror => 0x141,
            Self::RowBcast15 => 0x142,
            Self::RowBcast31 => 0x143,
            Self::RowShare(lane) => 0x150 | nibble(lane),
            Self::RowXmask(mask) => 0x160 | nibble(mask),
        }
    }

    /// The inverse of [`encode`](Self::encode); `None` for a reserved value.
    pub fn decode(control: u32) -> Option<Self> {
        let nibble = (control & 15) as u8;
        Some(match control {
            0..=0xff => Self::QuadPerm([0, 2, 4, 6].map(|shift| (control >> shift & 3) as u8)),
            0x101..=0x10f => Self::RowShl(nibble),
            0x111..=0x11f => Self::RowShr(nibble),
            0x121..=0x12f => Self::RowRor(nibble),
            0x130 => Self::WaveShl,
            0x134 => Self::WaveRol,
            0x138 => Self::WaveShr,
            0x13c => Self::WaveRor,
            0x140 => Self::RowMirror,
            0x141 => Self::RowHalfMirror,
            0x142 => Self::RowBcast15,
            0x143 => Self::RowBcast31,
            0x150..=0x15f => Self::RowShare(nibble),
            0x160..=0x16f => Self::RowXmask(nibble),
            _ => return None,
        })
    }
}

impl Target {
    /// Whether the chip has this DPP control. The generic target has none.
    pub fn supports_dpp(&self, control: Dpp) -> bool {
        use Dpp::*;
        let generation = self.generation();
        match control {
            _ if self.is_generic() => false,
            WaveShl | WaveRol | WaveShr | WaveRor | RowBcast15 | RowBcast31 => {
                generation < Generation::Gfx10
            }
            // CDNA 2 gave the encoding of `row_share` to `row_newbcast`, which does the same.
            RowShare(_) => generation >= Generation::Gfx10 || self.is_cdna2_or_later(),
            RowXmask(_) => generation >= Generation::Gfx10,
            QuadPerm(_) | RowShl(_) | RowShr(_) | RowRor(_) | RowMirror | RowHalfMirror => true,
        }
    }

    fn is_cdna2_or_later(&self) -> bool {
        matches!(self.name(), "gfx90a" | "gfx942" | "gfx950" | "gfx9-4-generic")
    }

    /// Whether a lane can read the other row of its 32 lanes, with `permlanex16`.
    pub fn has_permlanex16(&self) -> bool {
        self.generation() >= Generation::Gfx10
    }

    /// Whether the halves of a wave of 64 can be swapped, with `permlane64`.
    pub fn has_permlane64(&self) -> bool {
        self.generation() >= Generation::Gfx11 && self.supports_wave_size(64)
    }

    /// How many neighbouring lanes `ds_bpermute` can choose from. It is less than the wave size
    /// on gfx10 and gfx11 in waves of 64, where each half sees only itself.
    pub fn bpermute_reach(&self) -> u32 {
        match self.generation() {
            Generation::Gfx10 | Generation::Gfx11 => 32,
            _ => self.wave_size(),
        }
    }
}
