//! A file, split into its top-level items.

mod index;
mod mentions;
mod outline;
mod scan;

use std::{
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use wavefold_dialects::{ModuleInfo, SymbolId};

use self::index::Index;
pub(crate) use self::index::{Item, is_defined};
use crate::error::ReadError;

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

    /// Everything about the module but its ops.
    pub fn info(&self) -> ModuleInfo {
        let first = self.info.lock().unwrap_or_else(PoisonError::into_inner).take();
        first.unwrap_or_else(|| {
            let again = scan::scan(self.bytes(), self.triple_override.as_deref());
            again.expect("the same bytes scanned well before").1
        })
    }
}
