//! The function that patterns are made for, and the user's choices.

use std::fmt;

use wavefold_analysis::{Integers, Memory, Pointers};
use wavefold_dialects::{ModuleInfo, Signature, prelude::*};
use wavefold_pass::{Facts, FloatAtomics, FunctionScope, Settings};
use wavefold_rewrite::{Match, require};
use wavefold_target::RmwKind;

/// The choices that these patterns take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whether sums of floats may be regrouped.
    pub floats: FloatAtomics,
    /// Whether lanes that share an address issue one atomic, where addresses differ by lane.
    pub group_by_address: bool,
    /// Whether atomics are disguised, so that LLVM's optimizer leaves them as we do.
    pub hide_from_llc: bool,
    /// Whether the backend has no wave operations, so that lanes cannot be combined.
    pub lacks_wave_ops: bool,
    /// A promise that no buffer atomic whose result is used is beyond its buffer's bounds.
    pub buffers_in_bounds: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self::from(&Settings::default())
    }
}

impl Options {
    /// Whether operands may be merged before they meet memory. Minima and maxima round nothing.
    pub(crate) fn check_regrouping(
        self,
        ctx: &Context,
        kind: RmwKind,
        ty: TypeHandle,
    ) -> Match<()> {
        if !self.guards_order_of(kind) {
            return Ok(());
        }
        require!(
            self.floats != FloatAtomics::Exact,
            "a regrouped sum of floats rounds differently",
            REGROUP
        );
        require!(
            !matches!(ty.shape(ctx).0, TypeKind::Float(FloatKind::Half | FloatKind::BFloat)),
            "a regrouped sum of halves or bfloats can be far off",
            REGROUP
        );
        Ok(())
    }

    /// Whether updates of this kind keep their order unless several lanes make them.
    pub(crate) fn guards_order_of(self, kind: RmwKind) -> bool {
        matches!(kind, RmwKind::FAdd | RmwKind::FSub) && self.floats != FloatAtomics::Reassociate
    }
}

pub(crate) const REGROUP: &str = "allow that with `--float-atomics reassociate`";

impl From<&Settings> for Options {
    fn from(settings: &Settings) -> Self {
        Self {
            floats: settings.float_atomics,
            group_by_address: settings.group_by_address,
            hide_from_llc: settings.hide_from_llc,
            lacks_wave_ops: settings.lacks_wave_ops,
            buffers_in_bounds: false,
        }
    }
}

/// A function with a body, and what is known around it.
pub struct Subject<'a> {
    pub(crate) function: Function,
    pub(crate) module: &'a ModuleInfo,
    pub(crate) facts: &'a Facts,
    pub(crate) pointers: Pointers<'a>,
    pub(crate) integers: Integers<'a>,
    signature: Signature,
}

impl fmt::Debug for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subject").field("function", &self.function).finish_non_exhaustive()
    }
}

impl<'a> Subject<'a> {
    /// Bundles a function with its module and its facts.
    pub fn new(
        ctx: &Context,
        function: Function,
        module: &'a ModuleInfo,
        facts: &'a Facts,
    ) -> Self {
        let pointers = Pointers::new(function, module, facts);
        let integers = Integers::new(function, module, facts);
        Self { function, module, facts, pointers, integers, signature: function.signature(ctx) }
    }

    pub(crate) fn of(scope: &FunctionScope<'a>) -> Self {
        let own = Self::new(scope.ctx, scope.function, scope.module, scope.facts);
        Self { pointers: Pointers::of(scope), ..own }
    }

    /// Whether one address may be another cell in each lane.
    pub(crate) fn may_be_private(&self, ctx: &Context, atomic: Atomic) -> bool {
        self.pointers.memory(ctx, atomic.op, atomic.pointer(ctx)).contains(Memory::PRIVATE)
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
