//! `--check`: runs each kernel before and after every pass.

mod trial;

use std::{
    fmt,
    path::{Path, PathBuf},
};

use pliron::{context::Context, input_err, input_error_noloc, result::Result as IrResult};
use wavefold_dialects::{Module, Name, OpExt, Symbol, SymbolKind};
use wavefold_pass::{FloatAtomics, Settings};
use wavefold_sim::{Error, FaultKind, Floats};
use wavefold_target::Target;

use self::trial::{Cause, Failure, Trial};
use crate::{
    files::{Diagnostic, Input},
    run::{LaunchFlags, located},
};

// The flags that `--check` takes.
#[derive(clap::Args, Debug)]
#[command(mut_group("LaunchFlags", |group| group.requires("check")))]
pub(crate) struct Flags {
    #[command(flatten)]
    launch: LaunchFlags,
    /// Take the expected results from this module, such as the one that the input was lowered from
    #[arg(long, value_name = "FILE", requires = "check")]
    check_against: Option<PathBuf>,
}

pub(crate) struct Checker {
    kernels: Vec<Kernel>,
    has_arguments: bool,
    passes: usize,
}

struct Kernel {
    name: String,
    /// The error is why it cannot be checked.
    trial: Result<Trial, String>,
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.trial {
            Ok(trial) => write!(f, "check: @{} agrees on {}", self.name, trial.summary()),
            Err(reason) => write!(f, "check: @{} is not checked: {reason}", self.name),
        }
    }
}

impl Checker {
    /// Runs the kernels of the input.
    pub fn new(
        ctx: &Context,
        module: &Module,
        flags: &Flags,
        settings: &Settings,
    ) -> IrResult<Self> {
        let Some(path) = &flags.check_against else {
            return Self::expecting(ctx, module, &flags.launch, settings);
        };
        let mut checker = Self::expecting_file(path, &flags.launch, settings)
            .map_err(|error| input_error_noloc!("--check-against: {}", error))?;
        checker.compare("in the input", ctx, module)?;
        Ok(checker)
    }

    fn expecting_file(
        path: &Path,
        flags: &LaunchFlags,
        settings: &Settings,
    ) -> Result<Self, String> {
        let ctx = &mut Context::new();
        let input = Input::read(path).map_err(|error| error.message)?;
        let module = input.module(ctx, None).map_err(|error| error.render(&input))?;
        Self::expecting(ctx, &module, flags, settings)
            .map_err(|error| Diagnostic::from(error).render(&input))
    }

    fn expecting(
        ctx: &Context,
        module: &Module,
        flags: &LaunchFlags,
        settings: &Settings,
    ) -> IrResult<Self> {
        let floats = if settings.float_atomics == FloatAtomics::Exact {
            Floats::Exact
        } else {
            Floats::Reassociated
        };
        let chip = settings.target.unwrap_or_else(Target::generic);
        let target =
            chip.with_features(&settings.features).map_err(|error| input_error_noloc!(error))?;
        let names = match &flags.kernel {
            Some(name) => vec![name.clone()],
            None => entry_points(module, settings),
        };
        let has_arguments = !flags.arguments.is_empty();
        let is_only_kernel = names.len() == 1;
        let mut kernels = Vec::new();
        for name in names {
            let launch = flags.launch(&name, target, settings.wave_size);
            let trial = match Trial::new(ctx, module, launch, flags, floats) {
                // A launch that was spelled out is meant to work.
                Err(error)
                    if (is_only_kernel && has_arguments)
                        || (flags.kernel.is_some() && matches!(error, Error::Launch(_))) =>
                {
                    return Err(located(&error, &format!("before any pass: {error}")));
                }
                Err(error) => Err(error.to_string()),
                Ok(trial) => trial.if_telling(ctx, module, flags.seed.is_some()),
            };
            kernels.push(Kernel { name, trial });
        }
        let checker = Self { kernels, has_arguments, passes: 0 };
        checker.require_use_of_arguments()?;
        Ok(checker)
    }

