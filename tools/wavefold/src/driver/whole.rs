//! The slower road, for formats and flags that need the whole module in one context.

use pliron::{context::Context, result::Result as IrResult};
use wavefold_dialects::Module;
use wavefold_ll::pliron_text;
use wavefold_pipeline::{Execution, Log};
use wavefold_rewrite::Remarks;

use super::args::{Args, Emit};
use crate::{
    check::{Checker, Replay},
    files::Diagnostic,
};

pub(super) fn run(
    args: &Args,
    replay: &Replay,
    ctx: &mut Context,
    module: &mut Module,
    execution: &mut Execution,
    log: &mut Log,
    said: &mut String,
) -> Result<Vec<u8>, Diagnostic> {
    module.load_all(ctx)?;
    let mut checker = args
        .check
        .then(|| Checker::new(ctx, module, &args.launch, execution.settings()))
        .transpose()?;
    let lowered = execution.run_whole(ctx, module, log, &mut |pass, ctx, module| {
        if args.print_ir_after_all {
            *said += &format!(
                "// -----// IR Dump After {pass} //----- //\n{}\n",
                pliron_text::write(ctx, module)
            );
        }
        checker.as_mut().map_or(Ok(()), |checker| checker.after(pass, ctx, module))
    });
    if let Some(mut checker) = checker {
        said.extend(checker.blame(replay).map(|note| note.render(replay.input)));
        if lowered.is_ok() {
            checker.cover(module, log, replay.input)?;
            *said += &checker.summary();
        }
    }
    lowered?;

    Ok(match args.emit {
        Emit::Pliron => pliron_text::write(ctx, module).into_bytes(),
        Emit::Mlir => log
            .record("emit-mlir", None, |remarks, _| {
                wavefold_mlir_text::write(ctx, module, remarks)
            })?
            .into_bytes(),
        Emit::Spirv => {
            log.record("emit-spirv", None, |remarks, _| spirv::emit(args, ctx, module, remarks))?
        }
        _ => wavefold_ll::write_module(ctx, module)?.into_bytes(),
    })
}

pub(super) use spirv::check_flags as check_spirv_flags;

#[cfg(feature = "spirv")]
mod spirv {
    use super::*;

    fn options(args: &Args) -> Result<crate::spirv::Options, String> {
        let mut options = crate::spirv::Options::default();
        let version = args.spirv_version.as_deref().map(str::parse).transpose();
        options.version = version.map_err(|error| format!("--spirv-version: {error}"))?;
        options.extensions = args.spirv_ext.clone();
        Ok(options)
    }

    pub fn check_flags(args: &Args) -> Result<(), String> {
        options(args).map(drop)
    }

    pub fn emit(
        args: &Args,
        ctx: &mut Context,
        module: &mut Module,
        remarks: &mut Remarks,
    ) -> IrResult<Vec<u8>> {
        crate::spirv::emit(ctx, module, &options(args).expect("checked with the flags"), remarks)
    }
}

#[cfg(not(feature = "spirv"))]
mod spirv {
    use super::*;

    pub fn check_flags(args: &Args) -> Result<(), String> {
        let wanted =
            args.emit == Emit::Spirv || args.spirv_version.is_some() || !args.spirv_ext.is_empty();
        if wanted {
            Err("this build has no SPIR-V: enable wavefold's cargo feature `spirv`".into())
        } else {
            Ok(())
        }
    }

    pub fn emit(_: &Args, _: &mut Context, _: &mut Module, _: &mut Remarks) -> IrResult<Vec<u8>> {
        unreachable!("refused with the flags")
    }
}
