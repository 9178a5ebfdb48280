//! What the flags ask for, done to one input.

use std::{collections::HashSet, path::PathBuf, time::Instant};

use pliron::context::Context;
use wavefold_dialects::Module;
use wavefold_pass::{Backend, FloatAtomics, Settings};
use wavefold_pipeline::{Execution, Exit, Log, OptFlags, PassTable, Pipeline};
use wavefold_target::{Target, TargetError};

use super::{
    Diagnostic, Input,
    args::{self, Args, Emit},
    messages,
    output::Output,
    stream,
    tools::Compilation,
    whole,
};

/// The checked flags.
pub(super) struct Job<'a> {
    pub args: &'a Args,
    pub settings: Settings,
    pipeline: Pipeline,
    /// The chip with all that the flags say of it.
    target: Target,
}

/// What one input has to say.
#[derive(Default)]
pub(super) struct Said {
    pub diagnostics: Vec<Diagnostic>,
    /// Whatever has no place in the input, such as a report.
    pub text: String,
}

/// Takes the result piece by piece.
pub(super) type Sink<'a> = dyn FnMut(&[u8]) -> Result<(), Diagnostic> + 'a;

fn settings_of(args: &Args) -> Result<(Settings, Target), TargetError> {
    let mut settings = Settings::default();
    settings.target = args.mcpu.as_deref().map(Target::new).transpose()?;
    settings.features = args.mattr.join(",");
    settings.wave_size = args.wave_size;
    settings.group_by_address = args.group_by_address;
    settings.per_workgroup = args.per_workgroup;
    settings.hide_from_llc = args.hide_from_llc.unwrap_or(!args.emit.needs_llc());
    settings.report = args.report.is_some();
    settings.float_atomics = match args.float_atomics {
        args::FloatAtomics::Contended => FloatAtomics::Contended,
        args::FloatAtomics::Reassociate => FloatAtomics::Reassociate,
        args::FloatAtomics::Exact => FloatAtomics::Exact,
    };
    if args.emit == Emit::Spirv {
        settings.backend = Backend::Spirv;
        settings.lacks_wave_ops =
            matches!(args.spirv_version.as_deref(), Some("1.0" | "1.1" | "1.2"));
    }
    let mut target = Target::generic();
    if let Some(given) = settings.target {
        target = args
            .wave_size
            .map_or(Ok(given), |lanes| given.with_wave_size(lanes))?
            .with_features(&settings.features)?;
    }
    Ok((settings, target))
}

fn check_combinations(args: &Args) -> Result<(), String> {
    if args.wave_size.is_some_and(|lanes| lanes != 32 && lanes != 64) {
        return Err("--wave-size is 32 or 64".into());
    }
    if args.split_input_file && args.emit.separator().is_empty() {
        return Err("--split-input-file needs an output format that is text".into());
    }
    let is_file = |path: &&PathBuf| !path.starts_with("/dev") && path.as_os_str() != "-";
    if args.output.as_ref().filter(is_file).is_some_and(|it| Some(it) == args.report_file.as_ref())
    {
        return Err("-o and --report-file name the same file".into());
    }
    if args.inputs.len() > 1 && !args.disable_output {
        let mut taken = HashSet::new();
        for input in &args.inputs {
            let output = args
                .output_for(input)
                .filter(|_| args.output_dir.is_some())
                .ok_or("several inputs need --output-dir")?;
            if !taken.insert(output.clone()) {
                return Err(format!("two inputs would both be written to {}", output.display()));
            }
        }
    }
    whole::check_spirv_flags(args)
}

impl<'a> Job<'a> {
    /// The error is what is wrong with the command line.
    pub fn new(args: &'a Args, table: PassTable) -> Result<Self, String> {
        check_combinations(args)?;
        let mut flags = OptFlags::default();
        flags.lds_strategy = args.amdgpu_lower_module_lds_strategy.clone();
        flags.super_align = args.amdgpu_super_align_lds_globals;
        flags.hide_from_llc = args.hide_from_llc == Some(true);
        let pipeline =
            Pipeline::parse_with(&args.passes, table, &flags).map_err(|error| error.to_string())?;
        let (settings, target) = settings_of(args).map_err(|error| error.to_string())?;
        if let Some(folder) = &args.output_dir {
            std::fs::create_dir_all(folder)
                .map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
        }
        Ok(Self { args, settings, pipeline, target })
    }

