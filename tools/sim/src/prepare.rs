//! From the description of a launch to what the machine needs.

use wavefold_dialects::prelude::*;
use wavefold_dialects::{Module, Name, SymbolId};
use wavefold_target::{Os, Target, TargetError};

use crate::abi::{self, Grid};
use crate::bytes::Bytes;
use crate::fault::Error;
use crate::image::{Home, Image};
use crate::lanes::Lanes;
use crate::launch::Launch;
use crate::machine::Setup;
use crate::outcome::Output;
use crate::parameters;
use crate::shape::Shape;
use crate::translate::{self, LdsLayout, Request};

/// The most work-items of a workgroup, on every chip.
const MAX_GROUP_SIZE: u32 = 1024;

impl Launch<'_> {
    pub(crate) fn prepared(
        &self,
        ctx: &Context,
        module: &Module,
    ) -> Result<(Setup, Image, Shape), Error> {
        let (id, kernel) = self.find_kernel(ctx, module)?;
        self.prepare(ctx, module, id, kernel).map_err(|cause| self.refusal(&cause))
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
        let mut grid =
            Grid { groups: self.groups.unwrap_or([1; 3]), group_size, remainders: [0; 3] };
        if let Some(items) = self.grid_size.filter(|_| grid.items_per_group() > 0) {
            grid.groups = std::array::from_fn(|axis| items[axis].div_ceil(group_size[axis]));
            grid.remainders = std::array::from_fn(|axis| items[axis] % group_size[axis]);
        }
        let is_uniform =
            kernel.attribute(ctx, "uniform-work-group-size").is_some_and(|it| &*it != "false");
        match (grid.items_per_group(), required) {
            (0, _) => Err("a workgroup has no work-items".into()),
            _ if grid.group_count() == 0 => Err("there are no workgroups".into()),
            (items, _) if items > most => {
                Err(format!("a workgroup has {items} work-items, but can have at most {most}"))
            }
            (_, Some([x, y, z])) if group_size != [x, y, z] => {
                Err(format!("it requires workgroups of {x},{y},{z}"))
            }
            _ if is_uniform && grid.remainders != [0; 3] => {
                Err("its \"uniform-work-group-size\" rules out a ragged last workgroup".into())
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
        for (output, buffer) in &self.supplies {
            if let Output::Pointee(number) = *output {
                let base = abi::pointee_address(number) - buffer.start as u64;
                image.place_buffer(Home::Global, base, output.clone(), buffer);
            }
        }
        let (dynamic_lds, implicit_arguments) =
            (self.dynamic_lds.unwrap_or(0), abi::KERNEL_ARGUMENTS + arguments.len() as u64);
        let request = Request {
            ctx,
            module,
            kernel: id,
            target,
            implicit_arguments,
            dynamic_lds,
            supplies: &self.supplies,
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
            // In SPIR, address 0 is null.
            stack_start: if module.header.is_spirv() { 256 } else { 0 },
            races: self.races,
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
