//! What is kept from one symbol to the next.

use std::collections::BTreeMap;

use pliron::{context::Context, result::Result, r#type::TypeHandle};
use rustc_hash::FxHashMap;
use wavefold_dialects::{Function, Global, ModuleInfo, OpPtr};

use super::{names::Names, printer::Printer};

/// Writes the symbols of one `Context`, whose types it remembers.
#[derive(Default)]
pub struct Writer {
    types: FxHashMap<TypeHandle, Box<str>>,
    names: Names,
    intrinsics: BTreeMap<String, String>,
}

impl Writer {
    /// Appends a verified function, variable or alias. An op that LLVM lacks is an error, which
    /// leaves `out` as it was.
    pub fn write_symbol(
        &mut self,
        ctx: &Context,
        info: &ModuleInfo,
        op: OpPtr,
        out: &mut String,
    ) -> Result<()> {
        let Self { types, names, intrinsics } = self;
        names.clear();
        let start = out.len();
        let mut printer = Printer { ctx, info, out, types, names, intrinsics, fault: None };
        let result = if let Some(function) = Function::of(ctx, op) {
            printer.function(function)
        } else if let Some(global) = Global::of(ctx, op) {
            printer.global(global)
        } else {
            printer.refuse(op);
            Ok(())
        };
        result.and_then(|()| printer.check(op)).inspect_err(|_| out.truncate(start))
    }

    /// The undeclared intrinsics that the symbols written since the last time were made to call:
    /// each name with its declaration, for `write_epilogue`.
    pub fn take_intrinsics(&mut self) -> BTreeMap<String, String> {
        std::mem::take(&mut self.intrinsics)
    }
}
