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
mod parser;
mod state;
mod symbol_rules;
mod symbols;
mod types;
mod upgrade;

use std::sync::Arc;

use pliron::{context::Context, location, result::Result, r#type::TypeHandle};
use rustc_hash::FxHashMap;
use wavefold_dialects::{
    Module, ModuleInfo, OpPtr, SymbolId, SymbolSource, install_memos, verify_symbol,
};

use self::{
    parser::Parser,
    state::{Flow, Locals, Pool, Types},
};
use crate::{
    error::Parsed,
    source::Source,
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

    fn named_types(&mut self, ctx: &mut Context, info: &ModuleInfo) -> Result<Vec<TypeHandle>> {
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
        let file = *self.file.get_or_insert_with(|| {
            install_memos(ctx);
            location::Source::new_from_file(ctx, source.name())
        });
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
            outdated: Vec::new(),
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

impl Source {
    /// A module with every symbol and no op. It reads an op when one is asked for.
    pub fn lazy_module(self: &Arc<Self>, ctx: &mut Context) -> Result<Module> {
        let info = self.info();
        let mut reader = Reader::new(self.clone());
        let named_types = reader.named_types(ctx, &info)?;
        let mut module = Module::lazy(ctx, info, Box::new(reader));
        module.named_types = named_types;
        let place = self.index.triple.location(location::Source::new_from_file(ctx, self.name()));
        module.operation().deref_mut(ctx).set_loc(place);
        Ok(module)
    }

    /// The whole module, verified.
    pub fn read_module(self: &Arc<Self>, ctx: &mut Context) -> Result<Module> {
        let mut module = self.lazy_module(ctx)?;
        module.load_all(ctx)?;
        Ok(module)
    }
}

/// Reads and verifies a whole module. `name` is the file in locations.
pub fn read(ctx: &mut Context, name: &str, text: &str) -> Result<Module> {
    let source = Source::new(name, text.to_owned(), None);
    source
        .map_err(|error| error.in_file(location::Source::new_from_file(ctx, name)))?
        .read_module(ctx)
}
