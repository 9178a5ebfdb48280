//! A chip together with the settings that change what is legal on it.

use std::fmt;

use crate::{
    chips::{self, CHIPS, Family, GENERIC, Generation, NEWER_CHIPS},
    features::Features,
    os::Os,
};

/// A chip with its features, wave size, operating system and code object version.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    name: &'static str,
    pub(crate) family: &'static Family,
    features: Features,
    /// The features that were switched by name, so that no default overrides them.
    chosen: Features,
    wave_size: u32,
    xnack: Option<bool>,
    sramecc: Option<bool>,
    os: Os,
    code_object_version: u32,
}

/// Why a [`Target`] cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TargetError {
    /// No chip has this name.
    #[error("unknown chip `{0}`; the chips are {names}", names = chip_names())]
    UnknownChip(String),
    /// The chip is older than gfx803.
    #[error("`{0}` is older than gfx803, the first chip that Wavefold supports")]
    ChipTooOld(String),
    /// A setting after the chip's name is not of the form `xnack+`.
    #[error(
        "unknown setting `{0}` after the chip's name; write `xnack+`, `xnack-`, `sramecc+` or `sramecc-`"
    )]
    UnknownSetting(String),
    /// The chip lacks the setting that follows its name.
    #[error("{chip} has no `{setting}` setting")]
    UnsupportedSetting {
        /// The chip's name.
        chip: &'static str,
        /// `xnack` or `sramecc`.
        setting: String,
    },
    /// The chip cannot run waves of this size.
    #[error("{chip} cannot run waves of {lanes} lanes")]
    UnsupportedWaveSize {
        /// The chip's name.
        chip: &'static str,
        /// The size asked for.
        lanes: u32,
    },
    /// A feature string switches both wave sizes on.
    #[error("the features ask for both `+wavefrontsize32` and `+wavefrontsize64`")]
    TwoWaveSizes,
}

fn chip_names() -> String {
    let names: Vec<_> = Target::all().map(|chip| chip.name).collect();
    names.join(", ")
}

impl Target {
    /// The chip that `cpu` names: `gfx90a`, `gfx90a:xnack-:sramecc+`, `fiji` or `gfx11-generic`.
    ///
    /// It has the chip's default wave size, [`Os::AmdHsa`] and code object version 6.
    pub fn new(cpu: &str) -> Result<Self, TargetError> {
        let mut parts = cpu.split(':');
        let name = chips::canonical_name(parts.next().unwrap_or_default());
        let target = match Self::all().find(|chip| chip.name == name) {
            Some(chip) => chip,
            None if matches!(name, "generic" | "generic-hsa") => Self::generic(),
            None if chips::is_too_old(name) => return Err(TargetError::ChipTooOld(name.into())),
            None => return Err(TargetError::UnknownChip(name.into())),
        };
        parts.try_fold(target, Self::with_setting)
    }

    /// The target when no chip is named: waves of 64 lanes and no optional instruction.
    pub fn generic() -> Self {
        Self::of_family("generic", &GENERIC)
    }

    /// Every chip, with its defaults.
    pub fn all() -> impl Iterator<Item = Self> {
        CHIPS.iter().chain(NEWER_CHIPS).map(|&(name, family)| Self::of_family(name, family))
    }

    fn of_family(name: &'static str, family: &'static Family) -> Self {
        Self {
            name,
            family,
            features: family.features | Features::UNALIGNED_MODE,
            chosen: Features::empty(),
            wave_size: if family.features.contains(Features::WAVE32) { 32 } else { 64 },
            xnack: None,
            sramecc: None,
            os: Os::AmdHsa,
            code_object_version: 6,
        }
    }

    fn with_setting(mut self, text: &str) -> Result<Self, TargetError> {
        let (setting, sign) =
            text.split_at_checked(text.len().saturating_sub(1)).unwrap_or_default();
        let (slot, support) = match (setting, sign) {
            ("xnack", "+" | "-") => (&mut self.xnack, Features::XNACK_SUPPORT),
            ("sramecc", "+" | "-") => (&mut self.sramecc, Features::SRAMECC_SUPPORT),
            _ => return Err(TargetError::UnknownSetting(text.into())),
        };
        *slot = Some(sign == "+");
        if !self.has(support) {
            return Err(TargetError::UnsupportedSetting {
                chip: self.name,
                setting: setting.into(),
            });
        }
        Ok(self)
    }

