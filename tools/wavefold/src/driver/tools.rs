//! LLVM's own programs: `llvm-dis`, `llc` and `ld.lld`.

use std::{
    io::{self, Seek, Write},
    process::{Command, Stdio},
};

use wavefold_target::Target;

use super::{Diagnostic, args::Emit};

/// Runs one of LLVM's programs on `input`. Returns its result, and appends what it said to `said`.
fn run(
    program: &str,
    arguments: &[String],
    input: &[u8],
    said: &mut String,
) -> Result<Vec<u8>, String> {
    let variable = format!("WAVEFOLD_{}", program.to_uppercase().replace(['-', '.'], "_"));
    let candidates = std::env::var(&variable)
        .map_or_else(|_| vec![format!("{program}-22"), program.into()], |chosen| vec![chosen]);
    let attempt = |candidate: &String| {
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        Command::new(candidate).args(arguments).stdin(Stdio::from(file)).output()
    };
    let is_missing = |result: &io::Result<_>| {
        result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    };
    let Some(result) = candidates.iter().map(attempt).find(|result| !is_missing(result)) else {
        return Err(format!(
            "there is no `{}`; install LLVM 22, or set {variable}",
            candidates.join("` or `")
        ));
    };
    let result = result.map_err(|error| format!("cannot run `{program}`: {error}"))?;
    let messages = String::from_utf8_lossy(&result.stderr);
    if !result.status.success() {
        return Err(format!("`{program}` failed ({}):\n{messages}", result.status));
    }
    *said += &messages;
    Ok(result.stdout)
}

pub(super) fn disassemble(name: &str, bitcode: &[u8]) -> Result<Vec<u8>, Diagnostic> {
    let arguments = ["-", "-o", "-"].map(String::from);
    run("llvm-dis", &arguments, bitcode, &mut String::new()).map_err(|cause| {
        Diagnostic::error(format!(
            "{name} is LLVM bitcode, which is read through llvm-dis, but {cause}"
        ))
    })
}

/// How `llc` must be called for one module.
pub(super) struct Compilation<'a> {
    pub emit: Emit,
    pub target: Target,
    pub triple: &'a str,
    pub atomics_are_combined: bool,
}

impl Compilation<'_> {
    /// Compiles lowered LLVM IR, and links it if a code object is wanted.
    pub fn run(&self, ir: &[u8], said: &mut String) -> Result<Vec<u8>, Diagnostic> {
        let triple = if self.triple.is_empty() { "amdgcn-amd-amdhsa" } else { self.triple };
        let mut arguments = vec![
            format!("-mtriple={triple}"),
            format!("-mcpu={}", self.target.name()),
            format!("-filetype={}", if self.emit == Emit::Asm { "asm" } else { "obj" }),
        ];
        // Each function states its own wave size, if it is not the chip's.
        let features = self.target.llc_features();
        arguments.extend(
            features
                .split(',')
                .filter(|feature| !feature.contains("wavefrontsize"))
                .map(|feature| format!("-mattr={feature}")),
        );
        arguments.extend(
            self.atomics_are_combined.then(|| "-amdgpu-atomic-optimizer-strategy=None".into()),
        );
        arguments.extend(["-", "-o", "-"].map(String::from));
        let compiled = run("llc", &arguments, ir, said).map_err(Diagnostic::error)?;
        if self.emit != Emit::Hsaco {
            return Ok(compiled);
        }
        let arguments = ["-shared", "--no-undefined", "/dev/stdin", "-o", "-"].map(String::from);
        run("ld.lld", &arguments, &compiled, said).map_err(Diagnostic::error)
    }
}