    /// Whoever gives arguments counts on a check, and must not take silence for one.
    fn require_use_of_arguments(&self) -> IrResult<()> {
        if !self.has_arguments || self.kernels.iter().any(|kernel| kernel.trial.is_ok()) {
            return Ok(());
        }
        let reasons: String = self.kernels.iter().map(|kernel| format!("\n{kernel}")).collect();
        Err(input_error_noloc!(
            "check: no kernel can be checked with the given arguments{}",
            reasons
        ))
    }

    /// Runs them again, and fails at the first difference.
    pub fn after(&mut self, pass: &str, ctx: &Context, module: &Module) -> IrResult<()> {
        self.passes += 1;
        self.compare(&format!("after `{pass}`"), ctx, module)
    }

    fn compare(&mut self, when: &str, ctx: &Context, module: &Module) -> IrResult<()> {
        for Kernel { name, trial: state } in &mut self.kernels {
            let Ok(trial) = state else { continue };
            let Err(Failure { cause, inputs }) = trial.repeat(ctx, module) else { continue };
            match cause {
                Cause::Differs(difference) => {
                    let kernel = module
                        .find(&Name::Text(name.as_str().into()))
                        .and_then(|id| module.loaded(id));
                    let location = kernel.unwrap_or(module.operation()).location(ctx);
                    return input_err!(
                        location,
                        "check: @{} differs {}: {}{}",
                        name,
                        when,
                        difference,
                        inputs
                    );
                }
                Cause::Fails(Error::Fault(fault))
                    if matches!(fault.kind, FaultKind::Unsupported(_)) =>
                {
                    *state = Err(format!("{when}: {fault}"))
                }
                Cause::Fails(error) => {
                    return Err(located(
                        &error,
                        &format!("check: @{name} fails {when}: {error}{inputs}"),
                    ));
                }
            }
        }
        self.require_use_of_arguments()
    }

    /// What was checked, and what could not be.
    pub fn summary(self) -> String {
        let agreeing = self.kernels.iter().filter(|kernel| kernel.trial.is_ok()).count();
        let total = format!(
            "check: {agreeing} of {} kernels checked through {} passes\n",
            self.kernels.len(),
            self.passes
        );
        self.kernels.iter().map(|kernel| format!("{kernel}\n")).chain([total]).collect()
    }
}

/// The kernels; in a module that has none, the functions that others can call.
fn entry_points(module: &Module, settings: &Settings) -> Vec<String> {
    let named = |wanted: &dyn Fn(&Symbol) -> bool| -> Vec<String> {
        let symbols = module.symbols().map(|(_, symbol)| symbol);
        let bodies =
            symbols.filter(|symbol| symbol.kind == SymbolKind::Function && symbol.is_definition);
        bodies.filter(|symbol| wanted(symbol)).map(|symbol| symbol.name.plain()).collect()
    };
    let kernels = named(&|symbol| settings.convention(symbol).is_entry());
    if kernels.is_empty() { named(&|symbol| !symbol.is_local) } else { kernels }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    fn storing(ctx: &mut Context, value: i32) -> Module {
        let text = format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %out) {{
               %slot = getelementptr i32, ptr addrspace(1) %out, i32 2
               store i32 {value}, ptr addrspace(1) %slot
               ret void
             }}"
        );
        wavefold_ll::Source::new("k.ll", text, None).unwrap().read_module(ctx).unwrap()
    }

    #[test]
    fn the_first_pass_buffer_and_index_that_differ_are_named() {
        let ctx = &mut Context::new();
        let (right, wrong) = (storing(ctx, 40), storing(ctx, 41));
        let matches = LaunchFlags::augment_args(Command::new("test")).get_matches_from(["test"]);
        let flags =
            Flags { launch: LaunchFlags::from_arg_matches(&matches).unwrap(), check_against: None };
        let mut checker = Checker::new(ctx, &right, &flags, &Settings::default()).unwrap();
        checker.after("harmless", ctx, &right).unwrap();
        let error = checker.after("careless", ctx, &wrong).unwrap_err();
        assert_eq!(
            error.err.to_string(),
            "check: @k differs after `careless`: argument 0, index 2: expected 40, found 41"
        );
    }
}
