//! Reads a `.mlir` file, and runs Wavefold's passes between two of MLIR's pipelines.

use std::{
    error::Error,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{CommandFactory, Parser, ValueEnum, error::ErrorKind};
use melior::{
    Context,
    diagnostic::{Diagnostic, DiagnosticSeverity},
    ir::operation::{OperationLike, OperationPrintingFlags},
    pass::PassManager,
    utility::{parse_pass_pipeline, register_all_passes},
};
use wavefold_mlir::{FloatAtomics, Lowering, Outcome, Pipeline, Settings, Target, position};

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// The whole module.
    Mlir,
    /// The LLVM IR of its one device module, for `llc` or `wavefold-run`.
    Llvm,
}

#[derive(Clone, Copy, ValueEnum)]
enum FloatOrder {
    /// Only floats and doubles, where several lanes update one address.
    Contended,
    /// Floats may add up in any order.
    Reassociate,
    /// The result equals some serial order, bit for bit.
    Exact,
}

/// Packs LDS and combines atomics in MLIR's `llvm`, `rocdl` and `gpu` dialects.
#[derive(Parser)]
#[command(name = "wavefold-mlir-opt", version)]
struct Arguments {
    /// A `.mlir` file, or `-` for standard input.
    #[arg(default_value = "-")]
    input: String,
    /// Where the result goes, in place of standard output.
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// MLIR's passes to run first, as `mlir-opt --pass-pipeline` spells them.
    #[arg(long, value_name = "PIPELINE")]
    before: Option<String>,
    /// Wavefold's passes, as `wavefold-opt --passes` spells them.
    #[arg(long, value_name = "PIPELINE", default_value = "default", value_parser = Pipeline::parse)]
    passes: Pipeline,
    /// MLIR's passes to run last.
    #[arg(long, value_name = "PIPELINE")]
    after: Option<String>,
    /// The chip, where the module and its functions name none.
    #[arg(long, value_name = "CHIP", value_parser = Target::new)]
    mcpu: Option<Target>,
    /// The lanes in a wave, on chips that have a choice.
    #[arg(long, value_name = "32|64", value_parser = wave_size)]
    wave_size: Option<u32>,
    /// Whether float atomics may be reassociated.
    #[arg(long, value_enum, default_value = "contended")]
    float_atomics: FloatOrder,
    /// Issue one atomic for each distinct address, where addresses differ by lane.
    #[arg(long)]
    group_by_address: bool,
    /// Gather a kernel's global atomics in LDS, and flush them once for each workgroup.
    #[arg(long)]
    per_workgroup: bool,
    /// Keep LLVM from combining a combined atomic again.
    #[arg(long, value_name = "BOOL", default_value = "true", default_missing_value = "true",
          num_args = 0..=1, require_equals = true, action = clap::ArgAction::Set)]
    hide_from_llc: bool,
    /// Pass each `memref` of a `gpu.func` as one pointer, in place of a descriptor.
    #[arg(long)]
    bare_pointers: bool,
    /// What to write.
    #[arg(long, value_enum, default_value = "mlir")]
    emit: Format,
    /// Say what each pass did, and why it did no more.
    #[arg(long)]
    remarks: bool,
    /// Print each op's location.
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Read ops and attributes of dialects that MLIR does not know.
    #[arg(long)]
    allow_unregistered_dialect: bool,
}

fn wave_size(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|lanes| matches!(lanes, 32 | 64)).ok_or("a wave has 32 or 64 lanes")
}

impl Arguments {
    fn lowering(&self) -> Lowering {
        let mut settings = Settings::default();
        settings.target.clone_from(&self.mcpu);
        settings.wave_size = self.wave_size;
        settings.group_by_address = self.group_by_address;
        settings.per_workgroup = self.per_workgroup;
        settings.hide_from_llc = self.hide_from_llc;
        settings.report = self.remarks;
        settings.float_atomics = match self.float_atomics {
            FloatOrder::Contended => FloatAtomics::Contended,
            FloatOrder::Reassociate => FloatAtomics::Reassociate,
            FloatOrder::Exact => FloatAtomics::Exact,
        };
        Lowering::new(self.passes.clone(), settings).with_bare_pointers(self.bare_pointers)
    }
}

