//! Where each item of a file stands.

use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{ModuleInfo, Name, Text};

use crate::{
    error::Position,
    syntax::{Kind, Mark, Token},
};

/// One top-level item. It ends where the next starts.
#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub start: Mark,
    pub end: u32,
}

/// Where to find what is read on demand.
#[derive(Default)]
pub(crate) struct Index {
    /// One for each symbol.
    pub symbols: Vec<Item>,
    /// What follows `%name = type`.
    pub types: FxHashMap<Name, Item>,
    pub type_order: Vec<Name>,
    pub comdats: FxHashSet<Text>,
    /// Whether a function has one of AMDGPU's calling conventions, or is one of its intrinsics.
    pub names_amdgpu: bool,
    /// An error about the whole module points here.
    pub triple: Position,
}

/// Whether the file defines what a token in metadata names.
pub(crate) fn is_defined(token: &Token, info: &ModuleInfo, index: &Index) -> bool {
    match token.kind {
        Kind::MetadataNumber => {
            token.number().is_some_and(|node| info.metadata.text(node).is_some())
        }
        Kind::Global => info.find(&token.name()).is_some(),
        Kind::Local => index.types.contains_key(&token.name()),
        _ => true,
    }
}
