//! What the flags ask for, done to one input.

use std::time::Instant;

use pliron::context::Context;
use wavefold_dialects::Module;
use wavefold_pass::{Backend, FloatAtomics, Settings};
use wavefold_pipeline::{Execution, Exit, Log, OptFlags, PassTable, Pipeline};
use wavefold_rewrite::Limit;
use wavefold_target::{AMDGPU_DATA_LAYOUT, Target, TargetError};

use super::{
    args::{self, Args, Emit, Hint},
    machine_code, messages, sanity,
    stream::{self, Sink},
    whole,
};
use crate::files::{Diagnostic, Input, Output};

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

fn settings_of(args: &Args) -> Result<(Settings, Target), TargetError> {
    let mut settings = Settings::default();
    settings.target = args.mcpu.as_deref().map(Target::new).transpose()?;
    settings.features = args.mattr.join(",");
    settings.wave_size = args.wave_size;
    settings.kernels = args.kernels.iter().cloned().collect();
    settings.group_size = args.workgroup_size;
    settings.noalias_parameters = args.noalias_parameters;
    settings.hints.no_fine_grained = args.memory_hints.contains(&Hint::NoFineGrained);
    settings.hints.no_remote = args.memory_hints.contains(&Hint::NoRemote);
    settings.hints.ignore_denormal_mode = args.memory_hints.contains(&Hint::IgnoreDenormalMode);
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

impl<'a> Job<'a> {
    /// The error is what is wrong with the command line.
    pub fn new(args: &'a Args, table: PassTable) -> Result<Self, String> {
        whole::check_spirv_flags(args)?;
        let mut flags = OptFlags::default();
        flags.lds_strategy = args.amdgpu_lower_module_lds_strategy.clone();
        flags.super_align = args.amdgpu_super_align_lds_globals;
        flags.hide_from_llc = args.hide_from_llc == Some(true);
        let pipeline =
            Pipeline::parse_with(&args.passes, table, &flags).map_err(|error| error.to_string())?;
        let (settings, target) = settings_of(args).map_err(|error| error.to_string())?;
        sanity::check(args)?;
        Ok(Self { args, settings, pipeline, target })
    }

    pub fn describe_target(&self) -> String {
        format!("{}\n{}", self.target.describe(), messages::intrinsic_table())
    }

    pub fn run(&self, input: &Input, output: &mut Output) -> Said {
        let mut said = Said::default();
        let mut log = Log::default();
        (log.tracing, log.verifies) = (self.args.trace, self.args.verify_each);
        log.limit = self.args.max_rewrites.map(Limit::new);
        let result = self.lower(input, output, &mut log, &mut said.text);
        said.text.insert_str(0, &log.printed);
        said.diagnostics = messages::remarks(self.args, &log);
        said.diagnostics.extend(log.limit.as_ref().map(messages::limit));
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
        let (args, portable) = (self.args, module.header.is_spirv());
        let stamps = args.emit.needs_llc()
            || args.mcpu.is_some()
            || args.wave_size.is_some()
            || !args.mattr.is_empty();
        // `raise` puts the hints on the atomics.
        let raise = (self.pipeline.is_empty() && !args.memory_hints.is_empty()).then_some("raise");
        let pipeline = self.pipeline.clone().between(raise, None);
        let pipeline = match input.is_pliron() {
            true => pipeline.completed(exit, portable),
            false => pipeline.completed_for_llvm_input(exit, portable, stamps),
        };
        let declares =
            !args.kernels.is_empty() || args.workgroup_size.is_some() || args.noalias_parameters;
        pipeline.between(declares.then_some("declare-kernels"), None)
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
        // These flags show that a module with no triple is for AMDGPU, where stack slots are private.
        let header = &mut module.header;
        if header.triple.is_empty() && (args.emit.needs_llc() || !args.kernels.is_empty()) {
            header.data_layout.get_or_insert_with(|| AMDGPU_DATA_LAYOUT.into());
        }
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
        let watches_passes =
            args.check || args.verify_each || args.print_ir_after_all || log.limit.is_some();
        match source.filter(|_| {
            (args.emit == Emit::Llvm || args.emit.needs_llc())
                && !watches_passes
                && execution.streams()
        }) {
            Some(source) => {
                stream::run(args, &source, ctx, &mut module, &mut execution, log, sink)?
            }
            None => {
                let (triple, settings) = (args.mtriple.as_deref(), &self.settings);
                let replay = crate::check::Replay { input, triple, pipeline: &pipeline, settings };
                sink(&whole::run(args, &replay, ctx, &mut module, &mut execution, log, said)?)?
            }
        }
        if args.emit.needs_llc() {
            let compiled = machine_code::compile(
                args,
                (&pipeline, &self.settings, self.target),
                ctx,
                &mut module,
                &for_llc,
                said,
            )?;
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
}