    pub fn describe_target(&self) -> String {
        self.target.describe()
    }

    pub fn run(&self, input: &Input, output: &mut Output) -> Said {
        let mut said = Said::default();
        let mut log = Log::default();
        log.tracing = self.args.trace;
        let result = self.lower(input, output, &mut log, &mut said.text);
        said.text.insert_str(0, &log.printed);
        said.diagnostics = messages::remarks(self.args, &log);
        said.diagnostics.extend(result.err());
        said
    }

    fn pipeline_for(&self, input: &Input, module: &Module) -> Pipeline {
        let exit = match self.args.emit {
            Emit::Pliron => Exit::Stage,
            Emit::Spirv => Exit::Spirv,
            Emit::Mlir => Exit::Mlir,
            _ => Exit::Llvm,
        };
        // LLVM IR that no pass touches needs no lowering.
        match self.pipeline.is_empty() && exit != Exit::Spirv && !input.is_pliron() {
            true => self.pipeline.clone(),
            false => self.pipeline.completed(exit, module.header.is_spirv()),
        }
    }

    fn lower(
        &self,
        input: &Input,
        output: &mut Output,
        log: &mut Log,
        said: &mut String,
    ) -> Result<(), Diagnostic> {
        let (args, start) = (self.args, Instant::now());
        let ctx = &mut Context::new();
        let source =
            (!input.is_pliron()).then(|| input.source(args.mtriple.as_deref())).transpose()?;
        let mut module = match &source {
            Some(source) => source.lazy_module(ctx)?,
            None => input.module(ctx, None)?,
        };
        let pipeline = self.pipeline_for(input, &module);
        let mut execution = Execution::new(&pipeline, &self.settings);

        let mut for_llc = Vec::new();
        let sink: &mut Sink = &mut |bytes| match args.emit.needs_llc() {
            true => {
                for_llc.extend(bytes);
                Ok(())
            }
            false if args.disable_output => Ok(()),
            false => output.put(bytes),
        };
        let watches_passes = args.check || args.verify_each || args.print_ir_after_all;
        match source.filter(|_| {
            (args.emit == Emit::Llvm || args.emit.needs_llc())
                && !watches_passes
                && execution.streams()
        }) {
            Some(source) => {
                stream::run(args, &source, ctx, &mut module, &mut execution, log, sink)?
            }
            None => sink(&whole::run(self, ctx, &mut module, &mut execution, log, said)?)?,
        }
        if args.emit.needs_llc() {
            let compiled = self.compilation(ctx, &mut module, &pipeline)?.run(&for_llc, said)?;
            output.put(if args.disable_output { &[] } else { &compiled })?;
        }

        messages::sort(log);
        match (
            args.report.map(|format| messages::report(format, input, &module, log)),
            &args.report_file,
        ) {
            (Some(report), Some(file)) => Output::write_whole(Some(file), report.as_bytes())?,
            (report, _) => said.extend(report),
        }
        if args.timing {
            *said += &messages::timing(&execution.names(), log, start.elapsed());
        }
        Ok(())
    }

    /// `llc` writes one chip into a code object, so it gets that of the first function that has one.
    fn compilation<'m>(
        &self,
        ctx: &mut Context,
        module: &'m mut Module,
        pipeline: &Pipeline,
    ) -> Result<Compilation<'m>, Diagnostic> {
        let is_function = |symbol: &wavefold_dialects::Symbol| {
            symbol.is_definition && symbol.kind == wavefold_dialects::SymbolKind::Function
        };
        let mut target = self.target;
        for id in module
            .symbols()
            .filter(|(_, symbol)| is_function(symbol))
            .map(|(id, _)| id)
            .collect::<Vec<_>>()
        {
            let facts = module.inspect(ctx, id, false, |ctx, info, function| {
                wavefold_pass::Facts::of(ctx, function, info, &self.settings)
            })??;
            if !facts.target.is_generic() {
                target = facts.target;
                break;
            }
        }
        if target.is_generic() {
            return Err(Diagnostic::error(
                "no function names a chip, and machine code needs one: give --mcpu",
            ));
        }
        Ok(Compilation {
            emit: self.args.emit,
            target,
            triple: &module.header.triple,
            atomics_are_combined: pipeline.contains("aggregate-atomics"),
        })
    }
}