    /// Applies an LLVM `target-features` string, such as `+wavefrontsize64,-xnack`.
    ///
    /// Features that change none of this crate's answers are ignored.
    pub fn with_features(mut self, features: &str) -> Result<Self, TargetError> {
        let (mut wave32, mut wave64) = (None, None);
        for entry in features.split(',').map(str::trim) {
            let on = !entry.starts_with('-');
            match entry.trim_start_matches(['+', '-']) {
                "wavefrontsize32" => wave32 = Some(on),
                "wavefrontsize64" => wave64 = Some(on),
                "xnack" if self.has(Features::XNACK_SUPPORT) => self.xnack = Some(on),
                "sramecc" if self.has(Features::SRAMECC_SUPPORT) => self.sramecc = Some(on),
                name => {
                    if let Some(feature) = Features::of_llvm_name(name) {
                        self.features.set(feature, on);
                        self.chosen |= feature;
                    }
                }
            }
        }
        match (wave32, wave64) {
            (Some(true), Some(true)) => Err(TargetError::TwoWaveSizes),
            (Some(true), _) => self.with_wave_size(32),
            (_, Some(true)) => self.with_wave_size(64),
            _ => Ok(self),
        }
    }

    /// Chooses waves of 32 or 64 lanes. The generic target takes either.
    pub fn with_wave_size(mut self, lanes: u32) -> Result<Self, TargetError> {
        if !self.supports_wave_size(lanes) {
            return Err(TargetError::UnsupportedWaveSize { chip: self.name, lanes });
        }
        self.wave_size = lanes;
        Ok(self)
    }

    /// Chooses the operating system. Only [`Os::AmdHsa`] allows unaligned accesses by default.
    pub fn with_os(mut self, os: Os) -> Self {
        self.os = os;
        if !self.chosen.contains(Features::UNALIGNED_MODE) {
            self.features.set(Features::UNALIGNED_MODE, os == Os::AmdHsa);
        }
        self
    }

    /// Chooses the code object version, as `5` or as the module flag's `500`.
    pub fn with_code_object_version(mut self, version: u32) -> Self {
        self.code_object_version = if version >= 100 { version / 100 } else { version };
        self
    }

    /// The chip's `gfx` name, without settings; `generic` if no chip was named.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether no chip was named. Chips such as `gfx11-generic` are named.
    pub fn is_generic(&self) -> bool {
        self.generation() == Generation::Generic
    }

    /// Whether only LLVM 23 and later can compile for the chip.
    pub fn needs_llvm_23(&self) -> bool {
        NEWER_CHIPS.iter().any(|(name, _)| *name == self.name)
    }

    /// Whether code for this chip runs on `chip`: it is the same, or the generic one of its family.
    pub fn covers(&self, chip: &Self) -> bool {
        self.name == chip.name || chips::generic_name(chip.name) == Some(self.name)
    }

    /// The generation of the instruction set.
    pub fn generation(&self) -> Generation {
        self.family.generation
    }

    /// The lanes in a wave.
    pub fn wave_size(&self) -> u32 {
        self.wave_size
    }

    /// Whether the chip can run waves of `lanes` lanes.
    pub fn supports_wave_size(&self, lanes: u32) -> bool {
        match lanes {
            32 => self.has(Features::WAVE32) || self.is_generic(),
            64 => self.has(Features::WAVE64),
            _ => false,
        }
    }

    /// The operating system.
    pub fn os(&self) -> Os {
        self.os
    }

    /// The code object version: 4, 5 or 6.
    pub fn code_object_version(&self) -> u32 {
        self.code_object_version
    }

    /// The `xnack` setting, or `None` if the code must run with either.
    pub fn xnack(&self) -> Option<bool> {
        self.xnack
    }

    /// The `sramecc` setting, or `None` if the code must run with either.
    pub fn sramecc(&self) -> Option<bool> {
        self.sramecc
    }

    /// The `-mattr` string that makes `llc` agree with this target, such as
    /// `+wavefrontsize64,-xnack`.
    pub fn llc_features(&self) -> String {
        let sign = |on| if on { '+' } else { '-' };
        let mut text = format!("+wavefrontsize{}", self.wave_size);
        for (name, setting) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            if let Some(on) = setting {
                text += &format!(",{}{name}", sign(on));
            }
        }
        text
    }

    /// Whether a workgroup can have barriers besides its own.
    pub fn has_named_barriers(&self) -> bool {
        self.generation() >= Generation::Gfx12
    }

    pub(crate) fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::generic()
    }
}

impl std::str::FromStr for Target {
    type Err = TargetError;

    fn from_str(cpu: &str) -> Result<Self, TargetError> {
        Self::new(cpu)
    }
}

/// The target id, such as `gfx90a:sramecc+:xnack-`.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        for (name, setting) in [("sramecc", self.sramecc), ("xnack", self.xnack)] {
            if let Some(on) = setting {
                write!(f, ":{name}{}", if on { '+' } else { '-' })?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} (wave {}, {:?})", self.wave_size, self.os)
    }
}
