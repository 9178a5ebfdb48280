//! LLVM's types and constants that pliron-llvm lacks.

use pliron::{
    builtin::{attr_interfaces::TypedAttrInterface, type_interfaces::FloatTypeInterface},
    context::Context,
    derive::{attr_interface_impl, pliron_attr, pliron_type, type_interface_impl},
    r#type::TypeHandle,
    utils::apfloat::{Double, GetSemantics, Semantics},
};

use crate::{FloatKind, Text};

/// `token`.
#[pliron_type(name = "llx.token", generate_get = true, format, verifier = "succ")]
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TokenType;

/// `metadata`.
#[pliron_type(name = "llx.metadata", generate_get = true, format, verifier = "succ")]
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct MetadataType;

/// `target("name", types..., numbers...)`.
#[pliron_type(
    name = "llx.target",
    format = "`<` $name ` [` vec($types, CharSpace(`,`)) `] [` vec($numbers, CharSpace(`,`)) `]>`",
    verifier = "succ"
)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetType {
    /// Such as `spirv.Image`.
    pub name: Text,
    /// The type parameters.
    pub types: Vec<TypeHandle>,
    /// The integer parameters.
    pub numbers: Vec<u32>,
}

/// A float wider than a double. We carry these, and never compute with them.
#[pliron_type(name = "llx.wide_float", format = "$kind", verifier = "succ")]
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct WideFloatType {
    pub kind: FloatKind,
}

#[type_interface_impl]
impl FloatTypeInterface for WideFloatType {
    /// Stock verifiers ask only for the width.
    fn get_semantics(&self) -> Semantics {
        Semantics { bits: self.kind.bits() as usize, ..Double::get_semantics() }
    }
}

/// The bits of a [`WideFloatType`], or of a NaN with a sign or a payload.
#[pliron_attr(
    name = "llx.wide_float",
    format = "`<` $high ` ` $low ` : ` $ty `>`",
    verifier = "succ"
)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WideFloatAttr {
    pub high: u64,
    pub low: u64,
    pub ty: TypeHandle,
}

#[attr_interface_impl]
impl TypedAttrInterface for WideFloatAttr {
    fn get_type(&self, _: &Context) -> TypeHandle {
        self.ty
    }
}
