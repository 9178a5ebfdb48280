//! What is known of one function, from its attributes and the settings.

use pliron::{context::Context, input_error, result::Result};
use wavefold_dialects::{Attributes, Convention, Function, ModuleInfo, OpExt};
use wavefold_target::{MemoryHints, Os, Target, TargetError};

use crate::Settings;

/// What float instructions do with denormal results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Denormals {
    /// They are kept.
    Ieee,
    /// They become zero.
    Flushed,
    /// The mode is set at run time, or differs between inputs and results.
    Unknown,
}

impl Denormals {
    fn of(mode: &str) -> Self {
        let (output, input) = mode.split_once(',').unwrap_or((mode, mode));
        match output {
            _ if output != input => Self::Unknown,
            "ieee" | "" => Self::Ieee,
            "preserve-sign" | "positive-zero" => Self::Flushed,
            _ => Self::Unknown,
        }
    }
}

/// The target and the promises that hold in one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Facts {
    /// Its chip; [`Target::generic`] if nobody named one.
    pub target: Target,
    /// Its role.
    pub convention: Convention,
    /// Whether it is a kernel that the module also calls, so that nothing holds of its parameters.
    pub is_called: bool,
    /// Whether all its pointer parameters are `noalias`, by [`Settings::noalias_parameters`].
    pub noalias_parameters: bool,
    /// Whether it is bound for SPIR-V.
    pub spirv: bool,
    /// Whether its address spaces have SPIR's numbers: 0 private, 1 global, 2 constant, 3 workgroup, 4 generic.
    pub spir_spaces: bool,
    /// Whether the module must stay stock pliron-llvm.
    pub stock: bool,
    /// The size of its workgroup. Without [`Facts::uniform_groups`], a last one may be smaller.
    pub group_size: Option<[u32; 3]>,
    /// Whether every workgroup of the grid has the same size.
    pub uniform_groups: bool,
    /// The most work-items that its workgroup has.
    pub max_group_size: u32,
    /// Promises that hold for the memory of every atomic.
    pub hints: MemoryHints,
    /// The denormal mode of `float`.
    pub f32_denormals: Denormals,
    /// The denormal mode of the other float types.
    pub other_denormals: Denormals,
    /// `optnone`: only lowerings that must happen may touch it.
    pub optnone: bool,
    /// `strictfp`: float operations keep their order and rounding.
    pub strictfp: bool,
}

const LARGEST_GROUP: u32 = 1024;

fn target_of(
    attributes: &Attributes,
    module: &ModuleInfo,
    settings: &Settings,
) -> std::result::Result<Target, TargetError> {
    if module.header.is_spirv() {
        return Ok(Target::generic());
    }
    let stated = |key| attributes.get(key).filter(|value| !value.is_empty());
    let triple = module.header.amdgpu();
    let own = match stated("target-cpu") {
        Some(cpu) => Some(Target::new(cpu)?),
        None => triple.map_or(Ok(None), |triple| triple.chip())?,
    };
    let mut target = match (own, settings.target) {
        // The settings may add `xnack` and the like to the chip, and pick one of a triple's family.
        (Some(own), Some(given))
            if stated("target-cpu").map_or(own.covers(&given), |cpu| {
                !cpu.contains(':') && own.name() == given.name()
            }) =>
        {
            given
        }
        (own, given) => own.or(given).unwrap_or_default(),
    };
    // The flags yield to a function on another chip, which may lack what they ask for.
    if let Some(lanes) =
        settings.wave_size.filter(|lanes| own.is_none() || target.supports_wave_size(*lanes))
    {
        target = target.with_wave_size(lanes)?;
    }
    target = target.with_features(&settings.features)?;
    target = target.with_features(stated("target-features").unwrap_or_default())?;
    if let Some(version) = module.code_object_version() {
        target = target.with_code_object_version(version);
    }
    Ok(target.with_os(triple.map_or(Os::Unknown, |triple| triple.os())))
}

impl Facts {
    /// Whether only the runtime starts it, so that all lanes get the same arguments from the host.
    pub fn is_launched(&self) -> bool {
        self.convention == Convention::Kernel && !self.is_called
    }

    /// The facts of a function, which may be a declaration. Fails on a chip that we do not know.
    pub fn of(
        ctx: &Context,
        function: Function,
        module: &ModuleInfo,
        settings: &Settings,
    ) -> Result<Self> {
        let identifier = function.identifier(ctx);
        let attributes = function.signature(ctx).attributes;
        let target = target_of(&attributes, module, settings).map_err(|error| {
            input_error!(
                function.0.location(ctx),
                "{}: {}",
                module.display_name(&identifier),
                error
            )
        })?;
        let convention = module
            .symbol(&identifier)
            .map_or(Convention::Callable, |symbol| settings.convention(symbol));

        let is_kernel = convention == Convention::Kernel;
        let is_called = is_kernel && module.id(&identifier).is_some_and(|id| module.is_called(id));
        let is_launched = is_kernel && !is_called;

        let required = function
            .0
            .metadata(ctx, "reqd_work_group_size")
            .and_then(|node| module.metadata.integers(&node));
        let required = required
            .and_then(|sizes| <[i64; 3]>::try_from(sizes).ok())
            .map(|sizes| sizes.map(|size| size as u32));
        let given = settings.group_size.filter(|_| is_launched);
        // A kernel that is called runs in the workgroups of its caller.
        let group_size = required.or(given).filter(|_| !is_called);
        // LLVM 22 writes "true" or "false". LLVM 23 writes no value, or no attribute.
        let uniform_groups = attributes
            .get("uniform-work-group-size")
            .map_or(given.is_some(), |value| value != "false" && !is_called);
        let stated_max = attributes
            .get("amdgpu-flat-work-group-size")
            .filter(|_| !is_called)
            .and_then(|range| range.split_once(',')?.1.trim().parse().ok());
        let exact_max = group_size.map(|[x, y, z]| x.saturating_mul(y).saturating_mul(z));

        // The reader respells LLVM 23's attribute. A stock module holds it as a number, 0 for IEEE.
        let unstated = match attributes.get("denormal_fpenv") {
            None | Some("0") => Denormals::Ieee,
            Some(_) => Denormals::Unknown,
        };
        let other_denormals = attributes.get("denormal-fp-math").map_or(unstated, Denormals::of);
        Ok(Self {
            target,
            convention,
            is_called,
            noalias_parameters: settings.noalias_parameters && is_launched,
            spirv: settings.is_spirv(module),
            spir_spaces: module.header.is_spirv(),
            stock: module.is_stock,
            group_size,
            uniform_groups,
            max_group_size: exact_max.or(stated_max).unwrap_or(LARGEST_GROUP),
            hints: settings.hints,
            f32_denormals: attributes
                .get("denormal-fp-math-f32")
                .map_or(other_denormals, Denormals::of),
            other_denormals,
            optnone: attributes.get("optnone").is_some(),
            strictfp: attributes.get("strictfp").is_some(),
        })
    }
}
