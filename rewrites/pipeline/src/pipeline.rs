//! From a pipeline string to the passes that run.

use std::fmt;

use wavefold_pass::{Backend, Options, PassInfo, Settings};
use wavefold_rewrite::{PassSpec, parse_pipeline};

use crate::{
    opt::OptFlags,
    table::{DEFAULT, PassTable},
};

/// In tables that have it, this pass makes the atomics of OpenCL's library visible to the others.
const RAISE_OPENCL: &str = "raise-opencl";

const PRIVATIZE: &str = "privatize-atomics";

/// How many of [`DEFAULT`] serve every target.
const PORTABLE: usize = 5;

/// A pipeline that cannot run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PipelineError {
    /// The string cannot be read.
    #[error(transparent)]
    Syntax(#[from] wavefold_rewrite::PipelineError),
    /// No pass has this name.
    #[error("there is no pass `{0}`; --list-passes names them all")]
    UnknownPass(String),
    /// A pass, and what is wrong with its options.
    #[error("`{0}`: {1}")]
    Options(String, String),
}

/// What the IR must become after the named passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exit {
    /// It stays at the stage where they leave it.
    Stage,
    /// LLVM's instructions and AMD's intrinsics.
    Llvm,
    /// The same, with LDS at constant addresses and no tables.
    Mlir,
    /// LLVM's instructions and `gpu` ops.
    Spirv,
}

/// Passes with their options, ready to run on any number of modules. `Display` spells them out.
#[derive(Clone, Debug)]
pub struct Pipeline {
    table: PassTable,
    /// `default` is still one entry.
    specs: Vec<PassSpec>,
}

impl Pipeline {
    /// Reads a pipeline of Wavefold's own passes, in our spelling or `opt`'s.
    pub fn parse(text: &str) -> Result<Self, PipelineError> {
        Self::parse_in(PassTable::default(), text)
    }

    /// Reads a pipeline of the passes in `table`.
    pub fn parse_in(table: PassTable, text: &str) -> Result<Self, PipelineError> {
        Self::parse_with(text, table, &OptFlags::default())
    }

    /// The same, with the flags that configure `opt`'s passes.
    pub fn parse_with(
        text: &str,
        table: PassTable,
        flags: &OptFlags,
    ) -> Result<Self, PipelineError> {
        let specs: Vec<_> =
            parse_pipeline(text)?.into_iter().flat_map(|spec| flags.translate(spec)).collect();
        for spec in &specs {
            let options = match table.find(&spec.name) {
                Some(pass) => pass.options,
                None if spec.name == "default" => &[],
                None => return Err(PipelineError::UnknownPass(spec.name.clone())),
            };
            Options::new(options, &spec.options)
                .map_err(|error| PipelineError::Options(spec.name.clone(), error))?;
        }
        Ok(Self { table, specs })
    }

    /// Whether it names no pass.
    pub fn is_empty(&self) -> bool {
        self.specs.is_empty()
    }

    /// Whether it runs this pass.
    pub fn contains(&self, name: &str) -> bool {
        self.steps().iter().any(|(pass, _)| pass.name == name)
    }

    fn expand(&self, default: &[&str]) -> Vec<PassSpec> {
        let expand = |spec: &PassSpec| match spec.name.as_str() {
            "default" => default.iter().map(|name| PassSpec::new(name)).collect(),
            _ => vec![spec.clone()],
        };
        self.specs.iter().flat_map(expand).collect()
    }

