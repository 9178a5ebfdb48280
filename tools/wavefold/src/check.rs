//! `--check`: runs each kernel before and after every pass.

mod bisect;
mod coverage;
mod trial;

use std::{
    collections::HashSet,
    fmt,
    path::{Path, PathBuf},
};

use pliron::{
    context::Context, identifier::Identifier, input_err, input_error_noloc,
    result::Result as IrResult,
};
use wavefold_analysis::CallGraph;
use wavefold_dialects::{Function, Module, Name, OpExt, Symbol, SymbolKind};
use wavefold_pass::{Facts, FloatAtomics, Settings};
use wavefold_pipeline::Log;
use wavefold_sim::{Error, FaultKind, Floats};
use wavefold_target::Target;

pub(crate) use self::bisect::Replay;
use self::coverage::Coverage;
use self::trial::{Cause, Failure, Trial};
use crate::{
    files::{Diagnostic, Input, Severity, position_of},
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
    /// The kernel that a pass has broken.
    broken: Option<usize>,
    /// The lines of the summary that are about rewrites.
    coverage: String,
    /// If one kernel was named, the functions that it can reach.
    functions: Option<HashSet<Identifier>>,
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
        let mut checker = match &flags.check_against {
            None => Self::expecting(ctx, module, &flags.launch, settings)?,
            Some(path) => {
                let mut checker = Self::expecting_file(path, &flags.launch, settings)
                    .map_err(|error| input_error_noloc!("--check-against: {}", error))?;
                checker.compare("in the input", ctx, module, Trial::start_from)?;
                checker
            }
        };
        let named =
            flags.launch.kernel.as_deref().and_then(|name| module.find(&Name::Text(name.into())));
        checker.functions = named.map(|kernel| {
            let reached = CallGraph::new(module).reached_from([kernel]).into_iter().chain([kernel]);
            reached.map(|id| module[id].identifier.clone()).collect()
        });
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
        let floats = match settings.float_atomics {
            FloatAtomics::Exact => Floats::Exact,
            FloatAtomics::Reassociate => Floats::Reassociated,
            _ => Floats::Contended,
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
            let mut launch = flags.launch(&name, target, settings.wave_size);
            if let Some(size) = promised_size(ctx, module, &name, settings) {
                launch = launch.group_size(flags.group_size.unwrap_or(size));
            }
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
        let checker = Self {
            kernels,
            has_arguments,
            passes: 0,
            broken: None,
            coverage: String::new(),
            functions: None,
        };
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
        self.compare(&format!("after `{pass}`"), ctx, module, Trial::repeat)
    }

    fn compare(
        &mut self,
        when: &str,
        ctx: &Context,
        module: &Module,
        run: fn(&mut Trial, &Context, &Module) -> Result<(), Failure>,
    ) -> IrResult<()> {
        for (index, Kernel { name, trial: state }) in self.kernels.iter_mut().enumerate() {
            let Ok(trial) = state else { continue };
            let Err(Failure { cause, inputs }) = run(trial, ctx, module) else { continue };
            self.broken = Some(index);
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
                    (*state, self.broken) = (Err(format!("{when}: {fault}")), None)
                }
                Cause::Races(race) => {
                    let message = format!("check: @{name} has a new race {when}: {race}{inputs}");
                    return Err(located(&race.into(), &message));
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

    /// After a failure, a note on the first firing of a pattern that brings it about.
    pub fn blame(&mut self, replay: &Replay) -> Option<Diagnostic> {
        let trial = self.kernels[self.broken?].trial.as_mut().ok()?;
        let firing =
            replay.culprit(self.passes, |ctx, module| trial.run_all(ctx, module).is_ok())?;
        Some(Diagnostic {
            severity: Severity::Note,
            position: position_of(&firing.location),
            message: format!(
                "the first rewrite that fails the check is {} on `{}`",
                firing.source, firing.subject
            ),
        })
    }

    /// Finds the rewrites that did not run. It is an error if none did.
    pub fn cover(&mut self, module: &Module, log: &Log, input: &Input) -> IrResult<()> {
        let trials: Vec<_> = self.kernels.iter().flat_map(|kernel| &kernel.trial).collect();
        let Coverage { ran, missed } = Coverage::new(
            module,
            log,
            &input.name,
            |function| self.functions.as_ref().is_none_or(|reached| reached.contains(function)),
            |position| trials.iter().any(|trial| trial.reached.contains(&position)),
        );
        let all = ran + missed.len();
        self.coverage = format!("{}check: {ran} of {all} rewrites ran\n", missed.concat());
        if ran == 0 && all > 0 {
            let advice = "give --kernel and --arg for a launch that reaches one";
            return Err(input_error_noloc!("check: no rewrite ran; {}\n{}", advice, self));
        }
        Ok(())
    }

    pub fn summary(self) -> String {
        self.to_string()
    }
}

/// What was checked, and what could not be.
impl fmt::Display for Checker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernels, coverage, passes, .. } = self;
        kernels.iter().try_for_each(|kernel| writeln!(f, "{kernel}"))?;
        let (agreeing, all) =
            (kernels.iter().filter(|kernel| kernel.trial.is_ok()).count(), kernels.len());
        writeln!(f, "{coverage}check: {agreeing} of {all} kernels checked through {passes} passes")
    }
}

/// The size of a kernel's workgroups, if the settings may be what gives it.
fn promised_size(
    ctx: &Context,
    module: &Module,
    kernel: &str,
    settings: &Settings,
) -> Option<[u32; 3]> {
    settings.group_size?;
    let function = Function::of(ctx, module.loaded(module.find(&Name::Text(kernel.into()))?)?)?;
    Facts::of(ctx, function, module, settings).ok()?.group_size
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
