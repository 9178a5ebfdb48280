//! A view of functions.

use pliron::{
    builtin::{
        attributes::{IdentifierAttr, TypeAttr},
        op_interfaces::ATTR_KEY_SYM_NAME,
    },
    context::Context,
    derive::pliron_attr,
    dict_key,
    identifier::Identifier,
    linked_list::ContainsLinkedList,
    r#type::{TypeHandle, Typed},
    value::Value,
};
use pliron_llvm::{
    attributes::LinkageAttr,
    llvm_attrs::{LlvmAttrValue, LlvmAttributesAttr},
    ops::func_op_attr_names::{
        ATTR_KEY_LLVM_FUNC_ATTRS, ATTR_KEY_LLVM_FUNC_TYPE, ATTR_KEY_LLVM_FUNCTION_LINKAGE,
    },
};

use crate::{
    Attribute, Attributes, BlockExt, BlockPtr, OpExt, OpPtr, Opcode, OpcodeSet, Signature, Text,
    attributes::ATTR_KEY_SIGNATURE,
};

dict_key!(ATTR_KEY_SYMBOL_TEXT, "wavefold_symbol_text");

/// The words around a function, global or alias that no pass reads, as LLVM writes them.
#[pliron_attr(
    name = "llx.symbol_text",
    format = "`<` $prefix ` ` $infix ` ` $suffix `>`",
    verifier = "succ"
)]
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SymbolText {
    /// After the linkage: `dso_local`, visibility, and a global's `unnamed_addr`.
    pub prefix: Text,
    /// A function's `unnamed_addr` and address space, or a global's `externally_initialized`.
    pub infix: Text,
    /// The section, the comdat and the like.
    pub suffix: Text,
}

outlined!(SymbolText);

impl SymbolText {
    /// The words of a function, global or alias.
    pub fn of(ctx: &Context, op: OpPtr) -> Self {
        op.attr(ctx, &ATTR_KEY_SYMBOL_TEXT).unwrap_or_default()
    }

    /// Puts the words on an op. Stock pliron-llvm cannot hold them.
    pub fn store(self, ctx: &Context, op: OpPtr) {
        match self == Self::default() {
            true => drop(op.deref_mut(ctx).attributes.0.remove(&ATTR_KEY_SYMBOL_TEXT)),
            false => op.set_attr(ctx, &ATTR_KEY_SYMBOL_TEXT, self),
        }
    }
}

/// What a calling convention says of a function's role.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Convention {
    /// Other functions call it.
    #[default]
    Callable,
    /// `amdgpu_cs_chain` and its like, which are jumped to.
    Chain,
    /// `amdgpu_kernel` or `spir_kernel`.
    Kernel,
    /// `amdgpu_ps`, which has helper lanes.
    PixelShader,
    /// Any other graphics entry point.
    Shader,
}

impl Convention {
    /// The role for LLVM's keyword.
    pub fn of_keyword(keyword: &str) -> Self {
        match keyword {
            "amdgpu_kernel" | "spir_kernel" | "ptx_kernel" => Self::Kernel,
            "amdgpu_ps" => Self::PixelShader,
            "amdgpu_vs" | "amdgpu_gs" | "amdgpu_cs" | "amdgpu_hs" | "amdgpu_es" | "amdgpu_ls" => {
                Self::Shader
            }
            "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve" => Self::Chain,
            _ => Self::Callable,
        }
    }

    /// Whether the hardware starts it.
    pub fn is_entry(self) -> bool {
        matches!(self, Self::Kernel | Self::PixelShader | Self::Shader)
    }
}

/// An `llvm.func`. Its metadata is read like any op's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Function(pub OpPtr);

pub(crate) fn symbol_identifier(ctx: &Context, op: OpPtr) -> Option<Identifier> {
    op.attr::<IdentifierAttr>(ctx, &ATTR_KEY_SYM_NAME).map(Into::into)
}

pub(crate) fn remove_attribute(
    ctx: &Context,
    op: OpPtr,
    stock_key: &Identifier,
    key: &str,
) -> bool {
    let attributes = &mut op.deref_mut(ctx).attributes;
    if let Some(signature) = attributes.get_mut::<Signature>(&ATTR_KEY_SIGNATURE) {
        return signature.attributes.remove(key);
    }
    let stock = attributes.get_mut::<LlvmAttributesAttr>(stock_key).filter(|stock| stock.has(key));
    stock.map(|stock| stock.remove(key)).is_some()
}

impl Function {
    /// The view of `op`, if it is a function.
    pub fn of(ctx: &Context, op: OpPtr) -> Option<Self> {
        (op.opcode(ctx) == Opcode::Function).then_some(Self(op))
    }

