//! What follows from a module's target triple.

use crate::{
    os::Os,
    target::{Target, TargetError},
};

/// The data layout of every AMDGPU triple, in LLVM 22 and 23.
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
/// With no triple it is AMDGPU's. LLVM has none for `spir` and `spir64`, whose layout a front end states.
pub fn default_data_layout(triple: &str) -> Option<&'static str> {
    let mut parts = triple.split('-');
    let architecture = parts.next()?.split("v1.").next()?;
    Some(match (architecture, parts.next()) {
        _ if AmdgpuTriple::parse(triple).is_some() => AMDGPU_DATA_LAYOUT,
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

/// A triple of AMD's GPUs. LLVM 23 may name the chip in it: `amdgpu9.42-amd-amdhsa` is gfx942.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AmdgpuTriple<'a> {
    /// The `9.42` of a chip or the `9.4` of a family; empty if it names neither.
    version: &'a str,
    /// What follows the architecture, with its leading `-`.
    rest: &'a str,
}

impl<'a> AmdgpuTriple<'a> {
    /// `None` for a triple of another target. The empty one stands for `amdgcn-amd-amdhsa`.
    pub fn parse(triple: &'a str) -> Option<Self> {
        let triple = if triple.is_empty() { "amdgcn-amd-amdhsa" } else { triple };
        let (architecture, rest) = triple.split_at(triple.find('-').unwrap_or(triple.len()));
        let version = match architecture {
            "amdgcn" => "",
            _ => architecture.strip_prefix("amdgpu")?,
        };
        Some(Self { version, rest })
    }

    /// The chip that it names. A family stands for its generic chip, as in LLVM.
    pub fn chip(&self) -> Result<Option<Target>, TargetError> {
        let name = match self.version.split_once('.') {
            // gfx8 has no generic chip.
            None if matches!(self.version, "" | "8") => return Ok(None),
            None if matches!(self.version, "6" | "7") => format!("gfx{}00", self.version),
            None => format!("gfx{}-generic", self.version),
            Some((major, minor)) if minor.len() == 1 => format!("gfx{major}-{minor}-generic"),
            Some((major, minor)) => format!("gfx{major}{minor}"),
        };
        Target::new(&name).map(Some)
    }

    /// The runtime that it names.
    pub fn os(&self) -> Os {
        Os::of_triple(self.rest)
    }

    /// The spelling that LLVM 22 knows too. It names no chip, so give `llc` that with `-mcpu`.
    pub fn for_llvm_22(&self) -> String {
        format!("amdgcn{}", self.rest)
    }
}
