//! Turns ops into LLVM IR text, a symbol at a time.

mod body;
mod calls;
mod constants;
mod initializers;
mod instructions;
mod module;
mod names;
mod printer;
mod symbols;
mod types;
mod values;
mod writer;

pub use self::{
    module::{symbol_order, write_epilogue, write_module, write_prologue},
    writer::Writer,
};
