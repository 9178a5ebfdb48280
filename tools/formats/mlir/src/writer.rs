//! The state that all parts of the writer share.

use std::{
    collections::BTreeMap,
    fmt::{self, Display, Write},
};

use pliron::{input_error, location::Location, result::Error};
use rustc_hash::FxHashMap;
use wavefold_dialects::{Md, Module, Name, prelude::*};

use crate::{
    aliases::{Aliases, Spellings},
    losses::Losses,
    placed,
    syntax::{list, symbol},
};

/// The name of a value in the output.
#[derive(Clone, Copy)]
pub(crate) struct ValueName(usize);

impl Display for ValueName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

/// The names inside one function or initializer.
#[derive(Default)]
pub(crate) struct Scope {
    values: FxHashMap<Value, ValueName>,
    value_count: usize,
    pub blocks: FxHashMap<BlockPtr, usize>,
    /// MLIR makes a line of debug information from any location in such a function.
    pub has_debug_info: bool,
}

/// The nodes that have been spelled, by the role they play.
#[derive(Default)]
pub(crate) struct Nodes {
    pub domains: Spellings<Md>,
    pub scopes: Spellings<Md>,
    pub type_descriptors: Spellings<Md>,
    pub access_groups: Spellings<Md>,
}

pub(crate) struct Writer<'a> {
    pub ctx: &'a Context,
    pub module: &'a Module,
    pub out: String,
    pub aliases: Aliases,
    pub losses: Losses,
    pub types: Spellings<TypeHandle>,
    pub nodes: Nodes,
    pub debug_nodes: Spellings<Md>,
    /// The intrinsics that are called like functions, and so need a declaration.
    pub declared_intrinsics: BTreeMap<String, TypeHandle>,
    /// The LDS variables that are written as their addresses.
    pub placed: FxHashMap<Identifier, i64>,
    pub scope: Scope,
    /// Where the op that is being written came from, for errors and notes.
    pub origin: Location,
    /// What ends each of its lines.
    pub location_suffix: String,
}

impl<'a> Writer<'a> {
    pub fn new(ctx: &'a Context, module: &'a Module) -> Self {
        Self {
            ctx,
            module,
            out: String::new(),
            aliases: Aliases::default(),
            losses: Losses::default(),
            types: Spellings::default(),
            nodes: Nodes::default(),
            debug_nodes: Spellings::default(),
            declared_intrinsics: BTreeMap::new(),
            placed: placed::addresses(ctx, module),
            scope: Scope::default(),
            origin: Location::Unknown,
            location_suffix: String::new(),
        }
    }

    /// The error for a fact that the program's meaning depends on.
    pub fn cannot_hold(&self, what: impl Display) -> Error {
        input_error!(self.origin.clone(), "MLIR cannot hold {what}")
    }

    /// Counts a hint that is dropped.
    pub fn lose(&mut self, what: String) {
        self.losses.add(what, &self.origin);
    }

    pub fn lose_flags(&mut self, flags: Flags, holder: &str) {
        if flags.intersects(Flags::FAST) {
            self.lose(format!("fast-math flags on `{holder}`"));
        }
        for (name, _) in (flags - Flags::FAST - Flags::CONSTANT_EXPR).iter_names() {
            self.lose(format!("`{}` on `{holder}`", name.to_lowercase()));
        }
    }

    pub fn fresh_name(&mut self) -> ValueName {
        self.scope.value_count += 1;
        ValueName(self.scope.value_count - 1)
    }

    pub fn name(&mut self, value: Value) -> ValueName {
        self.scope.values.get(&value).copied().unwrap_or_else(|| {
            let name = self.fresh_name();
            self.scope.values.insert(value, name);
            name
        })
    }

    pub fn names(&mut self, values: &[Value]) -> String {
        list(values.iter().map(|value| self.name(*value)))
    }

    /// `@name`. MLIR has no unnamed symbols, so each gets a name that no other has.
    pub fn symbol(&self, identifier: &Identifier) -> String {
        match self.module.symbol(identifier).map(|symbol| &symbol.name) {
            Some(Name::Text(name)) => symbol(name),
            Some(Name::Number(number)) => {
                let mut name = format!("unnamed.{number}");
                while self.module.find(&Name::Text(name.as_str().into())).is_some() {
                    name.push('_');
                }
                symbol(&name)
            }
            None => symbol(identifier.as_ref()),
        }
    }

    /// Writes one op of a body.
    pub fn emit(&mut self, result: Option<ValueName>, text: impl Display) {
        _ = match result {
            Some(result) => writeln!(self.out, "    {result} = {text}{}", self.location_suffix),
            None => writeln!(self.out, "    {text}{}", self.location_suffix),
        };
    }

    /// Writes an op that the input has no value for.
    pub fn emit_temporary(&mut self, text: impl Display) -> ValueName {
        let name = self.fresh_name();
        self.emit(Some(name), text);
        name
    }
}
