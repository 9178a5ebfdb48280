//! Flags that make no sense together, and files that a run would destroy.

use std::fs;

use super::args::{Args, Emit};
use crate::files::{Output, Use, check_apart};

/// Also makes the folder for the outputs, since their paths lead through it.
pub(super) fn check(args: &Args) -> Result<(), String> {
    if args.wave_size.is_some_and(|lanes| lanes != 32 && lanes != 64) {
        return Err("--wave-size is 32 or 64".into());
    }
    if args.split_input_file && args.emit.separator().is_empty() {
        return Err("--split-input-file needs an output format that is text".into());
    }
    let has_several = args.inputs.len() > 1;
    if has_several && !args.disable_output && args.output_dir.is_none() {
        return Err("several inputs need --output-dir".into());
    }
    if (has_several || args.split_input_file)
        && args.report_file.as_deref().is_some_and(Output::replaces)
    {
        return Err("each module's report would replace the last in --report-file; \
                    leave that flag out, and they all go to standard error"
            .into());
    }
    if let Some(folder) = &args.output_dir {
        fs::create_dir_all(folder)
            .map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
    }
    check_files(args)
}

fn check_files(args: &Args) -> Result<(), String> {
    let modules: Vec<_> = args.inputs.iter().map(|path| Use::new("an input", path)).collect();
    let others: Vec<_> =
        args.launch_files.iter().map(|path| Use::new("an input of --check", path)).collect();
    let result = |input: &Use| match args.output_for(&input.path) {
        _ if args.disable_output => None,
        Some(path) if args.output.is_some() => Some(Use::new("-o", path)),
        Some(path) => Some(Use::new(format!("the result of {}", input.path.display()), path)),
        None => Some(Use::new("standard output", "-")),
    };
    let results: Vec<_> = modules.iter().filter_map(result).collect();
    let report = args.report_file.as_ref().map(|path| Use::new("--report-file", path));
    check_apart(modules.iter().chain(&others), &report)?;
    // Whoever names the input with `-o` means to replace it.
    let kept = if args.output_dir.is_some() { &modules[..] } else { &[] };
    // What lies beside `k.bc` as `k.ll` is likely what it was made from.
    let source = |input: &Use| {
        let path = input.path.with_extension(args.emit.extension());
        let is_ir = matches!(args.emit, Emit::Llvm | Emit::Pliron | Emit::Mlir);
        let role = format!("the source beside {}", input.path.display());
        (is_ir && path.exists()).then(|| Use::new(role, path))
    };
    let sources: Vec<_> = kept.iter().filter_map(source).collect();
    check_apart(sources.iter().chain(kept).chain(&others), results.iter().chain(&report))
}
