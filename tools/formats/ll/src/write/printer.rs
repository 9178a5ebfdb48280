//! The printer, to which each other file of the writer adds its forms.

use std::collections::BTreeMap;

use pliron::{
    context::Context, input_error, operation::Operation, result::Result, r#type::TypeHandle,
};
use rustc_hash::FxHashMap;
use wavefold_dialects::{Attachments, Flags, Md, ModuleInfo, Name, OpExt, OpPtr};

use super::names::Names;
use crate::syntax::{
    keywords,
    spelling::{push_metadata, push_metadata_name, push_number},
};

/// The state of writing one symbol.
pub struct Printer<'a> {
    pub ctx: &'a Context,
    pub info: &'a ModuleInfo,
    pub out: &'a mut String,
    pub types: &'a mut FxHashMap<TypeHandle, Box<str>>,
    pub names: &'a mut Names,
    pub intrinsics: &'a mut BTreeMap<String, String>,
    /// Why the op being written cannot be. [`Printer::check`] reports it.
    pub fault: Option<String>,
}

pub fn no_form(ctx: &Context, op: OpPtr) -> String {
    format!(
        "`{}` has no form in LLVM IR: lower it first, as `convert-to-llvm` does",
        Operation::get_opid(op, ctx)
    )
}

pub fn is_erased(info: &ModuleInfo, name: &Name) -> bool {
    info.find(name).is_some_and(|id| info[id].is_erased)
}

impl Printer<'_> {
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Writes words and a space, if there are any.
    pub fn words(&mut self, words: &str) -> &mut Self {
        if words.is_empty() { self } else { self.text(words).text(" ") }
    }

    /// Writes a separator and words, if there are any.
    pub fn clause(&mut self, separator: &str, words: &str) -> &mut Self {
        if words.is_empty() { self } else { self.text(separator).text(words) }
    }

    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Self {
        push_number(self.out, number);
        self
    }

    pub fn list<T>(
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
    pub fn flags(&mut self, mut flags: Flags) -> &mut Self {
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

    pub fn alignment(&mut self, align: Option<impl itoa::Integer>) -> &mut Self {
        match align {
            Some(align) => self.text(", align ").number(align),
            None => self,
        }
    }

    pub fn attachments(&mut self, separator: &str, attachments: &Attachments) -> &mut Self {
        for (kind, node) in attachments.iter() {
            push_metadata_name(self.text(separator).out, kind);
            match node {
                Md::Ref(number) => self.text(" !").number(*number),
                _ => self.text(" ").metadata_text(&node.to_string()),
            };
        }
        self
    }

    pub fn metadata_text(&mut self, text: &str) -> &mut Self {
        push_metadata(self.out, text, |name| is_erased(self.info, name));
        self
    }

    #[cold]
    pub fn fail(&mut self, reason: String) -> &mut Self {
        self.fault.get_or_insert(reason);
        self
    }

    pub fn refuse(&mut self, op: OpPtr) {
        self.fail(no_form(self.ctx, op));
    }

    /// Reports any fault so far at `op`.
    #[inline]
    pub fn check(&mut self, op: OpPtr) -> Result<()> {
        if self.fault.is_none() { Ok(()) } else { self.report(op) }
    }

    #[cold]
    fn report(&mut self, op: OpPtr) -> Result<()> {
        Err(input_error!(op.location(self.ctx), "{}", self.fault.take().unwrap_or_default()))
    }
}
