//! Finds the device code in a module, and the chip that it is for.

use melior::Context;
use melior::ir::{
    attribute::ArrayAttribute,
    operation::{OperationLike, OperationMutLike},
};
use wavefold_pass::Settings;
use wavefold_target::{Target, default_data_layout};

use crate::{
    Error,
    ffi::{self, Op},
    ops,
};

const TRIPLE: &str = "amdgcn-amd-amdhsa";

/// The text of each target of a `gpu.module`.
fn targets(module: Op) -> Vec<String> {
    let targets =
        module.attribute("targets").ok().and_then(|list| ArrayAttribute::try_from(list).ok());
    let elements =
        targets.iter().flat_map(|list| (0..list.len()).flat_map(|index| list.element(index)));
    elements.map(|target| target.to_string()).collect()
}

fn is_rocdl(target: &str) -> bool {
    target.starts_with("#rocdl.target")
}

/// Each `gpu.module` that is not for another vendor. Without any `gpu.module`, `root` itself.
pub(crate) fn modules(root: Op) -> Vec<Op> {
    let mut found = ffi::nested(root);
    found.retain(|op| ops::name(*op) == "gpu.module");
    if found.is_empty() {
        return vec![root];
    }
    found.retain(|module| {
        let targets = targets(*module);
        targets.is_empty() || targets.iter().any(|target| is_rocdl(target))
    });
    found
}

/// A string parameter of `#rocdl.target<...>`, which has no accessors in the C API.
fn parameter<'t>(target: &'t str, name: &str) -> Option<&'t str> {
    target.split_once(&format!("{name} = \""))?.1.split('"').next()
}

/// `settings`, with the chip and features of the module's `#rocdl.target` if it has one.
pub(crate) fn settings_for<'c>(module: Op<'c>, settings: &Settings) -> Result<Settings, Error<'c>> {
    let mut settings = settings.clone();
    let targets = targets(module);
    let Some(first) = targets.first() else { return Ok(settings) };
    let describe = |target| (parameter(target, "chip"), parameter(target, "features"));
    if targets.iter().any(|target| !is_rocdl(target) || describe(target) != describe(first)) {
        let message = "lowered code suits one chip, but this module has targets that differ; \
                       give each chip a `gpu.module` of its own";
        return Err(Error::new(module.location(), message));
    }
    let (chip, features) = describe(first);
    // MLIR leaves its default chip out when it prints.
    let target = Target::new(chip.unwrap_or("gfx900"));
    settings.target =
        Some(target.map_err(|error| Error::new(module.location(), error.to_string()))?);
    settings.features = features.map_or(settings.features, String::from);
    Ok(settings)
}

/// States AMDGPU's data layout and triple where the module states none: offsets depend on them.
pub(crate) fn state_layout<'c>(context: &'c Context, mut module: Op<'c>) {
    if !module.has_attribute("llvm.data_layout") && !module.has_attribute("dlti.dl_spec") {
        let layout = default_data_layout(TRIPLE).expect("AMDGPU has a layout");
        module.set_attribute("llvm.data_layout", ops::string(context, layout));
    }
    if !module.has_attribute("llvm.target_triple") {
        module.set_attribute("llvm.target_triple", ops::string(context, TRIPLE));
    }
}
