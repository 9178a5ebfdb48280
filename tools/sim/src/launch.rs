//! Describing a launch, and running it.

use wavefold_dialects::prelude::*;
use wavefold_dialects::{Module, Name, SymbolId};
use wavefold_target::{Os, Target, TargetError};

use crate::abi::{self, Grid};
use crate::argument::Argument;
use crate::bytes::Bytes;
use crate::fault::Error;
use crate::image::Image;
use crate::machine::{self, Lanes, Setup};
use crate::outcome::Outcome;
use crate::translate::{self, LdsLayout, Request, Shape, UniformUses};
use crate::{parameters, results};

/// The most work-items of a workgroup, on every chip.
const MAX_GROUP_SIZE: u32 = 1024;

/// A kernel to run, with its grid and arguments. Any function with a body can be launched.
///
/// By default there is one workgroup, of the size that the kernel requires or else of one wave.
#[derive(Clone)]
pub struct Launch<'a> {
    kernel: String,
    pub(crate) groups: Option<[u32; 3]>,
    pub(crate) group_size: Option<[u32; 3]>,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) dynamic_lds: Option<u32>,
    pub(crate) step_limit: Option<u64>,
    target: Target,
    wave_size: Option<u32>,
    seed: Option<u64>,
    helper_lanes: u64,
    allow_undefined: bool,
    uniform_uses: Option<&'a UniformUses<'a>>,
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
            group_size: None,
            arguments: Vec::new(),
            dynamic_lds: None,
            step_limit: None,
            target: Target::generic(),
            wave_size: None,
            seed: None,
            helper_lanes: 0,
            allow_undefined: false,
            uniform_uses: None,
            progress: None,
        }
    }

    /// The number of workgroups along x, y and z.
    #[must_use]
    pub fn groups(self, groups: [u32; 3]) -> Self {
        Self { groups: Some(groups), ..self }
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
        let (id, kernel) = self.find_kernel(ctx, module)?;
        let (setup, image, returned) =
            self.prepare(ctx, module, id, kernel).map_err(|cause| self.refusal(&cause))?;
        let progress = |ended| {
            self.progress.into_iter().for_each(|report| report(ended, setup.grid.group_count()))
        };
        let device = machine::run(&setup, image.global, self.seed, &progress)?;
        let (outcome, undefined) = results::collect(&setup, device, image.outputs, &returned);
        match undefined {
            Some(fault) if !self.allow_undefined => Err(fault.into()),
            _ => Ok(outcome),
        }
    }

    pub(crate) fn refusal(&self, cause: &str) -> Error {
        Error::Launch(format!("cannot launch @{}: {cause}", self.kernel))
    }

    pub(crate) fn find_kernel(
        &self,
        ctx: &Context,
        module: &Module,
    ) -> Result<(SymbolId, Function), Error> {
        let numbered = || module.find(&Name::Number(self.kernel.parse().ok()?));
        let id = module.find(&Name::Text(self.kernel.as_str().into())).or_else(numbered);
        let function = id.and_then(|id| Function::of(ctx, module.loaded(id)?));
        if let Some(found) = id.zip(function.filter(|function| function.entry(ctx).is_some())) {
            return Ok(found);
        }
        let entries = module
            .symbols()
            .filter(|(_, symbol)| symbol.convention.is_entry() && symbol.is_definition);
        let mut names: Vec<_> = entries.map(|(_, symbol)| format!("@{}", symbol.name)).collect();
        if let Some(others) = names.len().checked_sub(10).filter(|&others| others > 0) {
            names.splice(10.., [format!("and {others} more")]);
        }
        let kernels = if names.is_empty() {
            "it has no kernels".into()
        } else {
            format!("its kernels are {}", names.join(", "))
        };
        Err(self.refusal(&format!("the module has no body of that name; {kernels}")))
    }

    pub(crate) fn target_of(
        &self,
        ctx: &Context,
        module: &Module,
        kernel: Function,
    ) -> Result<Target, TargetError> {
        let cpu = kernel.attribute(ctx, "target-cpu").filter(|cpu| !cpu.is_empty());
        let mut target = match &cpu {
            Some(cpu) if **cpu != *self.target.name() => Target::new(cpu)?,
            _ => self.target,
        };
        if let Some(lanes) =
            self.wave_size.filter(|&lanes| cpu.is_none() || target.supports_wave_size(lanes))
        {
            target = target.with_wave_size(lanes)?;
        }
        target =
            target.with_features(&kernel.attribute(ctx, "target-features").unwrap_or_default())?;
        if !module.header.triple.is_empty() {
            target = target.with_os(Os::of_triple(&module.header.triple));
        }
        Ok(module
            .code_object_version()
            .map_or(target, |version| target.with_code_object_version(version)))
    }

    fn grid(
        &self,
        ctx: &Context,
        module: &Module,
        kernel: Function,
        target: &Target,
    ) -> Result<Grid, String> {
        let (required, most) =
            (required_group_size(ctx, module, kernel), most_work_items(ctx, kernel));
        let group_size =
            self.group_size.or(required).unwrap_or([target.wave_size().min(most), 1, 1]);
        let grid = Grid { groups: self.groups.unwrap_or([1; 3]), group_size };
        match (grid.items_per_group(), required) {
            (0, _) => Err("a workgroup has no work-items".into()),
            _ if grid.group_count() == 0 => Err("there are no workgroups".into()),
            (items, _) if items > most => {
                Err(format!("a workgroup has {items} work-items, but can have at most {most}"))
            }
            (_, Some([x, y, z])) if group_size != [x, y, z] => {
                Err(format!("it requires workgroups of {x},{y},{z}"))
            }
            _ => Ok(grid),
        }
    }

    /// Gives what the machine needs, global memory, and the shape of the returned value.
    fn prepare(
        &self,
        ctx: &Context,
        module: &Module,
        id: SymbolId,
        kernel: Function,
    ) -> Result<(Setup, Image, Shape), String> {
        let target = self.target_of(ctx, module, kernel).map_err(|error| error.to_string())?;
        let grid = self.grid(ctx, module, kernel, &target)?;
        let unsupported = |what| format!("the simulator does not support {what}");
        let parameters =
            translate::parameters(ctx, module, kernel, &target).map_err(unsupported)?;
        let result = kernel
            .function_type(ctx)
            .function_parts(ctx)
            .map(|(result, ..)| translate::shape_of(ctx, module, result));
        let returned = result.transpose().map_err(unsupported)?.unwrap_or_default();

        let lds = LdsLayout::new(ctx, module, kernel);
        let mut image = Image::new(lds.first_free_address());
        let (mut arguments, words) =
            parameters::bind(&parameters, &self.arguments, &target, &mut image)?;
        let (dynamic_lds, implicit_arguments) =
            (self.dynamic_lds.unwrap_or(0), abi::KERNEL_ARGUMENTS + arguments.len() as u64);
        let request = Request {
            ctx,
            module,
            kernel: id,
            target,
            implicit_arguments,
            dynamic_lds,
            uniform_uses: self.uniform_uses,
        };
        let (program, static_lds) = translate::translate(&request, kernel, lds, &mut image)?;

        arguments.extend(grid.implicit_arguments(&target, dynamic_lds));
        let packet = grid.dispatch_packet((static_lds as u32).saturating_add(dynamic_lds));
        image.place_constant(
            "the kernel's arguments",
            abi::KERNEL_ARGUMENTS,
            Bytes::defined(&arguments),
        );
        image.place_constant("the dispatch packet", abi::DISPATCH_PACKET, Bytes::defined(&packet));
        image.place_constant("the queue", abi::QUEUE, Bytes::defined(&abi::queue()));
        let mut private = std::mem::take(&mut image.private);
        private.regions = private
            .regions
            .into_iter()
            .map(|region| region.for_each_lane(target.wave_size()))
            .collect();
        let setup = Setup {
            program,
            target,
            grid,
            parameters: words,
            lds: std::mem::take(&mut image.lds),
            private,
            helpers: Lanes(self.helper_lanes),
            step_limit: self.step_limit.unwrap_or(Self::DEFAULT_STEP_LIMIT),
        };
        Ok((setup, image, returned))
    }
}

pub(crate) fn required_group_size(
    ctx: &Context,
    module: &Module,
    kernel: Function,
) -> Option<[u32; 3]> {
    let sides = module.metadata.integers(&kernel.0.metadata(ctx, "reqd_work_group_size")?)?;
    Some(<[i64; 3]>::try_from(sides).ok()?.map(|side| side as u32))
}

pub(crate) fn most_work_items(ctx: &Context, kernel: Function) -> u32 {
    let stated = || {
        kernel.attribute(ctx, "amdgpu-flat-work-group-size")?.split_once(',')?.1.trim().parse().ok()
    };
    stated().unwrap_or(MAX_GROUP_SIZE).min(MAX_GROUP_SIZE)
}
