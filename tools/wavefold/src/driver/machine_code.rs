//! From lowered LLVM IR to machine code, through `llc` and `ld.lld`.

use std::{
    ffi::OsString,
    fs, io,
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use pliron::context::Context;
use wavefold_dialects::{Module, SymbolKind};
use wavefold_ll::{Source, for_llvm_22};
use wavefold_pass::{Facts, Settings};
use wavefold_pipeline::Pipeline;
use wavefold_target::{AmdgpuTriple, Os, Target};

use super::{
    args::{Args, Emit},
    parts,
};
use crate::files::{
    Diagnostic, Litter,
    programs::{self, Printed},
};

/// How often the progress bar is drawn.
const TICK: Duration = Duration::from_millis(100);

/// `llc` writes one chip into a code object, so it gets that of the first function that has one.
fn chip(
    ctx: &mut Context,
    module: &mut Module,
    settings: &Settings,
) -> Result<Option<Target>, Diagnostic> {
    let bodies =
        module.symbols().filter(|(_, it)| it.is_definition && it.kind == SymbolKind::Function);
    for id in bodies.map(|(id, _)| id).collect::<Vec<_>>() {
        let facts = module.inspect(ctx, id, false, |ctx, info, function| {
            Facts::of(ctx, function, info, settings)
        })??;
        if !facts.target.is_generic() {
            return Ok(Some(facts.target));
        }
    }
    Ok(None)
}

/// How `llc` must be called for one module.
struct Llc {
    arguments: Vec<String>,
    target: Target,
}

impl Llc {
    fn new(args: &Args, pipeline: &Pipeline, triple: &str, target: Target) -> Self {
        let triple = AmdgpuTriple::parse(triple).map_or(triple.into(), |it| it.for_llvm_22());
        let mut arguments = vec![
            format!("-mtriple={triple}"),
            format!("-mcpu={}", target.name()),
            format!("-filetype={}", if args.emit == Emit::Asm { "asm" } else { "obj" }),
        ];
        arguments.extend(args.optimization.map(|level| format!("-O{level}")));
        // Each function states its own features. The code object as a whole has only these.
        let features = target.llc_features();
        let features = features.split(',').filter(|feature| !feature.contains("wavefrontsize"));
        arguments.extend(features.map(|feature| format!("-mattr={feature}")));
        if pipeline.contains("aggregate-atomics") {
            arguments.push("-amdgpu-atomic-optimizer-strategy=None".into());
        }
        arguments.extend(["-", "-o", "-"].map(String::from));
        Self { arguments, target }
    }

    fn run(&self, ir: &[u8]) -> Result<Printed, String> {
        let ran = programs::run("llc", &self.arguments, ir);
        // It only warns, and goes on for no chip at all.
        let messages = ran.as_ref().map_or_else(|error| error, |printed| &printed.messages);
        if messages.contains("is not a recognized processor") {
            let chip = self.target.name();
            return Err(format!(
                "this `llc` does not know {chip}; set WAVEFOLD_LLC to one that does"
            ));
        }
        ran
    }

    /// The first failure ends the other parts.
    fn run_all(
        &self,
        parts: &[Vec<u8>],
        threads: usize,
        progress: &ProgressBar,
    ) -> Result<Vec<Printed>, String> {
        let (next, failure) = (AtomicUsize::new(0), OnceLock::new());
        let objects: Vec<_> = parts.iter().map(|_| OnceLock::new()).collect();
        let work = || {
            let claim =
                || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|at| *at < parts.len());
            while let (None, Some(index)) = (failure.get(), claim()) {
                match self.run(&parts[index]) {
                    Ok(object) => drop(objects[index].set(object)),
                    Err(error) => {
                        let _ = failure.set(error);
                        Litter::end_programs();
                    }
                }
                progress.inc(1);
            }
        };
        thread::scope(|scope| {
            // This thread works too, so the run does not depend on getting another.
            (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
            work();
        });
        let objects = objects.into_iter().filter_map(OnceLock::into_inner);
        failure.into_inner().map_or_else(|| Ok(objects.collect()), Err)
    }
}

fn link(objects: &[Printed]) -> Result<Printed, String> {
    let cannot_keep = |error: io::Error| format!("cannot keep the objects for `ld.lld`: {error}");
    let (folder, _watched) = Litter::watch(|| {
        let folder = tempfile::Builder::new().prefix("wavefold-").tempdir()?;
        let litter = Litter::Folder(folder.path().into());
        Ok((folder, litter))
    })
    .map_err(cannot_keep)?;
    let mut arguments = ["-shared", "--no-undefined", "-o", "-"].map(OsString::from).to_vec();
    for (index, object) in objects.iter().enumerate() {
        let path = folder.path().join(format!("{index}.o"));
        fs::write(&path, &object.result).map_err(cannot_keep)?;
        arguments.push(path.into());
    }
    let linked = programs::run("ld.lld", &arguments, &[]);
    drop(folder);
    linked
}

fn progress_bar(args: &Args, parts: usize) -> ProgressBar {
    // Several inputs have a bar of their own.
    if parts == 1 || args.inputs.len() > 1 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} parts compiled, {elapsed}");
    let bar = ProgressBar::new(parts as u64).with_style(style.expect("the template is valid"));
    bar.enable_steady_tick(TICK);
    bar
}

/// Compiles the text of a lowered module, and links it if a code object is wanted. `given` is the
/// chip of the flags. What the programs say is added to `said`.
pub(super) fn compile(
    args: &Args,
    (pipeline, settings, given): (&Pipeline, &Settings, Target),
    ctx: &mut Context,
    module: &mut Module,
    text: &[u8],
    said: &mut String,
) -> Result<Vec<u8>, Diagnostic> {
    let target = chip(ctx, module, settings)?.unwrap_or(given);
    if target.is_generic() {
        return Err(Diagnostic::error(
            "no function names a chip, and machine code needs one: give --mcpu",
        ));
    }
    let llc = Llc::new(args, pipeline, &module.header.triple, target);
    let text = for_llvm_22(text, &module.metadata);
    if args.emit != Emit::Hsaco {
        let compiled = llc.run(&text).map_err(Diagnostic::error)?;
        *said += &compiled.messages;
        return Ok(compiled.result);
    }

    let source = Source::new("the lowered module", text, None)
        .map_err(|error| Diagnostic::error(format!("in the lowered module, at {error}")))?;
    // Only HSA's loader merges the notes of several objects.
    let mut parts = match target.os() {
        Os::AmdHsa => parts::cut(&source, &source.info(), pipeline.contains("pack-lds")),
        _ => Vec::new(),
    };
    if parts.is_empty() {
        parts.push(source.bytes().into());
    }
    drop(source);
    let progress = progress_bar(args, parts.len());
    let objects = llc.run_all(&parts, args.threads_for(parts.len()), &progress);
    progress.finish_and_clear();
    let objects = objects.map_err(Diagnostic::error)?;
    let linked = link(&objects).map_err(Diagnostic::error)?;
    said.extend(objects.iter().chain([&linked]).map(|printed| printed.messages.as_str()));
    Ok(linked.result)
}
