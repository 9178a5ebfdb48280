//! The `gpu` and `amdgpu` dialects, and what pliron-llvm's dialect lacks.
//!
//! Arithmetic, control flow, memory accesses, globals and functions are pliron-llvm's ops. Phis
//! are block arguments, and constants and constant expressions are ops. A fact that those ops lack
//! is an outlined attribute; a shape that they cannot hold is an op of [`llx`].
//!
//! Code that reads IR matches on [`Opcode`] and goes through the views ([`OpExt`], [`TypeExt`],
//! [`Constant`], [`Call`], [`Atomic`], [`Function`], [`Global`]), which hide where a fact is kept.
//! Code that writes IR uses the traits of [`build`].

#[macro_use]
mod macros;

pub mod amdgpu;
mod atomic;
mod attributes;
pub mod build;
mod builder;
mod call;
mod cfg;
mod constant;
mod dictionary;
mod dominators;
mod edges;
mod flags;
mod float_kind;
mod form;
mod function;
mod gep;
mod global;
pub mod gpu;
mod handles;
pub mod interfaces;
mod intrinsic;
mod layout;
pub mod lds;
pub mod llx;
mod meaning;
mod meaning_ext;
mod memo;
mod memos;
mod metadata;
mod module;
mod op_ext;
mod opcode;
mod own_ops;
mod root;
mod signature;
pub mod text;
mod types;
mod value_ext;
mod verify;
mod walk;

pub use atomic::{Access, Atomic, AtomicForm, Ordering};
pub use attributes::{Attribute, Attributes, Param, Signature};
pub use builder::{ATTR_KEY_DEBUG_LOCATION, Builder};
pub use call::{Bundle, Call, Callee};
pub use cfg::Cfg;
pub use constant::Constant;
pub use dominators::{Adjacency, Dominators};
pub use edges::{BlockExt, Edge, Phi, edges, incoming, phi_inputs, switch_cases};
pub use flags::Flags;
pub use float_kind::FloatKind;
pub use form::Form;
pub use function::{Convention, Function, SymbolText};
pub use gep::{Gep, Offset};
pub use global::{Global, Initializer};
pub use handles::{BlockPtr, OpPtr};
pub use intrinsic::{
    Intrinsic, intrinsic_memory_effects, intrinsic_of, intrinsic_opcodes, memory_intrinsics,
};
pub use layout::{DataLayout, TypeLayout};
pub use macros::OpDoc;
pub use meaning::{Conduct, Lanes, Meaning, MemoryEffect};
pub use meaning_ext::MeaningExt;
pub use memos::install_memos;
pub use metadata::{Attachments, Md, Metadata};
pub use module::{
    Header, Module, ModuleInfo, References, Symbol, SymbolId, SymbolKind, SymbolSource,
};
pub use op_ext::{ATTR_KEY_NAME, OpExt, has_metadata};
pub use opcode::{Opcode, OpcodeSet};
pub use root::{Root, op_type};
pub use text::Name;
pub use text::Text;
pub use types::{TypeExt, TypeKind, ty};
pub use value_ext::ValueExt;
pub use verify::{verify_module, verify_op, verify_symbol};
pub use walk::{nested_ops, nested_ops_by_type};

/// The names that nearly every reader or writer of IR needs.
pub mod prelude {
    pub use pliron::{
        context::Context,
        identifier::Identifier,
        op::Op,
        r#type::{TypeHandle, Typed},
        value::Value,
    };
    pub use pliron_llvm::attributes::{FCmpPredicateAttr as FCmp, ICmpPredicateAttr as ICmp};

    pub use crate::{
        Access, Atomic, BlockExt, BlockPtr, Call, Callee, Constant, Flags, FloatKind, Function,
        MeaningExt, OpExt, OpPtr, Opcode, Ordering, TypeExt, TypeKind, ValueExt,
        build::{BuildControl, BuildMemory, BuildValues, BuildWave},
        ty,
    };
}
