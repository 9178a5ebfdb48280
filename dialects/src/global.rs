//! A view of global variables and aliases.

use pliron::{
    attribute::AttrObj,
    basic_block::BasicBlock,
    builtin::{
        attributes::{BoolAttr, IdentifierAttr, TypeAttr},
        op_interfaces::ATTR_KEY_SYM_NAME,
    },
    context::Context,
    identifier::Identifier,
    linked_list::ContainsLinkedList,
    operation::Operation,
    r#type::{TypeHandle, Typed},
    value::Value,
};
use pliron_llvm::{
    attributes::{AddressSpaceAttr, LinkageAttr},
    ops::global_op_attr_names::{
        ATTR_KEY_LLVM_GLOBAL_ADDRSPACE, ATTR_KEY_LLVM_GLOBAL_CONSTANT,
        ATTR_KEY_LLVM_GLOBAL_INITIALIZER, ATTR_KEY_LLVM_GLOBAL_LINKAGE, ATTR_KEY_LLVM_GLOBAL_TYPE,
    },
};

use crate::{BlockPtr, Constant, OpExt, OpPtr, Opcode, function::symbol_identifier};

/// What a variable starts as, or what an alias stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Initializer {
    /// It is only declared.
    None,
    /// A plain constant.
    Constant(Constant),
    /// The value that the ops of [`Global::initializer_block`] compute and return.
    Computed(Value),
}

/// An `llvm.global` or an `llx.alias`. Its alignment and metadata are read like any op's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Global(pub OpPtr);

impl Global {
    /// The view of `op`, if it is a variable or an alias.
    pub fn of(ctx: &Context, op: OpPtr) -> Option<Self> {
        matches!(op.opcode(ctx), Opcode::Global | Opcode::Alias).then_some(Self(op))
    }

    /// Declares a variable or an alias, as `opcode` says, in no module. To add a variable to one,
    /// use [`Module::add_global`](crate::Module::add_global).
    pub fn create(
        ctx: &mut Context,
        opcode: Opcode,
        identifier: Identifier,
        ty: TypeHandle,
        address_space: u32,
    ) -> Self {
        let op = opcode.create(ctx, Vec::new(), Vec::new());
        op.set_attr(ctx, &ATTR_KEY_SYM_NAME, IdentifierAttr::new(identifier));
        op.set_attr(ctx, &ATTR_KEY_LLVM_GLOBAL_ADDRSPACE, AddressSpaceAttr(address_space));
        Self(op).set_value_type(ctx, ty);
        Self(op)
    }

    /// Its symbol. [`ModuleInfo::symbol`](crate::ModuleInfo::symbol) gives its name.
    pub fn identifier(self, ctx: &Context) -> Identifier {
        symbol_identifier(ctx, self.0).expect("a global has a symbol")
    }

    pub(crate) fn try_value_type(self, ctx: &Context) -> Option<TypeHandle> {
        self.0.attr::<TypeAttr>(ctx, &ATTR_KEY_LLVM_GLOBAL_TYPE).map(|ty| ty.get_type(ctx))
    }

    /// The type of what it holds.
    pub fn value_type(self, ctx: &Context) -> TypeHandle {
        self.try_value_type(ctx).expect("a global has a type")
    }

    /// Changes the type. The initializer must follow.
    pub fn set_value_type(self, ctx: &Context, ty: TypeHandle) {
        self.0.set_attr(ctx, &ATTR_KEY_LLVM_GLOBAL_TYPE, TypeAttr::new(ty));
    }

    /// The space that it lives in.
    pub fn address_space(self, ctx: &Context) -> u32 {
        self.0.attr(ctx, &ATTR_KEY_LLVM_GLOBAL_ADDRSPACE).map_or(0, |AddressSpaceAttr(space)| space)
    }

    /// Its linkage.
    pub fn linkage(self, ctx: &Context) -> LinkageAttr {
        self.0.attr(ctx, &ATTR_KEY_LLVM_GLOBAL_LINKAGE).unwrap_or(LinkageAttr::ExternalLinkage)
    }

    /// Sets its linkage.
    pub fn set_linkage(self, ctx: &Context, linkage: LinkageAttr) {
        self.0.set_attr(ctx, &ATTR_KEY_LLVM_GLOBAL_LINKAGE, linkage);
    }

    /// Whether nothing may write it.
    pub fn is_constant(self, ctx: &Context) -> bool {
        self.0.attr::<BoolAttr>(ctx, &ATTR_KEY_LLVM_GLOBAL_CONSTANT).is_some_and(bool::from)
    }

    /// Says that nothing may write it.
    pub fn set_constant(self, ctx: &Context) {
        self.0.set_attr(ctx, &ATTR_KEY_LLVM_GLOBAL_CONSTANT, BoolAttr::new(true));
    }

    /// The block that computes the initializer, if it is not a plain constant.
    pub fn initializer_block(self, ctx: &Context) -> Option<BlockPtr> {
        self.0.deref(ctx).regions().next()?.deref(ctx).get_head()
    }

    /// What it starts as.
    pub fn initializer(self, ctx: &Context) -> Initializer {
        let computed = || {
            let terminator = self.initializer_block(ctx)?.deref(ctx).get_tail()?;
            terminator.deref(ctx).operands().next().map(Initializer::Computed)
        };
        let op = self.0.deref(ctx);
        let constant = op
            .attributes
            .0
            .get(&ATTR_KEY_LLVM_GLOBAL_INITIALIZER)
            .and_then(|attr| Constant::of_attr(&**attr));
        constant.map(Initializer::Constant).or_else(computed).unwrap_or(Initializer::None)
    }

    /// Whether it has an initializer.
    pub fn is_definition(self, ctx: &Context) -> bool {
        let op = self.0.deref(ctx);
        op.num_regions() > 0 || op.attributes.0.get(&ATTR_KEY_LLVM_GLOBAL_INITIALIZER).is_some()
    }

    /// Makes it a declaration.
    pub fn clear_initializer(self, ctx: &mut Context) {
        self.0.deref_mut(ctx).attributes.0.remove(&ATTR_KEY_LLVM_GLOBAL_INITIALIZER);
        if self.0.deref(ctx).num_regions() > 0 {
            Operation::erase_region(self.0, ctx, 0);
        }
    }

    /// Replaces the initializer with a plain constant.
    pub fn set_initializer(self, ctx: &mut Context, constant: Constant) {
        self.clear_initializer(ctx);
        let value: AttrObj = constant.into_attr(ctx, self.value_type(ctx));
        self.0.deref_mut(ctx).attributes.0.insert(ATTR_KEY_LLVM_GLOBAL_INITIALIZER.clone(), value);
    }

    /// Replaces the initializer with an empty block. Fill it with constants, constant expressions
    /// and `InsertValue`s, and end it with a `Return`.
    pub fn new_initializer_block(self, ctx: &mut Context) -> BlockPtr {
        self.clear_initializer(ctx);
        let region = Operation::add_region(self.0, ctx);
        let block = BasicBlock::new(ctx, None, Vec::new());
        block.insert_at_front(region, ctx);
        block
    }
}