/// The passes of `--before` or `--after`. The `builtin.module(...)` around them is optional.
fn mlir_pipeline<'c>(context: &'c Context, flag: &str, text: Option<&str>) -> PassManager<'c> {
    let text = text.unwrap_or_default().trim();
    let is_anchored = text.starts_with("builtin.module(");
    let text = if is_anchored { text.into() } else { format!("builtin.module({text})") };
    let manager = PassManager::new(context);
    if let Err(error) = parse_pass_pipeline(manager.as_operation_pass_manager(), &text) {
        Arguments::command().error(ErrorKind::InvalidValue, format!("{flag}: {error}")).exit();
    }
    manager
}

fn print_diagnostic(diagnostic: &Diagnostic) {
    let label = match diagnostic.severity() {
        DiagnosticSeverity::Error => "error",
        DiagnosticSeverity::Warning => "warning",
        DiagnosticSeverity::Note | DiagnosticSeverity::Remark => "note",
    };
    eprintln!("{}: {label}: {diagnostic}", position(diagnostic.location()));
    (0..diagnostic.note_count())
        .flat_map(|index| diagnostic.note(index))
        .for_each(|note| print_diagnostic(&note));
}

/// Replaces a plain file in one step, so that a failed write leaves it as it was.
fn write_file(path: &Path, text: &str) -> io::Result<()> {
    if fs::symlink_metadata(path).is_ok_and(|entry| !entry.is_file()) {
        // A file behind `/dev/stdout` may hold the output of earlier commands.
        let is_stream = path.starts_with("/dev") || path.starts_with("/proc");
        let mut options = fs::File::options();
        options.write(true).create(true).append(is_stream).truncate(!is_stream);
        return options.open(path)?.write_all(text.as_bytes());
    }
    let folder = path.parent().unwrap_or(path);
    let mut draft = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    draft.write_all(text.as_bytes())?;
    Ok(draft.persist(path).map(drop)?)
}

fn run(arguments: &Arguments) -> Result<(), Box<dyn Error>> {
    register_all_passes();
    let context = wavefold_mlir::context();
    context.set_allow_unregistered_dialects(arguments.allow_unregistered_dialect);
    context.attach_diagnostic_handler(|diagnostic| {
        print_diagnostic(&diagnostic);
        true
    });
    let before = mlir_pipeline(&context, "--before", arguments.before.as_deref());
    let after = mlir_pipeline(&context, "--after", arguments.after.as_deref());

    let mut module =
        wavefold_mlir::read(&context, &arguments.input).map_err(|error| error.to_string())?;
    before.run(&mut module).map_err(|_| "error: the passes of --before failed")?;
    for remark in
        arguments.lowering().run(&context, &mut module).map_err(|error| error.to_string())?
    {
        if arguments.remarks || remark.outcome == Outcome::Note {
            eprintln!("{remark}");
        }
    }
    after.run(&mut module).map_err(|_| "error: the passes of --after failed")?;

    let text = match arguments.emit {
        Format::Mlir => {
            let flags = OperationPrintingFlags::new()
                .enable_debug_info(arguments.mlir_print_debuginfo, false);
            module.as_operation().to_string_with_flags(flags)?
        }
        Format::Llvm => match wavefold_mlir::to_llvm_ir(&context, &module)
            .map_err(|error| error.to_string())?
            .as_slice()
        {
            [text] => text.clone(),
            all => {
                return Err(format!(
                    "error: --emit llvm needs one device module, and there are {}",
                    all.len()
                )
                .into());
            }
        },
    };
    match &arguments.output {
        Some(path) if path != "-" => Ok(write_file(path, &text)
            .map_err(|error| format!("{}: error: {error}", path.display()))?),
        _ => Ok(io::stdout().write_all(text.as_bytes())?),
    }
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
