//! What follows from a module's target triple.

/// The data layout of every `amdgcn` triple in LLVM 22.
pub const AMDGPU_DATA_LAYOUT: &str = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-\
    p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-\
    v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9";

macro_rules! spirv_layout {
    ($start:literal, $end:literal) => {
        concat!(
            $start,
            "-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-",
            $end
        )
    };
}

/// The data layout that LLVM 22 gives a module of this triple, for AMD GPUs and SPIR-V.
///
/// LLVM has none for `spir` and `spir64`, whose layout a front end states.
pub fn default_data_layout(triple: &str) -> Option<&'static str> {
    let mut parts = triple.split('-');
    let architecture = parts.next()?.split("v1.").next()?;
    Some(match (architecture, parts.next()) {
        ("amdgcn", _) => AMDGPU_DATA_LAYOUT,
        ("spirv32", _) => spirv_layout!("e-p:32:32", "n8:16:32:64-G1"),
        ("spirv64", Some("amd")) => spirv_layout!("e", "n32:64-S32-G1-P4-A0"),
        ("spirv64", Some("intel")) => spirv_layout!("e", "n8:16:32:64-G1-P9-A0"),
        ("spirv64", _) => spirv_layout!("e", "n8:16:32:64-G1"),
        ("spirv" | "spir", _) if triple.starts_with("spirv") => {
            spirv_layout!("e", "n8:16:32:64-G10")
        }
        _ => return None,
    })
}

/// The runtime that loads the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Os {
    /// ROCm and other HSA runtimes.
    AmdHsa,
    /// AMD's graphics drivers.
    AmdPal,
    /// Mesa.
    Mesa3d,
    /// None of these.
    Unknown,
}

impl Os {
    /// The operating system that a triple such as `amdgcn-amd-amdhsa` names.
    pub fn of_triple(triple: &str) -> Self {
        let named = triple.split('-').find_map(|part| match part {
            "amdhsa" => Some(Self::AmdHsa),
            "amdpal" => Some(Self::AmdPal),
            "mesa3d" => Some(Self::Mesa3d),
            _ => None,
        });
        named.unwrap_or(Self::Unknown)
    }
}
