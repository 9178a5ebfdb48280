//! How each value and block of a symbol is spelled. A constant is spelled as itself.

use std::ops::Range;

use pliron::{r#type::TypeHandle, value::Value};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{Text, text};

use crate::syntax::spelling::push_number;

/// A piece of [`Names::text`].
#[derive(Clone, Copy, Default)]
pub struct Span(usize, usize);

impl Span {
    pub fn range(self) -> Range<usize> {
        self.0..self.1
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Form {
    Constant,
    /// A constant that names an erased symbol. Only debug information may use it.
    Erased,
    Local,
}

#[derive(Clone, Copy)]
pub struct Spelled {
    pub ty: TypeHandle,
    pub span: Span,
    pub form: Form,
}

#[derive(Default)]
pub struct Names {
    pub text: String,
    pub values: FxHashMap<Value, Spelled>,
    taken: FxHashSet<Text>,
    next_number: u32,
    next_suffix: u32,
    /// Whether an erased symbol was written since this was last cleared.
    pub saw_erased: bool,
}

impl Names {
    pub fn clear(&mut self) {
        /// Clearing a table takes as long as it is large, so one huge function must not leave its own.
        const KEPT: usize = 4096;
        self.text.clear();
        self.values.clear();
        self.values.shrink_to(KEPT);
        self.taken.clear();
        self.taken.shrink_to(KEPT);
        (self.next_number, self.next_suffix, self.saw_erased) = (0, 0, false);
    }

    pub fn add(&mut self, spelling: &str) -> Span {
        self.text.push_str(spelling);
        Span(self.text.len() - spelling.len(), self.text.len())
    }

    /// `%name`, with a suffix if that is taken, or else the next number.
    pub fn local(&mut self, name: Option<Text>) -> Span {
        let start = self.text.len();
        self.text.push('%');
        if let Some(name) = name.filter(|name| !name.is_empty()) {
            text::push_name(&mut self.text, &name);
            if let Some(name) = self.taken.replace(name) {
                self.text.truncate(start + 1);
                let distinct = self.with_suffix(&name);
                text::push_name(&mut self.text, &distinct);
            }
        } else {
            push_number(&mut self.text, self.next_number);
            self.next_number += 1;
        }
        Span(start, self.text.len())
    }

    fn with_suffix(&mut self, name: &str) -> Text {
        loop {
            self.next_suffix += 1;
            let distinct = Text::from(format!("{name}.{}", self.next_suffix));
            if self.taken.insert(distinct.clone()) {
                return distinct;
            }
        }
    }

    pub fn define(&mut self, value: Value, ty: TypeHandle, name: Option<Text>) -> Span {
        let span = self.local(name);
        self.values.insert(value, Spelled { ty, span, form: Form::Local });
        span
    }

    pub fn is_constant(&self, value: Value) -> bool {
        self.values.get(&value).is_some_and(|spelled| spelled.form != Form::Local)
    }
}
