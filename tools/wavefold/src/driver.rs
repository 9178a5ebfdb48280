//! The command line of `wavefold-opt`.

mod args;
mod expected;
mod job;
mod machine_code;
mod messages;
mod parts;
mod reduction;
mod sanity;
mod stream;
mod whole;

use std::{path::Path, process::ExitCode};

use indicatif::ProgressBar;
use wavefold_pass::PassInfo;
use wavefold_pipeline::PassTable;

use self::{args::Args, job::Job};
use crate::files::{Diagnostic, Input, Output, Severity, tell};

const WRONG_COMMAND_LINE: u8 = 2;

/// `wavefold-opt`, with your passes beside ours. Dialects that are linked in need no registering.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     wavefold::Driver::new("my-opt").main()
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Driver {
    name: &'static str,
    table: PassTable,
}

impl Driver {
    /// A driver with Wavefold's passes, which calls itself `name`.
    pub fn new(name: &'static str) -> Self {
        let table = PassTable::default();
        #[cfg(feature = "spirv")]
        let table = wavefold_spirv::PASSES.iter().copied().fold(table, PassTable::with);
        Self { name, table }
    }

    /// Adds a pass that pipelines can name.
    #[must_use]
    pub fn with_pass(mut self, pass: PassInfo) -> Self {
        self.table = self.table.with(pass);
        self
    }

    /// Runs with the process's arguments. The code is 1 for an error in the input, and 2 for a
    /// wrong command line.
    pub fn main(self) -> ExitCode {
        let args = Args::of_process(self.name);
        let job = match Job::new(&args, self.table.clone()) {
            Ok(job) => job,
            Err(message) => {
                tell(&format!("{}: error: {message}\n", self.name));
                return ExitCode::from(WRONG_COMMAND_LINE);
            }
        };
        if args.optimization.is_some() && !args.emit.needs_llc() {
            let idle = Diagnostic::error("-O is for llc, which this --emit does not call");
            tell(&Diagnostic { severity: Severity::Warning, ..idle }.render_bare(self.name));
        }
        let succeeded = if args.list_passes {
            self.print(&args, &self.table.describe())
        } else if args.describe_target {
            self.print(&args, &job.describe_target())
        } else {
            self.lower_all(&args, &job)
        };
        if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    fn print(&self, args: &Args, text: &str) -> bool {
        Output::write_whole(args.output.as_deref(), text.as_bytes())
            .map_err(|error| tell(&error.render_bare(self.name)))
            .is_ok()
    }

    fn lower_all(&self, args: &Args, job: &Job) -> bool {
        let progress = match args.inputs.len() {
            1 => ProgressBar::hidden(),
            count => ProgressBar::new(count as u64),
        };
        let mut succeeded = true;
        for path in &args.inputs {
            let mut said = String::new();
            succeeded &= self.lower(args, job, path, &mut said).unwrap_or_else(|error| {
                said += &error.render_bare(self.name);
                false
            });
            progress.suspend(|| tell(&said));
            progress.inc(1);
        }
        progress.finish_and_clear();
        succeeded
    }

    /// Returns false if the input has errors, which are then in `said`.
    fn lower(
        &self,
        args: &Args,
        job: &Job,
        path: &Path,
        said: &mut String,
    ) -> Result<bool, Diagnostic> {
        let input = Input::read(path)?;
        let mut output = Output::create(args.output_for(path).as_deref())?;
        if let Some(command) = &args.reduce {
            output.put(reduction::run(job, &input, command.as_deref(), said)?.as_bytes())?;
            return output.commit().map(|()| true);
        }
        let mut succeeded = true;
        for (index, part) in
            if args.split_input_file { input.split() } else { vec![input] }.iter().enumerate()
        {
            if index > 0 {
                output.put(args.emit.separator().as_bytes())?;
            }
            let outcome = job.run(part, &mut output);
            *said += &outcome.text;
            let shown = if args.verify_diagnostics {
                expected::mismatches(part, &outcome.diagnostics)
            } else {
                outcome.diagnostics
            };
            succeeded &= !shown.iter().any(Diagnostic::is_error);
            said.extend(shown.iter().map(|diagnostic| diagnostic.render(part)));
        }
        // The parts of a split file stand alone, so the good ones are shown beside the errors.
        if succeeded || (args.split_input_file && output.is_stdout()) {
            output.commit()?;
        }
        Ok(succeeded)
    }
}
