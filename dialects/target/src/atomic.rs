//! The question of how an atomic is carried out, and the form of its answer.

use crate::{
    rmw::{MemoryHints, RmwKind, Scope},
    space::AddressSpace,
};

/// What an atomic does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AtomicOperation {
    /// An atomic load.
    Load,
    /// An atomic store.
    Store,
    /// A compare-and-swap.
    CompareAndSwap,
    /// A read-modify-write.
    Rmw(RmwKind),
}

/// The type of an atomic's value, as far as the hardware tells types apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AtomicType {
    /// An integer of this many bits.
    Int(u32),
    /// `float`.
    F32,
    /// `double`.
    F64,
    /// `<2 x half>`.
    V2F16,
    /// `<2 x bfloat>`.
    V2BF16,
    /// Any other type of this many bits, such as a pointer, `half` or `<2 x float>`.
    Other(u32),
}

impl AtomicType {
    /// The width in bits.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Int(bits) | Self::Other(bits) => bits,
            Self::F32 | Self::V2F16 | Self::V2BF16 => 32,
            Self::F64 => 64,
        }
    }
}

/// Everything that decides how an atomic is carried out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AtomicAccess {
    /// What it does.
    pub operation: AtomicOperation,
    /// The type of the value.
    pub ty: AtomicType,
    /// The space of the pointer.
    pub space: AddressSpace,
    /// The threads for which it is atomic.
    pub scope: Scope,
    /// The promises about its memory.
    pub hints: MemoryHints,
    /// The known alignment of the address.
    pub alignment: u64,
    /// Something reads the old value.
    pub result_is_used: bool,
    /// The function flushes `float` denormals to zero anyway.
    pub flushes_denormals: bool,
    /// A flat address may be in private memory.
    pub may_be_private: bool,
}

impl AtomicAccess {
    /// A naturally aligned atomic of system scope, of which nothing more is known.
    pub fn new(operation: AtomicOperation, ty: AtomicType, space: AddressSpace) -> Self {
        Self {
            operation,
            ty,
            space,
            scope: Scope::System,
            hints: MemoryHints::default(),
            alignment: ty.bits().div_ceil(8).into(),
            result_is_used: true,
            flushes_denormals: false,
            may_be_private: true,
        }
    }
}

/// The next step in carrying out an atomic. A step that yields new atomics plans them afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AtomicStrategy {
    /// One hardware instruction.
    Native,
    /// An ordinary load and store.
    Plain,
    /// An atomic add of the negated operand.
    NegatedAdd,
    /// The same atomic through a flat pointer.
    ThroughFlat,
    /// The same bitwise operation on the enclosing word, leaving its other bytes as they are.
    MaskedWord,
    /// A plain access if the flat address is private, else the same atomic.
    TestPrivate,
    /// An LDS atomic, a plain access or a global atomic, by a test of the flat address.
    TestEverySpace,
    /// Compare-and-swap until it succeeds, on the enclosing word if the value is narrower.
    RetryLoop,
    /// It cannot be done.
    Unsupported,
}

/// How an atomic is carried out, with the reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AtomicPlan {
    /// What to do.
    pub strategy: AtomicStrategy,
    /// Why, as a clause that can follow "because".
    pub reason: &'static str,
}
