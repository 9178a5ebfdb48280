//! The function that patterns are made for, and the user's choices.

use wavefold_dialects::{ModuleInfo, Signature, prelude::*};
use wavefold_pass::{Facts, FloatAtomics, Settings};
use wavefold_rewrite::{Match, require};
use wavefold_target::RmwKind;

/// The choices that these patterns take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whether sums of floats may be regrouped.
    pub floats: FloatAtomics,
    /// Whether lanes that share an address issue one atomic, where addresses differ by lane.
    pub group_by_address: bool,
    /// Whether a combined atomic is disguised, so that LLVM's optimizer leaves it alone.
    pub hide_from_llc: bool,
    /// Whether the backend has no wave operations, so that lanes cannot be combined.
    pub lacks_wave_ops: bool,
}

impl Options {
    /// Whether operands may be merged before they meet memory. Minima and maxima round nothing.
    pub(crate) fn check_regrouping(self, kind: RmwKind) -> Match<()> {
        require!(
            self.floats == FloatAtomics::Reassociate
                || !matches!(kind, RmwKind::FAdd | RmwKind::FSub),
            "a regrouped sum of floats rounds differently",
            "allow that with `--float-atomics reassociate`"
        );
        Ok(())
    }
}

impl From<&Settings> for Options {
    fn from(settings: &Settings) -> Self {
        Self {
            floats: settings.float_atomics,
            group_by_address: settings.group_by_address,
            hide_from_llc: settings.hide_from_llc,
            lacks_wave_ops: settings.lacks_wave_ops,
        }
    }
}

/// A function with a body, and what is known around it.
#[derive(Debug)]
pub struct Subject<'a> {
    pub(crate) function: Function,
    pub(crate) module: &'a ModuleInfo,
    pub(crate) facts: &'a Facts,
    pub(crate) signature: Signature,
}

impl<'a> Subject<'a> {
    /// Bundles a function with its module and its facts.
    pub fn new(
        ctx: &Context,
        function: Function,
        module: &'a ModuleInfo,
        facts: &'a Facts,
    ) -> Self {
        Self { function, module, facts, signature: function.signature(ctx) }
    }

    /// The lanes in a wave, which SPIR-V leaves to the device.
    pub(crate) fn wave_size(&self) -> Option<u32> {
        (!self.facts.spirv).then(|| self.facts.target.wave_size())
    }

    pub(crate) fn has_attribute(&self, key: &str) -> bool {
        self.signature.attributes.get(key).is_some()
    }

    pub(crate) fn check_optimizable(&self) -> Match<()> {
        require!(!self.facts.optnone, "the function is `optnone`", "compile it with optimization");
        Ok(())
    }

    pub(crate) fn check_float_environment(&self, kind: RmwKind) -> Match<()> {
        require!(
            !(kind.is_float() && self.facts.strictfp),
            "float operations keep their order and rounding under `strictfp`",
            "use the default floating-point environment in this function"
        );
        Ok(())
    }
}
