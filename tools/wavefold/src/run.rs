//! The command line of `wavefold-run`.

mod flags;
mod print;

use std::{io::Write, path::PathBuf, process::ExitCode, time::Duration};

use clap::{CommandFactory, Parser, error::ErrorKind};
use indicatif::{ProgressBar, ProgressStyle};
use pliron::context::Context;
use wavefold_sim::{Error, Outcome};
use wavefold_target::{Target, TargetError};

pub(crate) use self::flags::LaunchFlags;
use crate::files::{Diagnostic, Input, tell};

const NAME: &str = "wavefold-run";
/// A run that is shorter shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

/// Runs a kernel in a simulator of AMD GPU waves, and prints its buffers and what it cost.
#[derive(Debug, Parser)]
#[command(name = NAME, version, mut_arg("kernel", |kernel| kernel.required(true)))]
struct Args {
    /// LLVM IR as text or bitcode, or pliron text, at any stage; `-` is standard input
    input: PathBuf,
    #[command(flatten)]
    launch: LaunchFlags,
    /// The chip, for a kernel that names none
    #[arg(long, value_name = "CHIP")]
    mcpu: Option<String>,
    /// The lanes in a wave, on chips that have a choice
    #[arg(long, value_name = "32|64")]
    wave_size: Option<u32>,
    /// Print {"args": [...], "counters": {...}}, with every element
    #[arg(long)]
    json: bool,
}

impl Args {
    fn target(&self) -> Result<Target, TargetError> {
        let chip = self.mcpu.as_deref().map_or(Ok(Target::generic()), Target::new)?;
        self.wave_size.map_or(Ok(chip), |lanes| chip.with_wave_size(lanes))
    }

    fn simulate(&self, input: &Input, target: Target) -> Result<Outcome, Diagnostic> {
        let ctx = &mut Context::new();
        let module = input.module(ctx, None)?;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} workgroups, {eta} left")
            .expect("the template is valid");
        let bar = ProgressBar::no_length().with_style(style);
        let show = |ended, all| {
            if bar.elapsed() > PATIENCE {
                bar.set_length(all);
                bar.set_position(ended);
            }
        };
        let kernel = self.launch.kernel.as_deref().expect("the flag is required");
        let launch = self.launch.launch(kernel, target, self.wave_size).on_progress(&show);
        let outcome = self
            .launch
            .seed
            .into_iter()
            .fold(launch, |launch, seed| launch.seed(seed))
            .run(ctx, &module);
        bar.finish_and_clear();
        Ok(outcome.map_err(|error| located(&error, &error.to_string()))?)
    }
}

/// An error with this message, at the op that faulted.
pub(crate) fn located(error: &Error, message: &str) -> pliron::result::Error {
    match error {
        Error::Fault(fault) => pliron::input_error!(fault.location.clone(), "{}", message),
        _ => pliron::input_error_noloc!("{}", message),
    }
}

/// Runs `wavefold-run` with the process's arguments. Ops of the dialects that are linked in run
/// if they implement `SimulatedOp`.
///
/// The code is 1 for a fault or an error in the input, and 2 for a wrong command line.
pub fn simulator_main() -> ExitCode {
    let args = Args::parse();
    let target = args
        .target()
        .unwrap_or_else(|error| Args::command().error(ErrorKind::InvalidValue, error).exit());
    let run = || {
        let input = Input::read(&args.input).map_err(|error| error.render_bare(NAME))?;
        let outcome = args.simulate(&input, target).map_err(|error| error.render(&input))?;
        let text = if args.json {
            print::json(&outcome, args.launch.arguments.len())
        } else {
            print::text(&outcome)
        };
        let written = std::io::stdout().write_all(text.as_bytes());
        written.map_err(|error| {
            Diagnostic::error(format!("cannot write the results: {error}")).render_bare(NAME)
        })
    };
    run().map_err(|message| tell(&message)).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
