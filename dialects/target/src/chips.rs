//! The table of chips. Each family is an earlier one plus what it added.

use crate::features::Features;

/// A generation of the instruction set, oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Generation {
    /// No chip was named: only what every chip can do.
    Generic,
    /// GCN 3 and 4.
    Gfx8,
    /// Vega and CDNA 1 to 4.
    Gfx9,
    /// RDNA 1 and 2.
    Gfx10,
    /// RDNA 3.
    Gfx11,
    /// RDNA 4.
    Gfx12,
    /// gfx1250 and gfx1251.
    Gfx12_5,
    /// gfx1310.
    Gfx13,
}

/// Chips that give the same answer to every query.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Family {
    pub generation: Generation,
    pub features: Features,
    pub lds_bytes: u32,
    pub lds_granule: u32,
    pub simds_per_cu: u32,
    pub waves_per_simd: u32,
}

macro_rules! features {
    ($($added:ident)|+) => { Features::empty()$(.union(Features::$added))+ };
    ($base:ident + $($added:ident)|+) => { $base.features.union(features!($($added)|+)) };
}

pub(crate) const GENERIC: Family = Family {
    generation: Generation::Generic,
    features: features!(WAVE64 | DS128),
    lds_bytes: 65_536,
    lds_granule: 512,
    simds_per_cu: 4,
    waves_per_simd: 10,
};

const GFX8: Family = Family {
    generation: Generation::Gfx8,
    features: features!(GENERIC + GDS | UNALIGNED_BUFFER),
    ..GENERIC
};

const GFX810: Family = Family { features: features!(GFX8 + XNACK_SUPPORT), ..GFX8 };

const GFX9: Family = Family {
    generation: Generation::Gfx9,
    features: features!(GFX810 + APERTURE_REGISTERS | UNALIGNED_LDS | UNALIGNED_SCRATCH),
    ..GFX8
};

const GFX906: Family = Family { features: features!(GFX9 + SRAMECC_SUPPORT), ..GFX9 };

const GFX908: Family =
    Family { features: features!(GFX906 + FADD_F32_UNUSED | FADD_V2F16_UNUSED), ..GFX9 };

const GFX90A: Family = Family {
    features: features!(
        GFX908 + FADD_F32 | FADD_V2F16 | FADD_F64 | FADD_F64_LDS | FMIN_F64_GLOBAL | FMIN_F64_FLAT
    )
    .difference(Features::GDS),
    waves_per_simd: 8,
    ..GFX9
};

const GFX942: Family = Family {
    features: features!(
        GFX90A + ARCHITECTED_SCRATCH
            | FADD_F32_FLAT
            | FADD_F32_DENORMALS
            | FADD_V2BF16_GLOBAL
            | FADD_PACKED_FLAT
            | FADD_PACKED_LDS
            | FINE_GRAINED_ATOMICS
    ),
    ..GFX90A
};

const GFX950: Family = Family {
    features: features!(GFX942 + FADD_V2BF16_BUFFER),
    lds_bytes: 163_840,
    lds_granule: 1280,
    ..GFX942
};

const RDNA: Family = Family {
    generation: Generation::Gfx10,
    features: features!(GFX9 + WAVE32 | FMIN_F32_GLOBAL | FMIN_F32_FLAT)
        .difference(Features::XNACK_SUPPORT),
    // A kernel states its size in units of 512 bytes, but RDNA 2 and later hand out two at a time.
    lds_granule: 1024,
    simds_per_cu: 2,
    waves_per_simd: 16,
    ..GFX9
};

const GFX10_1: Family = Family {
    features: features!(
        RDNA + XNACK_SUPPORT
            | FMIN_F64_GLOBAL
            | FMIN_F64_FLAT
            | LDS_MISALIGNED_BUG
            | FLAT_OFFSET_BUG
            | NEGATIVE_SCRATCH_BUG
    ),
    lds_granule: 512,
    waves_per_simd: 20,
    ..RDNA
};

const GFX10_3: Family =
    Family { features: features!(RDNA + FMIN_F64_GLOBAL | FMIN_F64_FLAT | SUB_SAT_GLOBAL), ..RDNA };

const GFX11: Family = Family {
    generation: Generation::Gfx11,
    features: features!(
        RDNA + ARCHITECTED_SCRATCH
            | SUB_SAT_GLOBAL
            | FADD_F32_UNUSED
            | FADD_F32
            | FADD_F32_FLAT
            | FADD_F32_DENORMALS
    ),
    ..RDNA
};

const GFX12: Family = Family {
    generation: Generation::Gfx12,
    features: features!(
        GFX11 + SCALAR_LOAD_96
            | FADD_V2F16
            | FADD_V2BF16_GLOBAL
            | FADD_V2BF16_BUFFER
            | FADD_PACKED_FLAT
            | FADD_PACKED_LDS
            | FINE_GRAINED_ATOMICS
    )
    .difference(Features::GDS),
    ..RDNA
};

