//! `--reduce`: what it means that a smaller input fails in the same way.

use std::{
    fs, io,
    panic::{self, AssertUnwindSafe},
    process::Command,
};

use indicatif::ProgressBar;

use super::job::Job;
use crate::files::{Diagnostic, Input, Litter, Output, programs};

/// The words of a message that do not change as an input shrinks.
fn gist(message: &str) -> String {
    // A check goes on to values and lanes after it has named the kernel and the pass.
    let count = if message.starts_with("check:") { 5 } else { 12 };
    let is_steady = |word: &&str| !word.contains(|c: char| c == '%' || c.is_ascii_digit());
    message.split_whitespace().take(count).filter(is_steady).collect::<Vec<_>>().join(" ")
}

/// How the job fails on a text, if it does.
fn failure_of_job(job: &Job, name: &str, text: &str) -> Result<Option<String>, Diagnostic> {
    let (input, mut unsent) = (Input::new(name.into(), text.into()), Output::create(None)?);
    Ok(match panic::catch_unwind(AssertUnwindSafe(|| job.run(&input, &mut unsent))) {
        Ok(said) => said.diagnostics.iter().find(|it| it.is_error()).map(|it| gist(&it.message)),
        Err(_) => Some("a panic".into()),
    })
}

/// The same for a shell command. The file is its `$1`, or else its last argument.
fn failure_of_command(command: &str, text: &str) -> io::Result<Option<String>> {
    let (file, _watched) = Litter::watch(|| {
        let file = tempfile::Builder::new().prefix("wavefold-").suffix(".ll").tempfile()?;
        let litter = Litter::File(file.path().into());
        Ok((file, litter))
    })?;
    fs::write(file.path(), text)?;
    let script = if command.contains("$1") { command.into() } else { format!("{command} \"$1\"") };
    let ended =
        programs::finish(Command::new("sh").args(["-c", &script, "sh"]).arg(file.path()), &[]);
    drop(file);
    let ended = ended?;
    match ended.status.code() {
        Some(0) => Ok(None),
        // The shell's codes for a command that it could not start.
        Some(126 | 127) => Err(io::Error::other(String::from_utf8_lossy(&ended.stderr))),
        _ => Ok(Some(ended.status.to_string())),
    }
}

/// The smallest text found. How it fails is added to `said`.
pub(super) fn run(
    job: &Job,
    input: &Input,
    command: Option<&str>,
    said: &mut String,
) -> Result<String, Diagnostic> {
    let failure = |text: &str| match command {
        None => failure_of_job(job, &input.name, text),
        Some(command) => failure_of_command(command, text)
            .map_err(|error| Diagnostic::error(format!("cannot run `{command}`: {error}"))),
    };
    let unread = |error: Diagnostic| {
        let cause = error.render(input);
        Diagnostic::error(format!("--reduce needs LLVM IR that can be read:\n{cause}"))
    };
    let ctx = &mut pliron::context::Context::new();
    let module = input.source(None).and_then(|it| Ok(it.read_module(ctx)?)).map_err(unread)?;
    let text = wavefold_ll::write_module(ctx, &module)?;
    let Some(first) = failure(&text)? else {
        return Err(Diagnostic::error(format!(
            "{} does not fail, so there is nothing to reduce",
            input.name
        )));
    };

    let (progress, report_panic) = (ProgressBar::new_spinner(), panic::take_hook());
    panic::set_hook(Box::new(|_| {}));
    let mut broken = Ok(());
    let reduced = crate::reduce::reduce(&text, |smaller| {
        let found = if broken.is_ok() { failure(smaller) } else { Ok(None) };
        let fails =
            found.map_err(|error| broken = Err(error)).is_ok_and(|it| it.as_ref() == Some(&first));
        if fails {
            progress.set_message(format!("{} lines", smaller.lines().count()));
        }
        progress.tick();
        fails
    });
    panic::set_hook(report_panic);
    progress.finish_and_clear();
    broken?;
    let reduced = reduced?;
    let (before, after) = (text.lines().count(), reduced.lines().count());
    *said += &format!("reduced {before} lines to {after}, which still fail with: {first}\n");
    Ok(reduced)
}
