//! The runtimes that a triple can name.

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
