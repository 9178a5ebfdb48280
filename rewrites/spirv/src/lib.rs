//! Selection of SPIR-V instructions for OpenCL.
//!
//! One conversion runs on each function. Its patterns either *legalize* an op, into LLVM ops that
//! SPIR-V has counterparts for, or *select* instructions for it.

mod access;
mod benefit;
mod calls;
mod contents;
mod intrinsic;
mod legalize;
mod notes;
mod opencl;
mod parameters;
mod prepare;
mod select;

pub use opencl::PASSES;
use pliron::{arg_error_noloc, context::Context, result::Result};
use wavefold_dialects::{Module, OpExt, Opcode};
use wavefold_rewrite::{Legality, Mode, Remarks, convert};
use wavefold_spirv_dialect::{AtOp, Options, Platform, Program};

/// Loads the whole module, and turns its bodies into SPIR-V instructions.
///
/// # Errors
///
/// What SPIR-V for OpenCL cannot express is an error at its location.
pub fn select<'a>(
    ctx: &mut Context,
    module: &'a mut Module,
    options: &'a Options,
    remarks: &mut Remarks,
) -> Result<Program<'a>> {
    options.check().map_err(|reason| arg_error_noloc!("{}", reason))?;
    module.load_all(ctx)?;
    module.refresh_references(ctx);
    let module = &*module;
    let platform = Platform::new(ctx, module, options).at(ctx, module.operation())?;
    let program = contents::of(ctx, platform, remarks)?;
    convert_bodies(ctx, &program, remarks)?;
    Ok(program)
}

fn convert_bodies(ctx: &mut Context, program: &Program, remarks: &mut Remarks) -> Result<()> {
    let platform = &program.platform;
    let patterns = legalize::patterns(platform)
        .and(opencl::patterns(platform))
        .and(select::patterns(platform))
        .with(calls::DirectCall(program));
    // The writer takes constants and terminators, and skips metadata. `prepare` lets in no foreign op.
    let legality = Legality::new().rule(|ctx, op| match op.opcode(ctx) {
        Opcode::AddressOf => Some(false),
        Opcode::Other | Opcode::Metadata => Some(true),
        opcode => Some(opcode.is_literal() || opcode.is_terminator()),
    });
    for (_, global) in &program.variables {
        if global.initializer_block(ctx).is_some() {
            prepare::check_ops(ctx, platform, global.0)?;
            convert(ctx, global.0, &patterns, &legality, Mode::Full, remarks)?;
        }
    }
    let preparation = prepare::Preparation::new(ctx, program);
    for routine in program.routines.values().filter(|routine| routine.symbol.is_definition) {
        preparation.run(ctx, routine, remarks)?;
        convert(ctx, routine.function.0, &patterns, &legality, Mode::Full, remarks)?;
    }
    Ok(())
}
