//! A module as passes see it: plain data about its symbols, and their ops on demand.

mod info;
mod references;
mod stored;

use std::ops::{Deref, DerefMut};

pub use info::{Header, ModuleInfo, References, Symbol, SymbolId, SymbolKind};
use pliron::{
    builtin::{attributes::StringAttr, op_interfaces::SingleBlockRegionInterface, ops::ModuleOp},
    context::Context,
    ident,
    op::Op,
    operation::Operation,
    result::Result,
    r#type::TypeHandle,
};
use pliron_llvm::{attributes::LinkageAttr, op_interfaces::ATTR_KEY_LLVM_SYMBOL_NAME};

use wavefold_target::AddressSpace;

use crate::{BlockExt, BlockPtr, Function, Global, OpExt, OpPtr, Opcode};

/// Reads the op of a symbol when it is first needed.
pub trait SymbolSource {
    /// A verified op in no block. Without `body`, a function comes as a declaration.
    fn read(
        &mut self,
        ctx: &mut Context,
        info: &ModuleInfo,
        id: SymbolId,
        body: bool,
    ) -> Result<OpPtr>;
}

/// A module. It dereferences to its [`ModuleInfo`].
///
/// In a *whole* module every symbol's op is in the `ModuleOp`. In a *lazy* one the `ModuleOp`
/// holds only the globals that were loaded or added, and function bodies are streamed elsewhere.
pub struct Module {
    info: ModuleInfo,
    op: ModuleOp,
    ops: Vec<Option<OpPtr>>,
    source: Option<Box<dyn SymbolSource>>,
    /// The named structs that the input defined, used or not.
    pub named_types: Vec<TypeHandle>,
}

impl Deref for Module {
    type Target = ModuleInfo;

    fn deref(&self) -> &ModuleInfo {
        &self.info
    }
}

impl DerefMut for Module {
    fn deref_mut(&mut self) -> &mut ModuleInfo {
        &mut self.info
    }
}

impl Module {
    /// A lazy module, with no op loaded.
    pub fn lazy(ctx: &mut Context, info: ModuleInfo, source: Box<dyn SymbolSource>) -> Self {
        let (op, ops) = (ModuleOp::new(ctx, ident!("module")), vec![None; info.symbol_count()]);
        Self { info, op, ops, source: Some(source), named_types: Vec::new() }
    }

    /// Loads every op, which makes the module whole.
    pub fn load_all(&mut self, ctx: &mut Context) -> Result<()> {
        for id in self.symbols().map(|(id, _)| id).collect::<Vec<_>>() {
            self.load(ctx, id)?;
        }
        self.source = None;
        Ok(())
    }

    /// Whether every symbol's op is in the `ModuleOp`.
    pub fn is_whole(&self) -> bool {
        self.source.is_none()
    }

    /// The `ModuleOp`. Call [`Module::store`] before anything reads it alone.
    pub fn op(&self) -> ModuleOp {
        self.op
    }

    /// The `ModuleOp` as a plain op.
    pub fn operation(&self) -> OpPtr {
        self.op.get_operation()
    }

    /// The block of the `ModuleOp`. Ops that are no symbols, such as LDS frames, go here too.
    pub fn body(&self, ctx: &Context) -> BlockPtr {
        self.op.get_body(ctx, 0)
    }

    /// The op of a symbol, if it is in the `ModuleOp`.
    pub fn loaded(&self, id: SymbolId) -> Option<OpPtr> {
        self.ops.get(id.index()).copied().flatten()
    }

    /// The functions in the `ModuleOp` that have a body.
    pub fn definitions(&self, ctx: &Context) -> Vec<Function> {
        let functions = self.body(ctx).ops(ctx).into_iter().filter_map(|op| Function::of(ctx, op));
        functions.filter(|function| function.entry(ctx).is_some()).collect()
    }

