//! SPIR-V for OpenCL.

use pliron::{context::Context, result::Result};
use wavefold_dialects::Module;
use wavefold_rewrite::Remarks;
pub use wavefold_spirv_dialect::{Options, ParseVersionError, Version};

/// The bytes of a SPIR-V module for OpenCL.
///
/// The module has a SPIR, SPIR-V or AMDGPU triple, and holds LLVM and `gpu` ops. It is loaded whole
/// and used up: its bodies are left as SPIR-V instructions.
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
    let program = wavefold_spirv::select(ctx, module, options, remarks)?;
    wavefold_spirv_binary::write(ctx, &program)
}
