//! Other programs, such as `llvm-dis`, `llc` and `ld.lld`.

use std::{
    ffi::OsStr,
    io::{self, Seek, Write},
    process::{Command, Output, Stdio},
};

use super::interrupt::Litter;

/// What a program wrote.
pub(crate) struct Printed {
    pub result: Vec<u8>,
    pub messages: String,
}

/// Runs a command on `input` until it ends, or an interrupt ends it.
pub(crate) fn finish(command: &mut Command, input: &[u8]) -> io::Result<Output> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    command.stdin(file).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let (child, _watched) = Litter::watch(|| {
        let child = command.spawn()?;
        let litter = Litter::Program(child.id());
        Ok((child, litter))
    })?;
    child.wait_with_output()
}

/// Runs one of LLVM's programs on `input`.
pub(crate) fn run(
    program: &str,
    arguments: &[impl AsRef<OsStr>],
    input: &[u8],
) -> Result<Printed, String> {
    let variable = format!("WAVEFOLD_{}", program.to_uppercase().replace(['-', '.'], "_"));
    let candidates = std::env::var(&variable)
        .map_or_else(|_| vec![format!("{program}-22"), program.into()], |chosen| vec![chosen]);
    let attempt = |candidate| finish(Command::new(candidate).args(arguments), input);
    let is_missing = |result: &io::Result<_>| {
        result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    };
    let Some(result) = candidates.iter().map(attempt).find(|result| !is_missing(result)) else {
        return Err(format!(
            "there is no `{}`; install LLVM 22, or set {variable}",
            candidates.join("` or `")
        ));
    };
    let output = result.map_err(|error| format!("cannot run `{program}`: {error}"))?;
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    match output.status.success() {
        true => Ok(Printed { result: output.stdout, messages }),
        false => Err(format!("`{program}` failed ({}):\n{messages}", output.status)),
    }
}
