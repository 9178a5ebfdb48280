//! Describing a launch, and running it.

use std::collections::BTreeMap;

use wavefold_dialects::Module;
use wavefold_dialects::prelude::*;
use wavefold_target::Target;

use crate::argument::{Argument, Buffer};
use crate::fault::Error;
use crate::incident::Incident;
use crate::machine::{self, Races};
use crate::outcome::{Outcome, Output};
use crate::results::Run;
use crate::translate::UniformUses;
use crate::{fingerprint, profile, results};

/// A kernel to run, with its grid and arguments. Any function with a body can be launched.
///
/// By default there is one workgroup, of the size that the kernel requires or else of one wave.
#[derive(Clone)]
pub struct Launch<'a> {
    pub(crate) kernel: String,
    pub(crate) groups: Option<[u32; 3]>,
    pub(crate) grid_size: Option<[u32; 3]>,
    pub(crate) group_size: Option<[u32; 3]>,
    pub(crate) arguments: Vec<Argument>,
    /// Made-up contents for variables, and the buffers that made-up pointers name.
    pub(crate) supplies: BTreeMap<Output, Buffer>,
    pub(crate) dynamic_lds: Option<u32>,
    pub(crate) step_limit: Option<u64>,
    pub(crate) target: Target,
    pub(crate) wave_size: Option<u32>,
    seed: Option<u64>,
    pub(crate) helper_lanes: u64,
    allow_undefined: bool,
    pub(crate) races: Races,
    profile: bool,
    pub(crate) uniform_uses: Option<&'a UniformUses<'a>>,
    progress: Option<&'a dyn Fn(u64, u64)>,
}

impl<'a> Launch<'a> {
    /// The instructions that one workgroup may run, unless [`step_limit`](Self::step_limit) says
    /// otherwise.
    pub const DEFAULT_STEP_LIMIT: u64 = 10_000_000;

    /// A launch of the function that LLVM calls `@kernel`.
    pub fn new(kernel: &str) -> Self {
        Self {
            kernel: kernel.into(),
            groups: None,
            grid_size: None,
            group_size: None,
            arguments: Vec::new(),
            supplies: BTreeMap::new(),
            dynamic_lds: None,
            step_limit: None,
            target: Target::generic(),
            wave_size: None,
            seed: None,
            helper_lanes: 0,
            allow_undefined: false,
            races: Races::default(),
            profile: false,
            uniform_uses: None,
            progress: None,
        }
    }

    /// The number of workgroups along x, y and z.
    #[must_use]
    pub fn groups(self, groups: [u32; 3]) -> Self {
        Self { groups: Some(groups), grid_size: None, ..self }
    }

    /// The number of work-items along x, y and z, in place of [`groups`](Self::groups). The last
    /// workgroups are ragged where their size does not divide it.
    #[must_use]
    pub fn grid_size(self, items: [u32; 3]) -> Self {
        Self { grid_size: Some(items), ..self }
    }

    /// The number of work-items in a workgroup along x, y and z.
    #[must_use]
    pub fn group_size(self, size: [u32; 3]) -> Self {
        Self { group_size: Some(size), ..self }
    }

    /// Adds the argument for the next parameter: a number, a vector of numbers as a buffer, or
    /// any other [`Argument`].
    #[must_use]
    pub fn arg(mut self, argument: impl Into<Argument>) -> Self {
        self.arguments.push(argument.into());
        self
    }

    /// The bytes of LDS that the kernel's unsized arrays share.
    #[must_use]
    pub fn dynamic_lds(self, bytes: u32) -> Self {
        Self { dynamic_lds: Some(bytes), ..self }
    }

    /// The chip and its wave size. A kernel's own `target-cpu` and `target-features` win.
    #[must_use]
    pub fn target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// The wave size. It yields to a kernel's own `target-features`, and to its own chip if that
    /// lacks such waves.
    #[must_use]
    pub fn wave_size(self, lanes: u32) -> Self {
        Self { wave_size: Some(lanes), ..self }
    }

