//! The flags.

use std::{
    ffi::OsString,
    num::NonZero,
    path::{Path, PathBuf},
    thread,
};

use clap::{
    ArgAction, CommandFactory, FromArgMatches, Parser, ValueEnum, builder::BoolishValueParser,
};

const FACTS: &str = "Facts that the input lacks";

/// Packs LDS and combines atomics in LLVM IR for AMD GPUs.
///
/// With no passes it reads, verifies and prints. `--passes default` is the main job. Long flags
/// also work with one dash, as in opt and mlir-opt.
#[derive(Debug, Parser)]
#[command(version, args_override_self = true)]
pub(crate) struct Args {
    /// LLVM IR as text or bitcode, or pliron text; `-` is standard input
    #[arg(default_value = "-")]
    pub inputs: Vec<PathBuf>,
    /// Where the result goes, instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Where the results of several inputs go, each under its input's name
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "report_file"])]
    pub output_dir: Option<PathBuf>,
    /// The format of the result
    #[arg(long, default_value = "llvm")]
    pub emit: Emit,
    /// The pipeline, as `name,name{key=value}`
    #[arg(
        long,
        short,
        alias = "pass-pipeline",
        value_name = "PIPELINE",
        default_value = "",
        hide_default_value = true
    )]
    pub passes: String,
    /// How hard llc optimises, for --emit asm, obj and hsaco [default: 2]
    #[arg(short = 'O', value_name = "0..3", value_parser = clap::value_parser!(u8).range(0..=3))]
    pub optimization: Option<u8>,
    /// How many threads lower functions, and how many llcs run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZero<usize>>,

    /// The chip, such as gfx90a or gfx90a:xnack-, for functions that name none
    #[arg(long, value_name = "CHIP", help_heading = "Target")]
    pub mcpu: Option<String>,
    /// The lanes in a wave, on chips that have a choice
    #[arg(long, value_name = "32|64", help_heading = "Target")]
    pub wave_size: Option<u32>,
    /// Target features, such as +wavefrontsize64,-xnack
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true, help_heading = "Target")]
    pub mattr: Vec<String>,
    /// The target triple, in place of the input's
    #[arg(long, value_name = "TRIPLE", help_heading = "Target")]
    pub mtriple: Option<String>,
    /// The SPIR-V version, such as 1.4 [default: the lowest that serves]
    #[arg(long, value_name = "VERSION", help_heading = "Target")]
    pub spirv_version: Option<String>,
    /// SPIR-V extensions that may be used, or `all`
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Target")]
    pub spirv_ext: Vec<String>,

    /// Functions that are kernels, though they have no calling convention
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = FACTS)]
    pub kernels: Vec<String>,
    /// The exact size of the workgroups of each kernel that states none
    #[arg(long, value_name = "X[,Y,Z]", value_parser = workgroup_size, help_heading = FACTS)]
    pub workgroup_size: Option<[u32; 3]>,
    /// What a kernel writes through a pointer parameter, it reaches in no other way
    #[arg(long, help_heading = FACTS)]
    pub noalias_parameters: bool,
    /// Promises about the memory of every atomic
    #[arg(long, value_name = "HINTS", value_delimiter = ',', help_heading = FACTS)]
    pub memory_hints: Vec<Hint>,

    /// Whether float atomics may add up in another order
    #[arg(long, default_value = "contended", help_heading = "Rewrites")]
    pub float_atomics: FloatAtomics,
    /// Lanes that share an address issue one atomic, where addresses differ by lane
    #[arg(long, help_heading = "Rewrites")]
    pub group_by_address: bool,
    /// Gather a kernel's global atomics in LDS, and flush them once for each workgroup
    #[arg(long, help_heading = "Rewrites")]
    pub per_workgroup: bool,
    /// Keep llc from combining a combined atomic again [default: true, unless we call llc]
    #[arg(long, default_missing_value = "true", num_args = 0..=1, require_equals = true,
          value_parser = BoolishValueParser::new(), value_name = "BOOL", help_heading = "Rewrites")]
    pub hide_from_llc: Option<bool>,
    /// The strategy of opt's pass amdgpu-lower-module-lds
    #[arg(long, default_value = "hybrid", value_parser = ["module", "kernel", "table", "hybrid"], value_name = "NAME", help_heading = "Rewrites")]
    pub amdgpu_lower_module_lds_strategy: String,
    /// Whether that pass raises the alignment of variables
    #[arg(long, default_value = "true", default_missing_value = "true", num_args = 0..=1, require_equals = true,
          action = ArgAction::Set, value_parser = BoolishValueParser::new(), value_name = "BOOL", help_heading = "Rewrites")]
    pub amdgpu_super_align_lds_globals: bool,

    /// Explain each kernel's LDS and each atomic
    #[arg(long, value_name = "FORMAT", help_heading = "Explanations")]
    pub report: Option<ReportFormat>,
    /// Where the report goes, instead of standard error
    #[arg(long, value_name = "FILE", requires = "report", help_heading = "Explanations")]
    pub report_file: Option<PathBuf>,
    /// Print what each rewrite did or why it did not, at its line
    #[arg(long, help_heading = "Explanations")]
    pub remarks: bool,
    /// Also print every other pattern that fires
    #[arg(long, help_heading = "Explanations")]
    pub trace: bool,
    /// Print the time in each pass
    #[arg(long, alias = "mlir-timing", alias = "time-passes", help_heading = "Explanations")]
    pub timing: bool,
    /// Print the IR after each pass
    #[arg(
        long,
        alias = "mlir-print-ir-after-all",
        alias = "print-after-all",
        help_heading = "Explanations"
    )]
    pub print_ir_after_all: bool,
    /// Describe every pass and option
    #[arg(long, help_heading = "Explanations")]
    pub list_passes: bool,
    /// Print the chip's rules for address spaces and atomics
    #[arg(long, requires = "mcpu", help_heading = "Explanations")]
    pub describe_target: bool,

    /// Verify the IR after each pass
    #[arg(long, help_heading = "Testing")]
    pub verify_each: bool,
    /// Treat the parts between `; -----` lines as separate inputs
    #[arg(long, help_heading = "Testing")]
    pub split_input_file: bool,
    /// Succeed if the errors are those that `expected-error {{text}}` comments announce
    #[arg(long, help_heading = "Testing")]
    pub verify_diagnostics: bool,
    /// Write no result
    #[arg(long, help_heading = "Testing")]
    pub disable_output: bool,
    /// Simulate each kernel before and after every pass, and fail at the first difference
    #[arg(long, help_heading = "Testing")]
    pub check: bool,
    /// Stop rewriting after N firings, and name the last; lowerings that must happen still do
    #[arg(long, value_name = "N", help_heading = "Testing")]
    pub max_rewrites: Option<usize>,
    /// Write a small input that still fails in the same way: in this run, or in a shell command
    #[arg(long, value_name = "COMMAND", require_equals = true, help_heading = "Testing",
          conflicts_with_all = ["split_input_file", "verify_diagnostics", "report", "output_dir"])]
    pub reduce: Option<Option<String>>,
    #[command(flatten, next_help_heading = "Launch for --check")]
    pub launch: crate::check::Flags,

    /// opt's flag for text output, which is the default here
    #[arg(short = 'S', hide = true)]
    _text: bool,
    /// The files that --check reads.
    #[arg(skip)]
    pub launch_files: Vec<PathBuf>,
}

