//! The parser, to which each other file of the reader adds its rules.

use std::ops::{Deref, DerefMut};

use pliron::{context::Context, location, r#type::TypeHandle};
use rustc_hash::FxHashMap;
use wavefold_dialects::{ModuleInfo, OpPtr, SymbolId};

use super::state::{Flow, Locals, Pool, Types};
use crate::{
    error::{Parsed, Position},
    source::{Item, Source},
    syntax::{Mark, Tokens},
};

/// The state of reading one symbol. It dereferences to its tokens.
pub struct Parser<'a> {
    pub tokens: Tokens<'a>,
    pub ctx: &'a mut Context,
    pub info: &'a ModuleInfo,
    pub source: &'a Source,
    pub file: location::Source,
    pub types: &'a mut Types,
    pub callees: &'a mut FxHashMap<SymbolId, TypeHandle>,
    /// How many types and constants enclose the next token.
    pub depth: u32,
    pub pool: Pool<'a>,
    pub locals: Locals<'a>,
    pub flow: Flow<'a>,
    /// Whether the comma before an instruction's metadata is taken already.
    pub took_comma: bool,
    /// The ops that are not yet in the form that LLVM 22 gives them.
    pub outdated: Vec<OpPtr>,
}

impl<'a> Deref for Parser<'a> {
    type Target = Tokens<'a>;

    fn deref(&self) -> &Tokens<'a> {
        &self.tokens
    }
}

impl DerefMut for Parser<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.tokens
    }
}

impl Parser<'_> {
    pub fn locate(&self, op: OpPtr, position: Position) {
        op.deref_mut(self.ctx).set_loc(position.location(self.file));
    }

    /// Runs a rule one level deeper.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.check_depth(self.depth + 1)?;
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Runs a rule on another part of the file, and comes back.
    pub fn elsewhere<T>(
        &mut self,
        start: Mark,
        rule: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        let there = Tokens::new(self.lexer.bytes, start);
        let here = std::mem::replace(&mut self.tokens, there);
        let result = rule(self);
        self.tokens = here;
        result
    }

    /// The text from `start` up to the next token, in its usual spelling.
    pub fn text_since(&self, start: Mark) -> String {
        let (mut again, mut text) = (Tokens::new(self.lexer.bytes, start), String::new());
        while again.next.offset < self.next.offset {
            again.copy(&mut text);
        }
        text
    }

    pub fn end_of(&self, item: Item, what: &str) -> Parsed<()> {
        match self.next.offset == item.end {
            true => Ok(()),
            false => Err(self.unknown(&format!("the end of the {what}"))),
        }
    }
}
