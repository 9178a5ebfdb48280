//! Packs LDS and combines atomics for AMD GPUs, as rewrites on [pliron](mod@pliron).
//!
//! [`Lower`] is the whole job as one pliron pass, on your module in your `Context`. [`Settings`]
//! give it the facts that the module does not state yet.
//!
//! ```
//! use wavefold::pliron::{builtin::ops::ModuleOp, context::Context};
//! use wavefold::{Lower, Settings, Target, foreign_remains};
//!
//! fn lower(ctx: &mut Context, module: ModuleOp) -> Result<(), Box<dyn std::error::Error>> {
//!     let settings = Settings::new(Target::new("gfx1100")?).kernel("histogram").group_size([256, 1, 1]);
//!     let mut pass = Lower::new(settings);
//!     pass.run_on(ctx, module)?;
//!     pass.remarks().for_each(|remark| println!("{}", remark.message));
//!     assert!(foreign_remains(ctx, module).is_empty());
//!     Ok(())
//! }
//! ```
//!
//! | To | See |
//! |---|---|
//! | use wave operations in your kernels | [`ir::BuildWave`] for [`gpu`] ops, or [`Wave`] for stock ops at once |
//! | mix our patterns with yours | [`patterns`], [`rewrite`] |
//! | let your own ops take part | [`interfaces`] |
//! | write a pass, or choose a pipeline | [`pass`] |
//! | lay out LDS, or ask about a chip, with no IR | [`lds`], [`target`] |
//!
//! | Cargo feature | Adds |
//! |---|---|
//! | `ll` | `ll`: the reader and writer of LLVM IR text |
//! | `sim` | `sim`: the wave simulator |
//! | `spirv` (default) | `spirv`: SPIR-V output |
//! | `driver` (default) | `ll`, `sim`, `Driver` and the binaries |

#![warn(missing_docs)]

#[cfg(feature = "driver")]
mod check;
#[cfg(feature = "driver")]
mod driver;
#[cfg(feature = "driver")]
mod files;
mod lower;
#[cfg(feature = "ll")]
mod reduce;
#[cfg(feature = "driver")]
mod run;
mod stock;

#[cfg(feature = "driver")]
pub use driver::Driver;
pub use lower::Lower;
pub use pliron;
pub use pliron_llvm;
#[cfg(feature = "driver")]
#[doc(hidden)]
pub use run::simulator_main;
pub use stock::{Foreign, foreign_remains};
pub use wavefold_dialects::{amdgpu, gpu, interfaces, prelude};
pub use wavefold_pass::{FloatAtomics, Settings};
pub use wavefold_rewrite as rewrite;
#[cfg(feature = "sim")]
pub use wavefold_sim as sim;
pub use wavefold_target::Target;
pub use wavefold_wave::Wave;

/// Facts about chips and address spaces.
pub mod target {
    pub use wavefold_dialects::{MemoryEffect, intrinsic_memory_effects};
    pub use wavefold_target::*;
}

/// Views that read pliron-llvm's IR, and traits that build it.
pub mod ir {
    pub use wavefold_dialects::{
        Access, Atomic, BlockExt, BlockPtr, Call, Callee, Cfg, Conduct, Constant, Convention,
        DataLayout, Flags, FloatKind, Form, Function, Gep, Global, Initializer, Intrinsic, Md,
        Meaning, MeaningExt, MemoryEffect, Module, ModuleInfo, Name, OpExt, OpPtr, Opcode,
        OpcodeSet, Ordering, Signature, Symbol, SymbolId, SymbolKind, Text, TypeExt, TypeKind,
        ValueExt,
        build::{BuildControl, BuildMemory, BuildValues, BuildWave},
        ty, verify_module,
    };
}

/// Passes of your own, and pipelines.
pub mod pass {
    pub use wavefold_analysis::Uniformity;
    pub use wavefold_pass::{
        Analyses, Analysis, Backend, Denormals, Facts, FunctionScope, ModuleScope, OptionInfo,
        Options, Pass, PassInfo,
    };
    pub use wavefold_pipeline::{Exit, Log, Logged, PassTable, Pipeline, PipelineError};
}

/// The pattern sets of our passes, to mix with your own.
pub mod patterns {
    pub use wavefold_atomics::{
        Options, Subject, accumulation_patterns, aggregation_patterns, retry_loop_patterns,
    };
    pub use wavefold_memory::{
        cast_patterns, expansion_patterns, inference_patterns, legalization_patterns,
        unpacking_patterns,
    };
    pub use wavefold_pipeline::{convert_patterns, raise_patterns};
    pub use wavefold_wave::{Strategy, wave_patterns};
}

/// LDS layout from sizes, alignments and live ranges, and the report of a run.
pub mod lds {
    pub use wavefold_lds::{Buffer, Layout, LayoutError, LdsReport, layout};
}

/// LLVM IR as text.
#[cfg(feature = "ll")]
pub mod ll {
    pub use wavefold_ll::{read, write_module as write};

    pub use crate::reduce::reduce;
}

#[cfg(feature = "spirv")]
pub mod spirv;