    /// The op of a symbol, which is in the `ModuleOp` from now on, so that changes to it count.
    pub fn load(&mut self, ctx: &mut Context, id: SymbolId) -> Result<OpPtr> {
        if let Some(op) = self.loaded(id) {
            return Ok(op);
        }
        let op = self.read(ctx, id, true)?;
        op.insert_at_back(self.body(ctx), ctx);
        self.ops[id.index()] = Some(op);
        self.note_size(ctx, id);
        Ok(op)
    }

    fn note_size(&mut self, ctx: &Context, id: SymbolId) {
        if self[id].is_lds_variable()
            && let Some(op) = self.loaded(id)
        {
            let layout = self.layout.of(ctx, Global(op).value_type(ctx));
            self[id].is_dynamic_lds = layout.is_some_and(|layout| layout.size == 0);
        }
    }

    fn read(&mut self, ctx: &mut Context, id: SymbolId, body: bool) -> Result<OpPtr> {
        let source =
            self.source.as_mut().expect("a symbol that is not erased has an op or a source");
        source.read(ctx, &self.info, id, body)
    }

    /// Shows a function to `look`, which must not change it. Without `body` it may lack one, and
    /// costs much less. In a lazy module it is as it was read: no function step has run on it.
    pub fn inspect<R>(
        &mut self,
        ctx: &mut Context,
        id: SymbolId,
        body: bool,
        look: impl FnOnce(&Context, &ModuleInfo, Function) -> R,
    ) -> Result<R> {
        if let Some(op) = self.loaded(id) {
            return Ok(look(ctx, &self.info, Function(op)));
        }
        let op = self.read(ctx, id, body)?;
        let seen = look(ctx, &self.info, Function(op));
        Operation::erase(op, ctx);
        Ok(seen)
    }

    /// Adds a variable with internal linkage and no initializer. A name that is taken gets a suffix.
    pub fn add_global(
        &mut self,
        ctx: &mut Context,
        name: &str,
        ty: TypeHandle,
        address_space: u32,
    ) -> Global {
        let name = self.unused_name(name);
        let mut symbol = Symbol::new(name, SymbolKind::Variable, address_space);
        (symbol.is_definition, symbol.is_local, symbol.is_added) = (true, true, true);
        let id = self.info.add_symbol(symbol).expect("the name is unused");
        let global = Global::create(
            ctx,
            Opcode::Global,
            self.info[id].identifier.clone(),
            ty,
            address_space,
        );
        global.set_linkage(ctx, LinkageAttr::InternalLinkage);
        self.info[id].name_op(ctx, global.0);
        global.0.insert_at_back(self.body(ctx), ctx);
        self.ops.push(Some(global.0));
        global
    }

    /// Removes a symbol. Function steps that follow must replace whatever uses it, and can still
    /// look it up.
    pub fn erase(&mut self, ctx: &mut Context, id: SymbolId) {
        if let Some(op) = self.ops[id.index()].take() {
            Operation::erase(op, ctx);
        }
        self.info[id].is_erased = true;
    }

    /// Brings every loaded symbol's [`References`] up to date.
    pub fn refresh_references(&mut self, ctx: &Context) {
        for (id, op) in self
            .ops
            .iter()
            .enumerate()
            .filter_map(|(index, op)| Some((SymbolId::new(index), (*op)?)))
        {
            self.info[id].references = References::of(ctx, op, &self.info);
        }
    }
}

impl Symbol {
    /// Whether it is a variable in workgroup memory.
    pub fn is_lds_variable(&self) -> bool {
        self.kind == SymbolKind::Variable && self.address_space == AddressSpace::Lds.number()
    }

    /// Records the name on the symbol's op, where the identifier does not spell it.
    pub fn name_op(&self, ctx: &Context, op: OpPtr) {
        let name = self.name.as_text().unwrap_or_default();
        if name != AsRef::<str>::as_ref(&self.identifier) {
            op.set_attr(ctx, &ATTR_KEY_LLVM_SYMBOL_NAME, StringAttr::new(name.into()));
        }
    }
}