    /// Adds `raise` and the lowerings that `exit` needs. `portable` says that the module is bound
    /// for SPIR-V whatever the exit, so that `default` stops after the portable stages.
    #[must_use]
    pub fn completed(&self, exit: Exit, portable: bool) -> Self {
        let portable = portable || exit == Exit::Spirv;
        let mut specs = self.expand(if portable { &DEFAULT[..PORTABLE] } else { &DEFAULT });
        // A pass that only prints should see the input as it is.
        let only_looks = |spec: &PassSpec| spec.name.starts_with("print-");
        if let Some(first) =
            specs.iter().position(|spec| !only_looks(spec)).or((exit == Exit::Spirv).then_some(0))
            && specs.get(first).is_none_or(|spec| spec.name != "raise")
        {
            specs.insert(first, PassSpec::new("raise"));
        }
        if let Some(raise) = specs.iter().position(|spec| spec.name == "raise")
            && portable
            && self.table.find(RAISE_OPENCL).is_some()
        {
            specs.insert(raise + 1, PassSpec::new(RAISE_OPENCL));
        }
        let needed: &[&str] = match exit {
            Exit::Stage | Exit::Spirv => &[],
            _ if portable => &["convert-to-llvm"],
            _ => &["lower-lds", "lower-wave", "convert-to-llvm"],
        };
        // `default` has them all, in this order, and only its own passes between them.
        let ends_lowered =
            !portable && self.specs.last().is_some_and(|spec| spec.name == "default");
        for name in needed.iter().filter(|_| !ends_lowered) {
            if specs.last().is_none_or(|spec| spec.name != *name) {
                specs.push(PassSpec::new(name));
            }
        }
        if !portable && specs.iter().any(|spec| spec.name == "lower-wave") {
            let stamp = PassSpec::new("stamp-target");
            match self.is_empty() {
                // Stored text keeps its attributes, but for the functions that are lowered only now.
                true => specs.insert(0, stamp.with("wave-size", "wave-ops")),
                false => specs.push(stamp),
            }
        }
        if exit == Exit::Mlir {
            for spec in &mut specs {
                match spec.name.as_str() {
                    "pack-lds" => {
                        *spec = spec.clone().with("strategy", "fixed").with("tables", "false")
                    }
                    "lower-lds" => *spec = spec.clone().with("addresses", "constant"),
                    _ => {}
                }
            }
        }
        Self { table: self.table.clone(), specs }
    }

    /// Like [`Pipeline::completed`], for LLVM IR, which has no op that must be lowered.
    #[doc(hidden)]
    #[must_use]
    pub fn completed_for_llvm_input(&self, exit: Exit, portable: bool, stamps: bool) -> Self {
        let mut completed = self.completed(exit, portable);
        if self.is_empty() && exit != Exit::Spirv {
            completed.specs.retain(|spec| stamps && spec.name == "stamp-target");
        }
        // Such output serves any wave size, as `opt`'s does.
        let is_free = |spec: &PassSpec| {
            matches!(&*spec.name, "pack-lds" | "lower-lds") || spec.name.starts_with("print-")
        };
        if let Some(stamp) = completed.specs.last_mut().filter(|spec| spec.name == "stamp-target")
            && self.specs.iter().all(is_free)
        {
            *stamp = stamp.clone().with("wave-size", "given");
        }
        completed
    }

    /// The pipeline between two of its table's passes.
    #[doc(hidden)]
    #[must_use]
    pub fn between(mut self, first: Option<&str>, last: Option<&str>) -> Self {
        let known = |name: &&str| self.table.find(name).is_some();
        self.specs.splice(0..0, first.filter(known).map(PassSpec::new));
        self.specs.extend(last.filter(known).map(PassSpec::new));
        self
    }

    /// With the pass that [`Settings::per_workgroup`] asks for, if this combines atomics for AMD's
    /// chips. It adds LDS and atomics, so it runs before either is lowered.
    pub(crate) fn for_settings(&self, settings: &Settings) -> Self {
        let mut specs = self.expand(&DEFAULT);
        let lowers = |spec: &PassSpec| {
            matches!(&*spec.name, "accumulate-atomics" | "aggregate-atomics" | "pack-lds")
        };
        if settings.per_workgroup
            && settings.backend == Backend::Amdgpu
            && !self.contains(PRIVATIZE)
            && self.contains("aggregate-atomics")
            && let Some(place) = specs.iter().position(lowers)
        {
            specs.insert(place, PassSpec::new(PRIVATIZE));
        }
        Self { table: self.table.clone(), specs }
    }

    pub(crate) fn steps(&self) -> Vec<(PassInfo, Options)> {
        let step = |spec: PassSpec| {
            let pass = *self.table.find(&spec.name).expect("checked when it was read");
            (pass, Options::new(pass.options, &spec.options).expect("checked when it was read"))
        };
        self.expand(&DEFAULT).into_iter().map(step).collect()
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.specs.iter().map(PassSpec::to_string).collect::<Vec<_>>().join(","))
    }
}
