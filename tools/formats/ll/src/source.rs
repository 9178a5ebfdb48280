//! A file, split into its top-level items.

mod mentions;
mod outline;
mod scan;

use std::{
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use pliron::{context::Context, location, result::Result};
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{Module, ModuleInfo, Name, SymbolId, Text};

pub(crate) use self::scan::is_defined;
use crate::{ReadError, Reader, error::Position, syntax::Mark};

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
    /// An error about the whole module points here.
    pub triple: Position,
}

/// LLVM IR text whose header, attribute groups and metadata are read, and whose symbols are found.
/// Threads share it.
pub struct Source {
    name: String,
    bytes: Box<dyn AsRef<[u8]> + Send + Sync>,
    triple_override: Option<String>,
    pub(crate) index: Index,
    /// The first module takes this, so that the metadata is not held twice.
    info: Mutex<Option<ModuleInfo>>,
}

impl Source {
    /// Scans a file once. `name` is what locations call it. Faults inside a function or a variable
    /// show only when that symbol is read.
    pub fn new(
        name: &str,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
        triple_override: Option<&str>,
    ) -> std::result::Result<Arc<Self>, ReadError> {
        let (index, info) = scan::scan(bytes.as_ref(), triple_override).map_err(|error| *error)?;
        Ok(Arc::new(Self {
            name: name.into(),
            bytes: Box::new(bytes),
            triple_override: triple_override.map(String::from),
            index,
            info: Mutex::new(Some(info)),
        }))
    }

    /// What locations call the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn bytes(&self) -> &[u8] {
        (*self.bytes).as_ref()
    }

    /// The bytes that define a symbol. Empty for one that a pass added.
    pub fn span(&self, id: SymbolId) -> Range<usize> {
        let item = self.index.symbols.get(id.index());
        item.map_or(0..0, |item| item.start.offset as usize..item.end as usize)
    }

    /// A module with every symbol and no op. It reads an op when one is asked for.
    pub fn lazy_module(self: &Arc<Self>, ctx: &mut Context) -> Result<Module> {
        let first = self.info.lock().unwrap_or_else(PoisonError::into_inner).take();
        let info = first.unwrap_or_else(|| {
            let again = scan::scan(self.bytes(), self.triple_override.as_deref());
            again.expect("the same bytes scanned well before").1
        });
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
