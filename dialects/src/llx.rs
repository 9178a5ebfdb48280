//! The `llx` dialect: valid LLVM IR that pliron-llvm's ops and types cannot hold.
//!
//! It exists to carry what came in from a `.ll` file. An op that stands in for a stock one shares
//! its [`Opcode`] and its attribute keys.

use pliron::{
    builtin::{
        attr_interfaces::TypedAttrInterface,
        op_interfaces::{IsolatedFromAboveInterface, SymbolOpInterface},
        type_interfaces::FloatTypeInterface,
    },
    context::Context,
    derive::{attr_interface_impl, pliron_attr, pliron_type, type_interface_impl},
    op::Op,
    operation::Operation,
    r#type::TypeHandle,
    utils::apfloat::{Double, GetSemantics, Semantics},
    value::Value,
};

use crate::{FloatKind, OpPtr, Opcode, Text, TypeExt};

define_ops! {
    /// A constant vector, array or struct that holds a constant expression. One operand for each member.
    AggregateOp = "llx.aggregate";
    /// The address of an alias, which `llvm.addressof` cannot name.
    AddressOfOp = "llx.addressof";
    /// A second name for the address that its region returns.
    AliasOp = "llx.alias" [SymbolOpInterface, IsolatedFromAboveInterface];
    /// A `metadata` argument of a call. Its `Template` is LLVM's text, with a hole for each operand.
    MetadataOp = "llx.metadata";
    /// A record such as `#dbg_value`, as a `Template`. Its operands need not dominate it.
    DebugRecordOp = "llx.debug_record";
    /// A `getelementptr` into a vector, or with vector operands.
    GepOp = "llx.gep";
    /// A `ptrtoint` of a vector.
    PtrToIntOp = "llx.ptrtoint";
    /// LLVM's `ptrtoaddr`.
    PtrToAddrOp = "llx.ptrtoaddr";
    /// An `inttoptr` of a vector.
    IntToPtrOp = "llx.inttoptr";
    /// An `addrspacecast` of a vector.
    AddrSpaceCastOp = "llx.addrspacecast";
    /// A call with operand bundles, of a variadic intrinsic or an alias, or whose type is not its callee's.
    CallOp = "llx.call";
    /// An `atomicrmw` that is volatile, unusually aligned or of a newer kind.
    AtomicRmwOp = "llx.atomicrmw";
    /// A `cmpxchg` that is volatile, weak or unusually aligned.
    AtomicCmpxchgOp = "llx.cmpxchg";
    /// An atomic load that is volatile or `unordered`.
    AtomicLoadOp = "llx.atomic_load";
    /// An atomic store that is volatile or `unordered`.
    AtomicStoreOp = "llx.atomic_store";
}

/// LLVM's text around an op's operands: one piece more than there are operands.
#[pliron_attr(name = "llx.template", format = "`[` vec($0, CharSpace(`,`)) `]`", verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Template(pub Vec<Text>);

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

/// Makes a cast, in no block and with no flags yet: a stock op unless that cannot hold its types.
pub fn create_cast(ctx: &mut Context, opcode: Opcode, value: Value, to: TypeHandle) -> OpPtr {
    let is_vector = to.shape(ctx).1.is_some();
    let info = match opcode {
        Opcode::PtrToInt if is_vector => PtrToIntOp::get_concrete_op_info(),
        Opcode::IntToPtr if is_vector => IntToPtrOp::get_concrete_op_info(),
        Opcode::AddrSpaceCast if is_vector => AddrSpaceCastOp::get_concrete_op_info(),
        _ => opcode.op_info(),
    };
    Operation::new(ctx, info, vec![to], vec![value], Vec::new(), 0)
}
