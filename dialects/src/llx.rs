//! The `llx` dialect: valid LLVM IR that pliron-llvm's ops and types cannot hold.
//!
//! It exists to carry what came in from a `.ll` file. An op that stands in for a stock one shares
//! its [`Opcode`](crate::Opcode) and its attribute keys.

mod cast;
mod types;

use pliron::{
    builtin::op_interfaces::{IsolatedFromAboveInterface, SymbolOpInterface},
    derive::pliron_attr,
};

pub(crate) use self::types::{WideFloatAttr, WideFloatType};
pub use self::{
    cast::create_cast,
    types::{MetadataType, TargetType, TokenType},
};
use crate::Text;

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