const GFX12_5: Family = Family {
    generation: Generation::Gfx12_5,
    features: features!(
        GFX12 + CU_MODE
            | CLUSTERS
            | XNACK_SUPPORT
            | SRAMECC_SUPPORT
            | GLOBAL_SCRATCH
            | VECTOR_PREFETCH
            | FADD_F64
            | FADD_F64_LDS
            | FMIN_F64_GLOBAL
            | FMIN_F64_FLAT
            | EMULATED_SYSTEM_ATOMICS
    )
    .difference(Features::WAVE64),
    lds_bytes: 327_680,
    lds_granule: 2048,
    simds_per_cu: 4,
    ..GFX12
};

const GFX13: Family = Family {
    generation: Generation::Gfx13,
    features: features!(
        GFX12 + CU_MODE
            | CLUSTERS
            | GLOBAL_SCRATCH
            | FADD_F64_LDS
            | FMIN_F64_GLOBAL
            | FMIN_F64_FLAT
    )
    .difference(features!(WAVE64 | FADD_F32_DENORMALS)),
    ..GFX12
};

/// The chips that LLVM 22 knows.
pub(crate) const CHIPS: &[(&str, &Family)] = &[
    ("gfx803", &GFX8),
    ("gfx805", &GFX8),
    ("gfx810", &GFX810),
    ("gfx900", &GFX9),
    ("gfx902", &GFX9),
    ("gfx904", &GFX9),
    ("gfx906", &GFX906),
    ("gfx908", &GFX908),
    ("gfx909", &GFX9),
    ("gfx90a", &GFX90A),
    ("gfx90c", &GFX9),
    ("gfx942", &GFX942),
    ("gfx950", &GFX950),
    ("gfx1010", &GFX10_1),
    ("gfx1011", &GFX10_1),
    ("gfx1012", &GFX10_1),
    ("gfx1013", &GFX10_1),
    ("gfx1030", &GFX10_3),
    ("gfx1031", &GFX10_3),
    ("gfx1032", &GFX10_3),
    ("gfx1033", &GFX10_3),
    ("gfx1034", &GFX10_3),
    ("gfx1035", &GFX10_3),
    ("gfx1036", &GFX10_3),
    ("gfx1100", &GFX11),
    ("gfx1101", &GFX11),
    ("gfx1102", &GFX11),
    ("gfx1103", &GFX11),
    ("gfx1150", &GFX11),
    ("gfx1151", &GFX11),
    ("gfx1152", &GFX11),
    ("gfx1153", &GFX11),
    ("gfx1200", &GFX12),
    ("gfx1201", &GFX12),
    ("gfx1250", &GFX12_5),
    ("gfx1251", &GFX12_5),
    ("gfx9-generic", &GFX9),
    ("gfx9-4-generic", &GFX942),
    ("gfx10-1-generic", &GFX10_1),
    ("gfx10-3-generic", &GFX10_3),
    ("gfx11-generic", &GFX11),
    ("gfx12-generic", &GFX12),
];

/// The chips that came with LLVM 23.
pub(crate) const NEWER_CHIPS: &[(&str, &Family)] = &[
    ("gfx1154", &GFX11),
    ("gfx1170", &GFX11),
    ("gfx1171", &GFX11),
    ("gfx1172", &GFX11),
    ("gfx1310", &GFX13),
    ("gfx11-7-generic", &GFX11),
    ("gfx12-5-generic", &GFX12_5),
    ("gfx13-generic", &GFX13),
];

/// The generic chip whose code `name` runs.
pub(crate) fn generic_name(name: &str) -> Option<&'static str> {
    Some(match name.strip_prefix("gfx")?.as_bytes() {
        b"908" | b"90a" => return None,
        b"942" | b"950" => "gfx9-4-generic",
        [b'9', b'0', _] => "gfx9-generic",
        [b'1', b'0', b'1', _] => "gfx10-1-generic",
        [b'1', b'0', b'3', _] => "gfx10-3-generic",
        [b'1', b'1', b'0' | b'5', _] => "gfx11-generic",
        [b'1', b'1', b'7', _] => "gfx11-7-generic",
        [b'1', b'2', b'0', _] => "gfx12-generic",
        [b'1', b'2', b'5', _] => "gfx12-5-generic",
        [b'1', b'3', _, _] => "gfx13-generic",
        _ => return None,
    })
}

/// The present name of a chip that also has an older one.
pub(crate) fn canonical_name(name: &str) -> &str {
    match name {
        // Early steppings of the same chip, which LLVM has since dropped in its favour.
        "gfx940" | "gfx941" => "gfx942",
        "fiji" | "polaris10" | "polaris11" => "gfx803",
        "tongapro" => "gfx805",
        "stoney" => "gfx810",
        _ => name,
    }
}

/// Whether LLVM knows `name` as a chip older than gfx803.
pub(crate) fn is_too_old(name: &str) -> bool {
    const NAMES: [&str; 13] = [
        "bonaire", "carrizo", "hainan", "hawaii", "iceland", "kabini", "kaveri", "mullins",
        "oland", "pitcairn", "tahiti", "tonga", "verde",
    ];
    let number = name.strip_prefix("gfx").and_then(|digits| digits.parse::<u32>().ok());
    NAMES.contains(&name) || matches!(number, Some(600..=602 | 700..=705 | 801 | 802))
}
