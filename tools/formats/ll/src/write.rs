//! Turns ops into LLVM IR text, a symbol at a time.

mod body;
mod calls;
mod constants;
mod initializers;
mod instructions;
mod module;
mod names;
mod symbols;
mod types;

use std::collections::BTreeMap;

use pliron::{
    context::Context, input_error, operation::Operation, result::Result, r#type::TypeHandle,
};
use rustc_hash::FxHashMap;
use wavefold_dialects::{Attachments, Flags, Function, Global, Md, ModuleInfo, OpExt, OpPtr};

pub use self::module::{symbol_order, write_epilogue, write_module, write_prologue};
use self::names::Names;
use crate::syntax::{is_name_byte, keywords};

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
    /// each name with its declaration, for [`write_epilogue`].
    pub fn take_intrinsics(&mut self) -> BTreeMap<String, String> {
        std::mem::take(&mut self.intrinsics)
    }
}

/// The state of writing one symbol.
struct Printer<'a> {
    ctx: &'a Context,
    info: &'a ModuleInfo,
    out: &'a mut String,
    types: &'a mut FxHashMap<TypeHandle, Box<str>>,
    names: &'a mut Names,
    intrinsics: &'a mut BTreeMap<String, String>,
    /// Why the op being written cannot be. [`Printer::check`] reports it.
    fault: Option<String>,
}

fn no_form(ctx: &Context, op: OpPtr) -> String {
    format!(
        "`{}` has no form in LLVM IR: lower it first, as `convert-to-llvm` does",
        Operation::get_opid(op, ctx)
    )
}

fn push_number(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

/// `!kind`. A name that was read keeps its own escapes.
fn push_metadata_name(out: &mut String, name: &str) {
    out.push('!');
    for (index, byte) in name.bytes().enumerate() {
        match (is_name_byte(byte) || byte == b'\\') && !(index == 0 && byte.is_ascii_digit()) {
            true => out.push(byte as char),
            false => out.push_str(&format!("\\{byte:02X}")),
        }
    }
}

impl Printer<'_> {
    #[inline]
    fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Writes words and a space, if there are any.
    fn words(&mut self, words: &str) -> &mut Self {
        if words.is_empty() { self } else { self.text(words).text(" ") }
    }

    /// Writes a separator and words, if there are any.
    fn clause(&mut self, separator: &str, words: &str) -> &mut Self {
        if words.is_empty() { self } else { self.text(separator).text(words) }
    }

    fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        push_number(self.out, number);
        self
    }

    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            write(self, item);
        }
        self
    }

    /// Each flag, followed by a space.
    fn flags(&mut self, mut flags: Flags) -> &mut Self {
        if flags.contains(Flags::INBOUNDS) {
            flags -= Flags::NUSW;
        }
        for &(word, flag) in keywords::FLAGS {
            if flags.is_empty() {
                break;
            } else if flags.contains(flag) {
                flags -= flag;
                self.words(word);
            }
        }
        self
    }

    fn alignment(&mut self, align: Option<impl itoa::Integer>) -> &mut Self {
        match align {
            Some(align) => self.text(", align ").number(align),
            None => self,
        }
    }

    fn attachments(&mut self, separator: &str, attachments: &Attachments) -> &mut Self {
        for (kind, node) in attachments.iter() {
            push_metadata_name(self.text(separator).out, kind);
            match node {
                Md::Ref(number) => self.text(" !").number(*number),
                _ => self.text(" ").metadata_text(&node.to_string()),
            };
        }
        self
    }

    fn metadata_text(&mut self, text: &str) -> &mut Self {
        module::push_metadata(self.out, self.info, text);
        self
    }

    #[cold]
    fn fail(&mut self, reason: String) -> &mut Self {
        self.fault.get_or_insert(reason);
        self
    }

    fn refuse(&mut self, op: OpPtr) {
        self.fail(no_form(self.ctx, op));
    }

    /// Reports any fault so far at `op`.
    #[inline]
    fn check(&mut self, op: OpPtr) -> Result<()> {
        if self.fault.is_none() { Ok(()) } else { self.report(op) }
    }

    #[cold]
    fn report(&mut self, op: OpPtr) -> Result<()> {
        Err(input_error!(op.location(self.ctx), "{}", self.fault.take().unwrap_or_default()))
    }
}
