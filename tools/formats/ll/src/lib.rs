//! A lossless reader and writer for LLVM IR text.
//!
//! ```
//! use pliron::context::Context;
//! use wavefold_ll::{Source, write_module};
//!
//! let text = "define i32 @twice(i32 %x) { %y = shl nsw i32 %x, 1  ret i32 %y }";
//! let mut ctx = Context::new();
//! let module = Source::new("twice.ll", text, None)?.read_module(&mut ctx)?;
//! assert!(write_module(&ctx, &module)?.contains("\n  %y = shl nsw i32 %x, 1\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To stream, share one [`Source`] and its lazy module's `ModuleInfo`, and give each thread a
//! `Context`, a [`Reader`] and a [`Writer`].

#[macro_use]
mod error;

mod excerpt;
pub mod limits;
mod llvm_22;
mod marks;
pub mod pliron_text;
mod read;
mod source;
mod syntax;
mod type_parts;
mod write;

pub use error::ReadError;
pub use excerpt::Sharing;
pub use llvm_22::for_llvm_22;
pub use read::{Reader, read};
pub use source::Source;
pub use write::{Writer, symbol_order, write_epilogue, write_module, write_prologue};
