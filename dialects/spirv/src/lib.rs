//! What selection for SPIR-V leaves, and its writer reads.
//!
//! One op, [`InstructionOp`], stands for every instruction. Constants and terminators stay LLVM's,
//! and so do types: [`Platform`] says how OpenCL represents them.

mod build;
mod instruction;
pub mod options;
mod platform;
mod pointers;
mod program;
mod types;
mod variables;

pub use build::BuildSpirv;
pub use instruction::{Code, Instruction, InstructionOp, Operand, Slot, extended_instruction};
pub use options::{Options, ParseVersionError, Version};
pub use platform::Platform;
pub use pointers::{FUNCTION_POINTER, cast_into, cast_route};
pub use program::{AtOp, Program, Routine};
pub use spirv::{Op as Core, OpenclStd100Op as OpenCl};
pub use types::{
    DEVICE_ENQUEUE, Image, OpaqueType, PIPES, container_bits, is_odd_vector, odd_width, pointer_to,
    scalar_bits, typed_pointer,
};