    /// Lets waves take turns, and lanes carry out an atomic, in an order drawn from `seed`.
    ///
    /// Without one, workgroups and waves run from the first up and switch only at a barrier or
    /// when they spin, and lanes ascend within an atomic.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Makes the lanes in `mask` a pixel shader's helpers in every wave: they run, but are not
    /// live, and their stores and atomics reach only private memory.
    #[must_use]
    pub fn helper_lanes(self, mask: u64) -> Self {
        Self { helper_lanes: mask, ..self }
    }

    /// The instructions that one workgroup may run.
    #[must_use]
    pub fn step_limit(self, instructions: u64) -> Self {
        Self { step_limit: Some(instructions), ..self }
    }

    /// Gives poison in the results as [`Number::Undefined`](crate::Number::Undefined), where it
    /// would otherwise be a fault.
    #[must_use]
    pub fn allow_undefined_results(self) -> Self {
        Self { allow_undefined: true, ..self }
    }

    /// Whether a race is a fault. By default it is one of the outcome's warnings.
    #[must_use]
    pub fn races(self, races: Races) -> Self {
        Self { races, ..self }
    }

    /// Asks for [`Outcome::profile`].
    #[must_use]
    pub fn profile(self) -> Self {
        Self { profile: true, ..self }
    }

    /// Checks a uniformity analysis: it is a fault if an operand for which `is_uniform` holds,
    /// given its op and index, ever differs between active lanes.
    #[must_use]
    pub fn expect_uniform(self, is_uniform: &'a dyn Fn(OpPtr, usize) -> bool) -> Self {
        Self { uniform_uses: Some(is_uniform), ..self }
    }

    /// Calls `report` now and then with the workgroups that have ended, and the number of all.
    #[must_use]
    pub fn on_progress(self, report: &'a dyn Fn(u64, u64)) -> Self {
        Self { progress: Some(report), ..self }
    }

    /// Runs the kernel in a module whose ops are all loaded.
    ///
    /// # Errors
    /// If the launch does not fit the kernel, or the kernel faults.
    pub fn run(&self, ctx: &Context, module: &Module) -> Result<Outcome, Error> {
        let Run { outcome, fault, .. } = self.attempt(ctx, module)?;
        fault.map_or(Ok(outcome), |(fault, _)| Err(fault.into()))
    }

    /// A number that is the same for two modules if the launch does just the same in both, so that
    /// one need not run. It holds within one process.
    ///
    /// # Errors
    /// If the launch does not fit the kernel.
    pub fn fingerprint(&self, ctx: &Context, module: &Module) -> Result<u64, Error> {
        let (setup, image, _) = self.prepared(ctx, module)?;
        Ok(fingerprint::of(&setup, &image.global))
    }

    pub(crate) fn attempt(&self, ctx: &Context, module: &Module) -> Result<Run, Error> {
        let (setup, image, returned) = self.prepared(ctx, module)?;
        let progress = |ended| {
            self.progress.into_iter().for_each(|report| report(ended, setup.grid.group_count()))
        };
        let (mut device, ran) = machine::run(&setup, image.global, self.seed, &progress);
        let seen = results::inputs_seen(&device);
        let (mut outcome, undefined) =
            results::collect(&setup, &mut device, image.outputs, &returned);
        let fault = |incident: Incident| results::fault(ctx, module, &setup, incident);
        let ops: Vec<_> = setup.program.sites.iter().map(|&(op, _)| op).collect();
        outcome.warnings = device.warnings.into_iter().map(fault).collect();
        if self.profile {
            outcome.profile = profile::lines(ctx, module, ops.iter().copied(), &device.costs);
        }
        let incident = ran.err().or(undefined.filter(|_| !self.allow_undefined));
        let fault = incident.map(|incident| {
            let op = ops[incident.at.site.0 as usize];
            (fault(*incident).into(), op)
        });
        let fixed = setup.lds.regions.iter().filter(|region| !region.is_dynamic_lds);
        let static_lds = fixed.map(|region| region.size).sum();
        Ok(Run { outcome, fault, miss: device.miss, seen, ops, static_lds })
    }
}
