//! What the consumer of a module accepts.

use std::{fmt, str::FromStr};

/// A version of SPIR-V, from 1.0 to 1.6. It parses from text such as `1.3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    minor: u8,
}

impl Version {
    /// SPIR-V 1.0.
    pub const V1_0: Self = Self { minor: 0 };
    /// SPIR-V 1.1.
    pub const V1_1: Self = Self { minor: 1 };
    /// SPIR-V 1.3.
    pub const V1_3: Self = Self { minor: 3 };
    /// SPIR-V 1.4.
    pub const V1_4: Self = Self { minor: 4 };

    /// The version as a module's header holds it.
    pub fn word(self) -> u32 {
        1 << 16 | u32::from(self.minor) << 8
    }
}

/// The text names no [`Version`].
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a SPIR-V version; use 1.0 to 1.6")]
pub struct ParseVersionError(String);

impl FromStr for Version {
    type Err = ParseVersionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.as_bytes() {
            [b'1', b'.', minor @ b'0'..=b'6'] => Ok(Self { minor: minor - b'0' }),
            _ => Err(ParseVersionError(text.into())),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}

/// Atomic sums of floats.
pub const FLOAT_ADD: &str = "SPV_EXT_shader_atomic_float_add";
/// Atomic minima and maxima of floats.
pub const FLOAT_MIN_MAX: &str = "SPV_EXT_shader_atomic_float_min_max";
/// `OpBitReverse`.
pub const BIT_INSTRUCTIONS: &str = "SPV_KHR_bit_instructions";
/// Definitions that several modules may hold.
pub const LINKONCE_ODR: &str = "SPV_KHR_linkonce_odr";
/// `nsw` and `nuw` before SPIR-V 1.4.
pub const NO_INTEGER_WRAP: &str = "SPV_KHR_no_integer_wrap_decoration";

/// The extensions that [`Options::extensions`] may name.
const EXTENSIONS: &[&str] =
    &[FLOAT_ADD, FLOAT_MIN_MAX, BIT_INSTRUCTIONS, LINKONCE_ODR, NO_INTEGER_WRAP];

/// What a module may use.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The version to write. Without one, it is the lowest that serves.
    pub version: Option<Version>,
    /// The extensions that the module may use, or `all`. It declares only those it does use.
    pub extensions: Vec<String>,
}

impl Options {
    /// Whether the module may use an extension.
    pub fn allows(&self, extension: &str) -> bool {
        self.extensions.iter().any(|allowed| allowed == extension || allowed == "all")
    }

    /// Fails on the name of an extension that we do not know.
    pub fn check(&self) -> Result<(), String> {
        match self.extensions.iter().find(|name| *name != "all" && !EXTENSIONS.contains(&&***name))
        {
            Some(name) => Err(format!(
                "the extension `{name}` is unknown; use `all` or {}",
                EXTENSIONS.join(", ")
            )),
            None => Ok(()),
        }
    }

    /// Whether the version that was asked for is this one or a later one.
    pub fn asks_for(&self, version: Version) -> bool {
        self.version >= Some(version)
    }
}
