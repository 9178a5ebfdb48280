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
//! | `ll` | `ll`: the reader, writer and reducer of LLVM IR text |
//! | `sim` | `sim`: the wave simulator |
//! | `mlir` | `mlir`: the writer of MLIR text |
//! | `spirv` (default) | `spirv`: SPIR-V output |
//! | `driver` (default) | `ll`, `mlir`, `sim`, `Driver` and the binaries |

#![warn(missing_docs, unnameable_types)]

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
pub use wavefold_canonical::{canonicalize, matchers};
pub use wavefold_dialects::prelude;
pub use wavefold_pass::{FloatAtomics, Settings};
pub use wavefold_target::Target;
pub use wavefold_wave::Wave;

/// The ops that every GPU has, with their properties.
pub mod gpu {
    pub use wavefold_dialects::gpu::*;
}

/// The ops that only AMD's chips have, with their properties.
pub mod amdgpu {
    pub use wavefold_dialects::amdgpu::*;
}

/// What your own ops can tell the passes.
pub mod interfaces {
    pub use wavefold_dialects::interfaces::{
        AtomicInterface, BuildIfInterface, CallInterface, Conduct, Control, ControlInterface,
        Lanes, LdsInterface, Meaning, MeaningInterface, MemoryEffect, UniformityInterface,
    };
}

/// Patterns, rules, their drivers and remarks, for any pliron dialect.
pub mod rewrite {
    pub use wavefold_rewrite::{
        AnyDriver, AnyOp, Builder, CanonicalInterface, CastOp, CleanUp, ConversionError, Fixpoint,
        FoldInterface, Folded, Greedy, Legality, Limit, Match, Matcher, Miss, Mode, OneSweep,
        Outcome, Pattern, PatternSet, PipelineError, Remark, Remarks, Replacement, Root, Rule,
        SetKind, Shape, TypeConverter, apply_greedily, apply_once, constant_of, convert,
        eliminate_common_subexpressions, eliminate_dead_code, fold_with, matchers, nested_ops,
        offered_patterns, original_type, require, rule,
    };
}

/// Facts about chips and address spaces.
pub mod target {
    pub use wavefold_dialects::{MemoryEffect, intrinsic_memory_effects};
    pub use wavefold_target::{
        AMDGPU_DATA_LAYOUT, Access, AccessSpeed, AddressSpace, AddressingMode, AmdgpuTriple,
        ApertureSource, AtomicAccess, AtomicOperation, AtomicPlan, AtomicStrategy, AtomicType,
        CastKind, Dpp, Generation, MemoryHints, Os, Piece, Remedy, RmwKind, Scope,
        SymbolAddressing, Target, TargetError,
    };
}

/// Views that read pliron-llvm's IR, and traits that build it.
pub mod ir {
    pub use wavefold_dialects::{
        Access, Adjacency, Atomic, AtomicForm, Attachments, Attribute, Attributes, BlockExt,
        BlockPtr, Bundle, Call, Callee, Cfg, Conduct, Constant, Convention, DataLayout, Dominators,
        Flags, FloatKind, Form, Function, Gep, Global, Header, Initializer, Intrinsic, Md, Meaning,
        MeaningExt, MemoryEffect, Metadata, Module, ModuleInfo, Name, Offset, OpExt, OpPtr, Opcode,
        OpcodeSet, Ordering, Param, Phi, References, Signature, Symbol, SymbolId, SymbolKind,
        SymbolSource, Text, TypeExt, TypeKind, TypeLayout, ValueExt,
        build::{BuildControl, BuildMemory, BuildValues, BuildWave},
        llx::TargetType,
        ty, verify_module,
    };
}

/// Passes of your own, and pipelines.
pub mod pass {
    pub use wavefold_analysis::{CycleId, Cycles, Uniformity};
    pub use wavefold_pass::{
        Analyses, Analysis, Backend, Denormals, Facts, Findings, FunctionScope, ModuleScope,
        OptionInfo, Options, Pass, PassInfo,
    };
    pub use wavefold_pipeline::{Exit, Log, Logged, OptFlags, PassTable, Pipeline, PipelineError};
}

/// The pattern sets of our passes, to mix with your own.
pub mod patterns {
    pub use wavefold_atomics::{
        Options, Subject, accumulation_patterns, aggregation_patterns, retry_loop_patterns,
    };
    pub use wavefold_canonical::{canonical_patterns, patterns_from_facts};
    pub use wavefold_memory::{
        cast_patterns, expansion_patterns, inference_patterns, legalization_patterns,
        unpacking_patterns,
    };
    pub use wavefold_pipeline::{convert_patterns, raise_patterns};
    pub use wavefold_wave::{Strategy, lower_wave, raise_intrinsics, to_intrinsics, wave_patterns};
}

/// LDS layout from sizes, alignments and live ranges, and the report of a run.
pub mod lds {
    pub use wavefold_lds::{
        Buffer, Layout, LayoutError, LdsReport, layout,
        report::{Addressing, BarrierReport, CallPath, KernelReport, VariableReport},
    };
}

/// LLVM IR as text.
#[cfg(feature = "ll")]
pub mod ll {
    pub use wavefold_ll::{limits, read, write_module as write};

    pub use crate::reduce::reduce;
}

/// MLIR's `llvm` and `rocdl` dialects as text.
#[cfg(feature = "mlir")]
pub mod mlir {
    pub use wavefold_mlir_text::write;
}

/// The wave simulator.
#[cfg(feature = "sim")]
pub mod sim {
    pub use wavefold_sim::{
        Argument, BankConflict, Buffer, Counters, Difference, Element, Error, Fault, FaultKind,
        Floats, Launch, Line, MadeUp, Number, Outcome, Output, Races, Related, Scalar, Semantics,
        SimulatedOp, SourceLine, SpecError, Wave,
    };
}

#[cfg(feature = "spirv")]
pub mod spirv;
