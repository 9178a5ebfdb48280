//! Turns the text of one symbol into ops.

mod attributes;
mod body;
mod calls;
mod constants;
mod control;
mod instructions;
mod locals;
mod memory;
mod metadata;
mod symbol_rules;
mod symbols;
mod types;

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use pliron::{context::Context, location, result::Result, r#type::TypeHandle, value::Value};
use rustc_hash::FxHashMap;
use wavefold_dialects::{ModuleInfo, OpPtr, SymbolId, SymbolSource, verify_symbol};

use self::{constants::Pool, control::Flow, locals::Locals, types::Types};
use crate::{
    Source,
    error::{Parsed, Position},
    source::Item,
    syntax::{Mark, Tokens},
};

/// Reads symbols of one [`Source`] into one `Context`, whose types it remembers.
pub struct Reader {
    source: Arc<Source>,
    file: Option<location::Source>,
    types: Types,
    /// The types of the functions that were called so far.
    callees: FxHashMap<SymbolId, TypeHandle>,
}

impl Reader {
    /// A reader that has read nothing.
    pub fn new(source: Arc<Source>) -> Self {
        Self { source, file: None, types: Types::default(), callees: FxHashMap::default() }
    }

    /// The verified op of a symbol of the source, in no block.
    pub fn read_symbol(
        &mut self,
        ctx: &mut Context,
        info: &ModuleInfo,
        id: SymbolId,
    ) -> Result<OpPtr> {
        self.read(ctx, info, id, true)
    }

    pub(crate) fn named_types(
        &mut self,
        ctx: &mut Context,
        info: &ModuleInfo,
    ) -> Result<Vec<TypeHandle>> {
        self.parse(ctx, info, Mark::START, |parser| parser.named_structs())
    }

    fn parse<T>(
        &mut self,
        ctx: &mut Context,
        info: &ModuleInfo,
        start: Mark,
        rule: impl FnOnce(&mut Parser) -> Parsed<T>,
    ) -> Result<T> {
        let source = &*self.source;
        let file =
            *self.file.get_or_insert_with(|| location::Source::new_from_file(ctx, source.name()));
        let mut parser = Parser {
            tokens: Tokens::new(source.bytes(), start),
            ctx,
            info,
            source,
            file,
            types: &mut self.types,
            callees: &mut self.callees,
            depth: 0,
            pool: Pool::default(),
            locals: Locals::default(),
            flow: Flow::default(),
            took_comma: false,
        };
        rule(&mut parser).map_err(|error| error.in_file(file))
    }
}

impl SymbolSource for Reader {
    fn read(
        &mut self,
        ctx: &mut Context,
        info: &ModuleInfo,
        id: SymbolId,
        body: bool,
    ) -> Result<OpPtr> {
        let start = self.source.index.symbols[id.index()].start;
        let op = self.parse(ctx, info, start, |parser| parser.symbol(id, body))?;
        verify_symbol(ctx, info, op)?;
        Ok(op)
    }
}

/// A value with its type, which pliron would have to search for.
#[derive(Clone, Copy)]
struct Operand {
    value: Value,
    ty: TypeHandle,
}

/// The state of reading one symbol. It dereferences to its tokens.
struct Parser<'a> {
    tokens: Tokens<'a>,
    ctx: &'a mut Context,
    info: &'a ModuleInfo,
    source: &'a Source,
    file: location::Source,
    types: &'a mut Types,
    callees: &'a mut FxHashMap<SymbolId, TypeHandle>,
    /// How many types and constants enclose the next token.
    depth: u32,
    pool: Pool<'a>,
    locals: Locals<'a>,
    flow: Flow<'a>,
    /// Whether the comma before an instruction's metadata is taken already.
    took_comma: bool,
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
    fn locate(&self, op: OpPtr, position: Position) {
        op.deref_mut(self.ctx).set_loc(position.location(self.file));
    }

    /// Runs a rule one level deeper.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.check_depth(self.depth + 1)?;
        self.depth += 1;
        let result = rule(self);
        self.depth -= 1;
        result
    }

    /// Runs a rule on another part of the file, and comes back.
    fn elsewhere<T>(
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
    fn text_since(&self, start: Mark) -> String {
        let (mut again, mut text) = (Tokens::new(self.lexer.bytes, start), String::new());
        while again.next.offset < self.next.offset {
            again.copy(&mut text);
        }
        text
    }

    fn end_of(&self, item: Item, what: &str) -> Parsed<()> {
        match self.next.offset == item.end {
            true => Ok(()),
            false => Err(self.unknown(&format!("the end of the {what}"))),
        }
    }
}
