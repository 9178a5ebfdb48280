//! What the user says for a whole run.

use std::collections::BTreeSet;

use wavefold_dialects::{Convention, ModuleInfo, Symbol};
use wavefold_target::{MemoryHints, Target};

/// Whether rewrites may change the order in which floats add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FloatAtomics {
    /// Sums of floats and doubles are regrouped only where several lanes update one address, so
    /// that their order was open anyway.
    #[default]
    Contended,
    /// They always may: in a lane's own cell, and in halves and bfloats too.
    Reassociate,
    /// The result equals some serial order, bit for bit.
    Exact,
}

/// Where the lowered code goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// To LLVM's AMDGPU target.
    #[default]
    Amdgpu,
    /// To SPIR-V, where the subgroup size is unknown and AMD's ops do not exist.
    Spirv,
}

/// Choices, and the facts that a module may not state. What a function states wins.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The chip. Without one, only what every chip can do is used.
    pub target: Option<Target>,
    /// LLVM's target features, such as `-xnack,+cumode`.
    pub features: String,
    /// The lanes in a wave, on chips that have a choice.
    pub wave_size: Option<u32>,
    /// Functions that are kernels though they have no calling convention yet.
    pub kernels: BTreeSet<String>,
    /// The exact size of every kernel's workgroup.
    pub group_size: Option<[u32; 3]>,
    /// Whether each pointer parameter of a kernel is `noalias`: memory that the kernel writes
    /// through one, it reaches in no other way.
    pub noalias_parameters: bool,
    /// Promises that hold for the memory of every atomic.
    pub hints: MemoryHints,
    /// Whether float atomics may be reassociated.
    pub float_atomics: FloatAtomics,
    /// Whether lanes that share an address issue one atomic, where addresses differ by lane.
    pub group_by_address: bool,
    /// Whether global atomics may gather in LDS, which the workgroup then flushes once.
    pub per_workgroup: bool,
    /// Whether a combined atomic is disguised, so that LLVM does not combine it again. On by
    /// default; switch it off only together with LLVM's atomic optimizer.
    pub hide_from_llc: bool,
    /// Where the lowered code goes.
    pub backend: Backend,
    /// Whether the backend has no wave operations, as SPIR-V before 1.3.
    pub lacks_wave_ops: bool,
    /// Whether passes gather what only a report needs.
    pub report: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            target: None,
            features: String::new(),
            wave_size: None,
            kernels: BTreeSet::new(),
            group_size: None,
            noalias_parameters: false,
            hints: MemoryHints::default(),
            float_atomics: FloatAtomics::default(),
            group_by_address: false,
            per_workgroup: false,
            hide_from_llc: true,
            backend: Backend::default(),
            lacks_wave_ops: false,
            report: false,
        }
    }
}

impl Settings {
    /// Settings for one chip, such as `Target::new("gfx90a")?`.
    pub fn new(target: Target) -> Self {
        Self { target: Some(target), ..Self::default() }
    }

    /// Adds to [`Settings::kernels`].
    #[must_use]
    pub fn kernel(mut self, name: &str) -> Self {
        self.kernels.insert(name.into());
        self
    }

    /// Sets [`Settings::group_size`].
    #[must_use]
    pub fn group_size(self, size: [u32; 3]) -> Self {
        Self { group_size: Some(size), ..self }
    }

    /// Sets [`Settings::noalias_parameters`].
    #[must_use]
    pub fn noalias_parameters(self, noalias_parameters: bool) -> Self {
        Self { noalias_parameters, ..self }
    }

    /// Sets [`Settings::hints`].
    #[must_use]
    pub fn hints(self, hints: MemoryHints) -> Self {
        Self { hints, ..self }
    }

    /// Sets [`Settings::float_atomics`].
    #[must_use]
    pub fn float_atomics(self, float_atomics: FloatAtomics) -> Self {
        Self { float_atomics, ..self }
    }

    /// Sets [`Settings::group_by_address`].
    #[must_use]
    pub fn group_by_address(self, group_by_address: bool) -> Self {
        Self { group_by_address, ..self }
    }

    /// Sets [`Settings::per_workgroup`].
    #[must_use]
    pub fn per_workgroup(self, per_workgroup: bool) -> Self {
        Self { per_workgroup, ..self }
    }

    /// Sets [`Settings::hide_from_llc`].
    #[must_use]
    pub fn hide_from_llc(self, hide_from_llc: bool) -> Self {
        Self { hide_from_llc, ..self }
    }

    /// Sets [`Settings::report`].
    #[must_use]
    pub fn report(self, report: bool) -> Self {
        Self { report, ..self }
    }

    /// The role of a function, by its calling convention or by [`Settings::kernels`].
    pub fn convention(&self, symbol: &Symbol) -> Convention {
        let is_named = symbol.name.as_text().is_some_and(|name| self.kernels.contains(name));
        if is_named { Convention::Kernel } else { symbol.convention }
    }

    /// Whether the code is bound for SPIR-V, by [`Settings::backend`] or by its triple.
    pub fn is_spirv(&self, module: &ModuleInfo) -> bool {
        self.backend == Backend::Spirv || module.header.is_spirv()
    }
}
