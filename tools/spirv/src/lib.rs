//! SPIR-V for OpenCL: [`emit`] selects instructions with patterns, and writes a binary module.
//!
//! One conversion runs on each function. Its patterns either *legalize* an op, into LLVM ops that
//! SPIR-V has counterparts for, or *select* ops of pliron-spirv's dialect for it. The writer then
//! encodes those, and declares the types, constants and capabilities that they use.

mod binary;
mod build;
mod contents;
mod freezes;
mod intrinsic;
mod legalize;
mod opencl;
mod ops;
mod options;
mod platform;
mod pointees;
mod prepare;
mod select;

pub use opencl::PASSES;
pub use options::{EXTENSIONS, Options, ParseVersionError, Version};
use pliron::{arg_err_noloc, context::Context, input_error, result::Result};
use wavefold_dialects::{Module, OpExt, OpPtr, Opcode};
use wavefold_rewrite::{Legality, Match, Mode, Remarks, convert};

use crate::{contents::Contents, platform::Platform};

/// The source of this crate's remarks.
const NAME: &str = "spirv";

/// The bytes of a SPIR-V module for OpenCL.
///
/// The module has a SPIR, SPIR-V or AMDGPU triple, and holds LLVM and `gpu` ops. It is loaded whole
/// and used up: its bodies are left in the SPIR-V dialect.
///
/// # Errors
///
/// What SPIR-V for OpenCL cannot express is an error at its location.
pub fn emit(
    ctx: &mut Context,
    module: &mut Module,
    options: &Options,
    remarks: &mut Remarks,
) -> Result<Vec<u8>> {
    if let Some(name) = options.unknown_extension() {
        let known = EXTENSIONS.join(", ");
        return arg_err_noloc!("the extension `{}` is unknown; use `all` or {}", name, known);
    }
    module.load_all(ctx)?;
    module.refresh_references(ctx);
    let platform = Platform::new(ctx, module, options).at(ctx, module.operation())?;
    let contents = Contents::new(ctx, &platform, remarks)?;

    let patterns = legalize::patterns(&platform)
        .and(opencl::patterns(&platform))
        .and(select::patterns(&platform, &contents));
    // Constants stay, for the writer to declare once. `prepare` lets in no op of another dialect.
    let legality = Legality::new().rule(|ctx, op| match op.opcode(ctx) {
        Opcode::AddressOf => Some(false),
        opcode => Some(opcode == Opcode::Other || opcode.is_literal()),
    });
    for (_, global) in &contents.variables {
        if global.initializer_block(ctx).is_some() {
            prepare::check_ops(ctx, &platform, global.0)?;
            convert(ctx, global.0, &patterns, &legality, Mode::Full, remarks)?;
        }
    }
    for (symbol, function) in contents.functions.iter().filter(|(symbol, _)| symbol.is_definition) {
        prepare::function(ctx, &platform, *function, remarks)?;
        pointees::type_arguments(
            ctx,
            &platform,
            *function,
            &contents.parameters[&symbol.identifier],
        );
        convert(ctx, function.0, &patterns, &legality, Mode::Full, remarks)?;
    }
    binary::write(ctx, &platform, &contents)
}

/// Turns a reason into an error at an op.
trait AtOp<T> {
    fn at(self, ctx: &Context, op: OpPtr) -> Result<T>;
}

impl<T> AtOp<T> for Match<T> {
    fn at(self, ctx: &Context, op: OpPtr) -> Result<T> {
        self.map_err(|miss| match &miss.help {
            Some(help) => input_error!(op.location(ctx), "{}; {}", miss, help),
            None => input_error!(op.location(ctx), "{}", miss),
        })
    }
}
