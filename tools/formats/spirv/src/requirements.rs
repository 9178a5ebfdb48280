//! The capabilities, extensions and version that a module needs.

use std::collections::BTreeSet;

use spirv::{Capability, Op};
use wavefold_spirv_dialect::{Instruction, Version, options};

use crate::words::{Section, string};

pub(crate) struct Requirements {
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
    pub fn capability(&mut self, capability: Capability) -> Result<(), String> {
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
        if version > self.version() {
            return Err(format!(
                "the capability `{capability:?}` needs SPIR-V {version}, and {} was asked for",
                self.version()
            ));
        }
        Ok(())
    }

    /// Requests what an instruction needs. `is_wide` says that it works on 64 bits.
    pub fn instruction(&mut self, instruction: &Instruction, is_wide: bool) -> Result<(), String> {
        use Capability::*;
        let opcode = instruction.opcode();
        let within = |first, last| (first..=last).contains(&opcode);
        let capability = match opcode {
            Op::AtomicFAddEXT if is_wide => AtomicFloat64AddEXT,
            Op::AtomicFAddEXT => AtomicFloat32AddEXT,
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT if is_wide => AtomicFloat64MinMaxEXT,
            Op::AtomicFMinEXT | Op::AtomicFMaxEXT => AtomicFloat32MinMaxEXT,
            Op::BitReverse => BitInstructions,
            Op::ConstantSampler => LiteralSampler,
            Op::GroupNonUniformElect => GroupNonUniform,
            Op::GroupNonUniformShuffle | Op::GroupNonUniformShuffleXor => GroupNonUniformShuffle,
            Op::GroupNonUniformShuffleUp | Op::GroupNonUniformShuffleDown => {
                GroupNonUniformShuffleRelative
            }
            _ if within(Op::AtomicLoad, Op::AtomicXor) && is_wide => Int64Atomics,
            _ if within(Op::GroupAll, Op::GroupSMax) => Groups,
            _ if within(Op::GroupNonUniformAll, Op::GroupNonUniformAllEqual) => GroupNonUniformVote,
            _ if within(Op::GroupNonUniformBroadcast, Op::GroupNonUniformBallotFindMSB) => {
                GroupNonUniformBallot
            }
            _ if within(Op::GroupNonUniformIAdd, Op::GroupNonUniformLogicalXor) => {
                if let [_scope, _lanes, _value, _cluster] = instruction.slots() {
                    self.capability(GroupNonUniformClustered)?;
                }
                GroupNonUniformArithmetic
            }
            _ => return Ok(()),
        };
        self.capability(capability)
    }

    pub fn write(&self, out: &mut Section) -> Result<(), String> {
        for capability in &self.capabilities {
            out.push(Op::Capability, &[&[*capability as u32]])?;
        }
        self.extensions.iter().try_for_each(|name| out.push(Op::Extension, &[&string(name)]))
    }
}