fn workgroup_size(text: &str) -> Result<[u32; 3], &'static str> {
    let given: Result<Vec<u32>, _> = text.split(',').map(|side| side.trim().parse()).collect();
    let items =
        |sides: &[u32]| sides.iter().fold(1, |items: u32, side| items.saturating_mul(*side));
    let given = given.ok().filter(|sides| sides.len() <= 3 && (1..=1024).contains(&items(sides)));
    let given =
        given.ok_or("expected up to three sides, such as 16,16, of 1 to 1,024 work-items")?;
    Ok(std::array::from_fn(|axis| given.get(axis).copied().unwrap_or(1)))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Hint {
    /// It is not kept coherent with the host while a kernel runs
    NoFineGrained,
    /// It is on this GPU
    NoRemote,
    /// Denormals may be flushed, whatever the function's mode
    IgnoreDenormalMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Emit {
    Llvm,
    Pliron,
    Spirv,
    Mlir,
    Asm,
    Obj,
    Hsaco,
}

impl Emit {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Llvm => "ll",
            Self::Pliron => "pliron",
            Self::Spirv => "spv",
            Self::Mlir => "mlir",
            Self::Asm => "s",
            Self::Obj => "o",
            Self::Hsaco => "hsaco",
        }
    }

    /// The line between the parts of a split input; empty for a binary format.
    pub fn separator(self) -> &'static str {
        match self {
            Self::Llvm | Self::Asm => "; -----\n",
            Self::Pliron | Self::Mlir => "// -----\n",
            Self::Spirv | Self::Obj | Self::Hsaco => "",
        }
    }

    pub fn needs_llc(self) -> bool {
        matches!(self, Self::Asm | Self::Obj | Self::Hsaco)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum FloatAtomics {
    /// Only floats and doubles, where several lanes update one address
    Contended,
    /// Always: in a lane's own cell, and halves and bfloats too
    Reassociate,
    /// Never: the result equals some serial order, bit for bit
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum ReportFormat {
    Text,
    Json,
    Html,
}

impl Args {
    /// Parses the process's arguments, or exits.
    pub fn of_process(name: &'static str) -> Self {
        let command = Self::command().name(name);
        let is_long = |name: &str| {
            let mut names = command
                .get_arguments()
                .flat_map(|arg| arg.get_all_aliases().into_iter().flatten().chain(arg.get_long()));
            ["help", "version"].contains(&name) || names.any(|long| long == name)
        };
        let two_dashes = |argument: OsString| match argument
            .to_str()
            .and_then(|text| text.strip_prefix('-'))
        {
            Some(flag) if flag.split('=').next().is_some_and(is_long) => format!("--{flag}").into(),
            _ => argument,
        };
        let arguments: Vec<_> = std::env::args_os().map(two_dashes).collect();
        let matches = command.get_matches_from(arguments);
        let raw = |id| matches.get_raw(id).into_iter().flatten();
        let data = raw("arguments").filter_map(|spec| spec.to_str()?.strip_prefix('@'));
        let launch_files = data.map(PathBuf::from).chain(raw("check_against").map(PathBuf::from));
        let args = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        Self { launch_files: launch_files.collect(), ..args }
    }

    /// How many threads to put on some independent tasks.
    pub fn threads_for(&self, tasks: usize) -> usize {
        let cores = || if tasks > 1 { thread::available_parallelism().ok() } else { None };
        self.threads.or_else(cores).map_or(1, NonZero::get).min(tasks)
    }

    /// The file that the result of an input goes to; `None` is standard output.
    pub fn output_for(&self, input: &Path) -> Option<PathBuf> {
        let inside = |folder: &PathBuf| {
            folder.join(input.file_name().unwrap_or_default()).with_extension(self.emit.extension())
        };
        self.output_dir
            .as_ref()
            .map(inside)
            .or_else(|| self.output.clone())
            .filter(|_| !self.disable_output)
    }
}
