//! The capabilities, extensions and version that a module needs.

use std::collections::BTreeSet;

use pliron_spirv::spirv::{Capability, Op};
use wavefold_rewrite::{Match, require};

use super::words::{Section, string};
use crate::{Version, options};

pub(super) struct Requirements {
    capabilities: BTreeSet<Capability>,
    extensions: BTreeSet<&'static str>,
    lowest: Version,
    asked: Option<Version>,
}

impl Requirements {
    pub fn new(asked: Option<Version>) -> Self {
        let capabilities = [Capability::Addresses, Capability::Kernel].into();
        Self { capabilities, extensions: BTreeSet::new(), lowest: Version::V1_0, asked }
    }

    pub fn version(&self) -> Version {
        self.asked.unwrap_or(self.lowest)
    }

    pub fn extension(&mut self, name: &'static str) {
        self.extensions.insert(name);
    }

    /// Requests a capability, with the version or the extension that brings it.
    pub fn capability(&mut self, capability: Capability) -> Match<()> {
        use Capability::*;
        if !self.capabilities.insert(capability) {
            return Ok(());
        }
        let mut version = Version::V1_0;
        match capability {
            AtomicFloat32AddEXT | AtomicFloat64AddEXT => self.extension(options::FLOAT_ADD),
            AtomicFloat32MinMaxEXT | AtomicFloat64MinMaxEXT => {
                self.extension(options::FLOAT_MIN_MAX);
            }
            BitInstructions => self.extension(options::BIT_INSTRUCTIONS),
            SubgroupDispatch => version = Version::V1_1,
            _ if (GroupNonUniform..=GroupNonUniformQuad).contains(&capability) => {
                version = Version::V1_3;
            }
            _ => {}
        }
        self.lowest = self.lowest.max(version);
        require!(
            version <= self.version(),
            format!(
                "the capability `{capability:?}` needs SPIR-V {version}, and {} was asked for",
                self.version()
            )
        );
        Ok(())
    }

    pub fn write(&self, out: &mut Section) -> Match<()> {
        for capability in &self.capabilities {
            out.push(Op::Capability, &[&[*capability as u32]])?;
        }
        self.extensions.iter().try_for_each(|name| out.push(Op::Extension, &[&string(name)]))
    }
}
