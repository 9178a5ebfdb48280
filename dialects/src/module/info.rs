//! What is known of a module without its ops. Worker threads share it.

use std::{
    collections::BTreeMap,
    ops::{Index, IndexMut},
    sync::{Arc, OnceLock},
};

use pliron::identifier::Identifier;
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_target::{AddressSpace, AmdgpuTriple};

use crate::{Attribute, Convention, DataLayout, Metadata, Name, Text};

/// A symbol's place in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolId(u32);

impl SymbolId {
    /// The symbol with this index.
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// Symbols count from 0, in the order they were added.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The symbols that one body or initializer names. Each list is sorted and has no repeats.
///
/// In a lazy module these are the input's, so they may name symbols that are erased since.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct References {
    /// Those that it calls by name. Intrinsics are left out.
    pub calls: Vec<SymbolId>,
    /// Those whose address it takes.
    pub addresses: Vec<SymbolId>,
    /// Whether it may call through a pointer. Inline assembly does not count.
    pub calls_indirectly: bool,
}

impl References {
    /// Sorts the lists and removes repeats.
    pub fn normalize(&mut self) {
        for list in [&mut self.calls, &mut self.addresses] {
            list.sort_unstable();
            list.dedup();
        }
    }
}

/// What a symbol names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A function.
    Function,
    /// A global variable.
    Variable,
    /// An alias. Its references hold what it stands for.
    Alias,
}

/// A function, variable or alias.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// What LLVM and the user call it.
    pub name: Name,
    /// What ops call it.
    pub identifier: Identifier,
    /// What it names.
    pub kind: SymbolKind,
    /// The space of its address.
    pub address_space: u32,
    /// The role that a function's calling convention gives it.
    pub convention: Convention,
    /// Whether it has a body or an initializer.
    pub is_definition: bool,
    /// Whether its linkage is `internal` or `private`.
    pub is_local: bool,
    /// Whether its linkage is `weak` or `linkonce`, so that the linker may put another in its place.
    pub is_replaceable: bool,
    /// Whether it is an LDS variable without a size. All those share one address. It is known once
    /// the variable is loaded.
    pub is_dynamic_lds: bool,
    /// Whether a pass added it.
    pub is_added: bool,
    /// Whether a pass removed it.
    pub is_erased: bool,
    /// The symbols that its body or initializer names.
    pub references: References,
}

/// Starts the identifier of a symbol that has only a number.
pub(super) const UNNAMED: &str = "unnamed_";

impl Symbol {
    /// An external declaration, with an identifier that resembles its name.
    pub fn new(name: Name, kind: SymbolKind, address_space: u32) -> Self {
        let spelling = match &name {
            Name::Number(number) => format!("{UNNAMED}{number}"),
            Name::Text(text) if Identifier::is_valid(text) => text.to_string(),
            Name::Text(text) => {
                let lead =
                    if text.starts_with(|c: char| c.is_ascii_alphabetic()) { "" } else { "_" };
                lead.chars()
                    .chain(text.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }))
                    .collect()
            }
        };
        Self {
            name,
            identifier: Identifier::try_new(spelling)
                .expect("only letters, digits and underscores"),
            kind,
            address_space,
            convention: Convention::default(),
            is_definition: false,
            is_local: false,
            is_replaceable: false,
            is_dynamic_lds: false,
            is_added: false,
            is_erased: false,
            references: References::default(),
        }
    }

    /// Whether it is `llvm.used` or one of its kin, from which no code takes a pointer.
    fn is_llvms_own(&self) -> bool {
        self.name.as_text().is_some_and(|name| name.starts_with("llvm."))
    }
}

/// The lines at the top of a module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Header {
    /// `source_filename`.
    pub source_filename: Option<Text>,
    /// `target triple`; empty if there is none.
    pub triple: Text,
    /// `target datalayout`, as stated.
    pub data_layout: Option<Text>,
    /// The strings of `module asm`.
    pub asm: Vec<Text>,
    /// Whole lines such as `$name = comdat any`.
    pub comdats: Vec<Text>,
}

impl Header {
    /// The stated layout, or else the triple's. With no triple, it is AMDGPU's.
    pub fn effective_data_layout(&self) -> &str {
        let stated = self.data_layout.as_deref().filter(|layout| !layout.is_empty());
        stated.or(wavefold_target::default_data_layout(&self.triple)).unwrap_or_default()
    }

    /// The triple, if it is AMDGPU's or there is none.
    pub fn amdgpu(&self) -> Option<AmdgpuTriple<'_>> {
        AmdgpuTriple::parse(&self.triple)
    }

    /// Whether the triple is one of SPIR or SPIR-V, whose address spaces are not AMD's.
    pub fn is_spirv(&self) -> bool {
        self.triple.starts_with("spir")
    }
}