    /// Its symbol. [`ModuleInfo::symbol`](crate::ModuleInfo::symbol) gives its name.
    pub fn identifier(self, ctx: &Context) -> Identifier {
        symbol_identifier(ctx, self.0).expect("a function has a symbol")
    }

    /// Its type.
    pub fn function_type(self, ctx: &Context) -> TypeHandle {
        self.0
            .attr::<TypeAttr>(ctx, &ATTR_KEY_LLVM_FUNC_TYPE)
            .expect("a function has a type")
            .get_type(ctx)
    }

    /// Its linkage.
    pub fn linkage(self, ctx: &Context) -> LinkageAttr {
        self.0.attr(ctx, &ATTR_KEY_LLVM_FUNCTION_LINKAGE).unwrap_or(LinkageAttr::ExternalLinkage)
    }

    /// The first block; `None` for a declaration.
    pub fn entry(self, ctx: &Context) -> Option<BlockPtr> {
        self.0.deref(ctx).regions().next()?.deref(ctx).get_head()
    }

    /// The blocks, in order.
    pub fn blocks(self, ctx: &Context) -> Vec<BlockPtr> {
        let region = self.0.deref(ctx).regions().next();
        region.map_or_else(Vec::new, |region| region.deref(ctx).iter(ctx).collect())
    }

    /// Every op in the body.
    pub fn ops(self, ctx: &Context) -> Vec<OpPtr> {
        crate::nested_ops(ctx, self.0)
    }

    /// Those of [`Function::ops`] that have one of these opcodes. It is faster than a filter.
    pub fn ops_among(self, ctx: &Context, opcodes: OpcodeSet) -> Vec<OpPtr> {
        let is_wanted = &mut |op_type| opcodes.contains(Opcode::of_type(op_type));
        crate::nested_ops_by_type(ctx, self.0, is_wanted)
    }

    /// The opcodes that occur in it.
    pub fn opcodes(self, ctx: &Context) -> OpcodeSet {
        let mut opcodes = OpcodeSet::default();
        crate::nested_ops_by_type(ctx, self.0, &mut |op_type| {
            opcodes.insert(Opcode::of_type(op_type));
            false
        });
        opcodes
    }

    /// The parameters; none for a declaration.
    pub fn parameters(self, ctx: &Context) -> Vec<Value> {
        self.entry(ctx).map_or_else(Vec::new, |entry| entry.arguments(ctx))
    }

    /// The convention and all attributes.
    pub fn signature(self, ctx: &Context) -> Signature {
        self.0.attr(ctx, &ATTR_KEY_SIGNATURE).unwrap_or_else(|| {
            let op = self.0.deref(ctx);
            let stock = op.attributes.get(&ATTR_KEY_LLVM_FUNC_ATTRS);
            let attributes =
                stock.map(|stock| Attributes::from_stock(ctx, stock)).unwrap_or_default();
            Signature { attributes, ..Signature::default() }
        })
    }

    /// Sets what [`Function::signature`] reads. Stock pliron-llvm cannot hold it.
    pub fn set_signature(self, ctx: &Context, signature: Signature) {
        self.0.set_attr(ctx, &ATTR_KEY_SIGNATURE, signature);
    }

    /// The value of an attribute; empty if it has none.
    pub fn attribute(self, ctx: &Context, key: &str) -> Option<Text> {
        match self.0.deref(ctx).attributes.get::<Signature>(&ATTR_KEY_SIGNATURE) {
            Some(signature) => signature.attributes.get(key).map(Text::from),
            None => self.signature(ctx).attributes.get(key).map(Text::from),
        }
    }

    /// Sets `"key"="value"`. A stock function stays stock.
    pub fn set_attribute(self, ctx: &Context, key: &str, value: &str) {
        let attributes = &mut self.0.deref_mut(ctx).attributes;
        if let Some(signature) = attributes.get_mut::<Signature>(&ATTR_KEY_SIGNATURE) {
            return signature.attributes.set(Attribute::String(key.into(), value.into()));
        }
        let mut stock = attributes
            .get::<LlvmAttributesAttr>(&ATTR_KEY_LLVM_FUNC_ATTRS)
            .cloned()
            .unwrap_or_default();
        stock.set(key, LlvmAttrValue::Str(value.into()));
        attributes.set(ATTR_KEY_LLVM_FUNC_ATTRS.clone(), stock);
    }

    /// Removes an attribute, and says whether it was there.
    pub fn remove_attribute(self, ctx: &Context, key: &str) -> bool {
        remove_attribute(ctx, self.0, &ATTR_KEY_LLVM_FUNC_ATTRS, key)
    }
}
