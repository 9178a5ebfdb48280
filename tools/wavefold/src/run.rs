//! The command line of `wavefold-run`.

mod against;
mod flags;
mod print;

use std::{
    io::{BufWriter, Write},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use clap::{CommandFactory, Parser, error::ErrorKind};
use indicatif::{ProgressBar, ProgressStyle};
use pliron::context::Context;
use wavefold_sim::{Error, Fault, Launch, Outcome, Races};
use wavefold_target::{Target, TargetError};

use self::against::Table;
pub(crate) use self::flags::LaunchFlags;
use crate::files::{Diagnostic, Input, Severity, position_of, tell};

const NAME: &str = "wavefold-run";
/// A run that is shorter shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);
const MOST_WARNINGS: usize = 10;

/// Runs a kernel in a simulator of AMD GPU waves, and prints its buffers and what it cost.
#[derive(Debug, Parser)]
#[command(name = NAME, version, mut_arg("kernel", |kernel| kernel.required_unless_present("against")))]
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
    /// List the costliest source lines, with the stride and padding of each bank conflict
    #[arg(long)]
    profile: bool,
    /// Run each kernel's launch in this module too, and print what it costs there and if it agrees
    #[arg(long, value_name = "FILE", conflicts_with_all = ["profile", "seed"])]
    against: Vec<PathBuf>,
}

impl Args {
    fn target(&self) -> Result<Target, TargetError> {
        let chip = self.mcpu.as_deref().map_or(Ok(Target::generic()), Target::new)?;
        self.wave_size.map_or(Ok(chip), |lanes| chip.with_wave_size(lanes))
    }

    fn simulate(&self, input: &Input, target: Target) -> Result<Outcome, String> {
        let ctx = &mut Context::new();
        let module = input.module(ctx, None).map_err(|error| error.render(input))?;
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
        let races = if self.launch.allow_races { Races::Warn } else { Races::Fault };
        let launch =
            self.launch.launch(kernel, target, self.wave_size).races(races).on_progress(&show);
        let launch = self.launch.seed.into_iter().fold(launch, Launch::seed);
        let outcome = if self.profile { launch.profile() } else { launch }.run(ctx, &module);
        bar.finish_and_clear();
        outcome.map_err(|error| match error {
            Error::Fault(fault) => render(&fault, Severity::Error, input),
            _ => Diagnostic::error(error).render(input),
        })
    }

    fn print(&self, outcome: &Outcome, input: &Input) -> std::io::Result<()> {
        let (shown, others) =
            outcome.warnings().split_at(outcome.warnings().len().min(MOST_WARNINGS));
        shown.iter().for_each(|warning| tell(&render(warning, Severity::Warning, input)));
        if !others.is_empty() {
            tell(&format!("{NAME}: and {} more warnings\n", others.len()));
        }
        let out = &mut BufWriter::new(std::io::stdout().lock());
        if self.json {
            print::json(out, outcome, &input.name, self.launch.arguments.len())?;
        } else {
            print::text(out, outcome, &input.name)?;
        }
        out.flush()
    }
}

/// A fault at its line, and then the other op that has a part in it at its own.
fn render(fault: &Fault, severity: Severity, input: &Input) -> String {
    let at = |severity, location, message| {
        Diagnostic { severity, position: position_of(location), message }.render(input)
    };
    let note =
        fault.related.as_ref().map(|other| at(Severity::Note, &other.location, other.to_string()));
    at(severity, &fault.location, fault.headline()) + &note.unwrap_or_default()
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
        let written = if args.against.is_empty() {
            args.print(&args.simulate(&input, target)?, &input)
        } else {
            let launch = |kernel: &str| args.launch.launch(kernel, target, args.wave_size);
            let table = Table::new(&input, &args.against, args.launch.kernel.as_deref(), launch)?;
            std::io::stdout()
                .write_all(if args.json { table.json() } else { table.text() }.as_bytes())
        };
        written.map_err(|error| {
            Diagnostic::error(format!("cannot write the results: {error}")).render_bare(NAME)
        })
    };
    run().map_err(|message| tell(&message)).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