/// Everything about a module but its ops. Index it with a [`SymbolId`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModuleInfo {
    /// The lines at the top.
    pub header: Header,
    /// Sizes and alignments.
    pub layout: DataLayout,
    /// The metadata nodes.
    pub metadata: Metadata,
    /// The input's `attributes #N`.
    pub attribute_groups: BTreeMap<u32, Arc<[Attribute]>>,
    /// Whether it was built with pliron-llvm alone, and must stay so.
    pub is_stock: bool,
    code_object_version: OnceLock<Option<u32>>,
    called: OnceLock<FxHashSet<SymbolId>>,
    holds_lds_address: OnceLock<bool>,
    symbols: Vec<Symbol>,
    by_name: FxHashMap<Name, SymbolId>,
    by_identifier: FxHashMap<Identifier, SymbolId>,
}

impl ModuleInfo {
    /// A module with no symbols. The error is the entry of the data layout that makes no sense.
    pub fn new(header: Header) -> Result<Self, String> {
        Ok(Self {
            layout: DataLayout::parse(header.effective_data_layout())?,
            header,
            metadata: Metadata::default(),
            attribute_groups: BTreeMap::new(),
            is_stock: false,
            code_object_version: OnceLock::new(),
            called: OnceLock::new(),
            holds_lds_address: OnceLock::new(),
            symbols: Vec::new(),
            by_name: FxHashMap::default(),
            by_identifier: FxHashMap::default(),
        })
    }

    /// Adds a symbol, or returns `None` if its name is taken. A taken identifier gets a prefix.
    pub fn add_symbol(&mut self, mut symbol: Symbol) -> Option<SymbolId> {
        let id = SymbolId::new(self.symbols.len());
        if self.find(&symbol.name).is_some() {
            return None;
        }
        while self.by_identifier.contains_key(&symbol.identifier) {
            let prefix = Identifier::try_new(format!("s{}_", id.index())).expect("an identifier");
            symbol.identifier = prefix + symbol.identifier;
        }
        self.by_name.insert(symbol.name.clone(), id);
        self.by_identifier.insert(symbol.identifier.clone(), id);
        self.symbols.push(symbol);
        Some(id)
    }

    /// One more than the highest index of a symbol, erased ones included.
    pub fn symbol_count(&self) -> usize {
        self.symbols.len()
    }

    /// The symbols that are not erased, in order.
    pub fn symbols(&self) -> impl Iterator<Item = (SymbolId, &Symbol)> {
        (0..).map(SymbolId::new).zip(&self.symbols).filter(|(_, symbol)| !symbol.is_erased)
    }

    /// The symbol that LLVM calls so, even if it is erased.
    pub fn find(&self, name: &Name) -> Option<SymbolId> {
        self.by_name.get(name).copied()
    }

    /// The symbol that ops call so, even if it is erased.
    pub fn id(&self, identifier: &Identifier) -> Option<SymbolId> {
        self.by_identifier.get(identifier).copied()
    }

    /// Like [`ModuleInfo::id`].
    pub fn symbol(&self, identifier: &Identifier) -> Option<&Symbol> {
        self.id(identifier).map(|id| &self[id])
    }

    /// A symbol as messages name it: `@name`.
    pub fn display_name(&self, identifier: &Identifier) -> String {
        self.symbol(identifier)
            .map_or_else(|| format!("@{identifier}"), |symbol| format!("@{}", symbol.name))
    }

    /// The version of AMD's code object format that the module asks for. The first answer is kept.
    pub fn code_object_version(&self) -> Option<u32> {
        let flag = || self.metadata.module_flag("amdhsa_code_object_version")?.as_int();
        *self.code_object_version.get_or_init(|| flag().map(|hundreds| hundreds as u32 / 100))
    }

    /// Whether code of this module may call the function. The first answers are kept.
    pub fn is_called(&self, function: SymbolId) -> bool {
        let find = || {
            let calls_indirectly = self.symbols.iter().any(|user| user.references.calls_indirectly);
            let mut called = FxHashSet::default();
            for symbol @ Symbol { kind, references, .. } in &self.symbols {
                called.extend(&references.calls);
                if *kind == SymbolKind::Alias || (calls_indirectly && !symbol.is_llvms_own()) {
                    called.extend(&references.addresses);
                }
            }
            called
        };
        self.called.get_or_init(find).contains(&function)
    }

    /// Whether an initializer or an alias names a variable in LDS. The first answer is kept.
    pub fn holds_lds_address(&self) -> bool {
        let holds = |symbol: &Symbol| {
            let mut named = symbol.references.addresses.iter().map(|id| &self[*id]);
            symbol.kind != SymbolKind::Function
                && !symbol.is_llvms_own()
                && named.any(|it| it.address_space == AddressSpace::Lds.number())
        };
        *self.holds_lds_address.get_or_init(|| self.symbols.iter().any(holds))
    }

    pub(super) fn unused_name(&self, wanted: &str) -> Name {
        let suffixed = (self.symbols.len()..).map(|suffix| format!("{wanted}.{suffix}"));
        let mut names =
            [wanted.to_string()].into_iter().chain(suffixed).map(|name| Name::Text(name.into()));
        names.find(|name| self.find(name).is_none()).expect("suffixes do not run out")
    }
}

impl Index<SymbolId> for ModuleInfo {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.index()]
    }
}

impl IndexMut<SymbolId> for ModuleInfo {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.index()]
    }
}
