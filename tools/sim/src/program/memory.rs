//! The operands of instructions that access memory.

use wavefold_target::AddressSpace;

use super::reg::Reg;
use crate::argument::Element;
use crate::arithmetic::Format;
use crate::races::Synchronization;

/// Which memory an address is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    Flat,
    Global,
    Lds,
    Private,
}

impl Space {
    /// `None` for the spaces whose pointers are not addresses.
    pub fn of(space: AddressSpace) -> Option<Self> {
        use AddressSpace::{Constant, Constant32, Flat, Global, Lds, Private, Region};
        match space {
            Flat => Some(Self::Flat),
            Global | Constant | Constant32 | Region => Some(Self::Global),
            Lds => Some(Self::Lds),
            Private => Some(Self::Private),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Hash)]
pub(crate) struct Pointer {
    pub space: Space,
    pub address: Reg,
    /// The bytes that lie inside a buffer descriptor or a mask. The rest read as zero.
    pub room: Option<Reg>,
}

/// How an instruction accesses memory.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Manner {
    pub align: u64,
    /// When it writes, and when it does not.
    pub atomic: Option<[Synchronization; 2]>,
    pub volatile: bool,
    /// Whether the memory is known not to change.
    pub invariant: bool,
    /// Whether it loads the first guess of a retry loop, which a compare-and-swap then checks.
    pub is_guess: bool,
}

impl Manner {
    pub const PLAIN: Self =
        Self { align: 1, atomic: None, volatile: false, invariant: false, is_guess: false };
    pub const RELAXED: Self = Self { atomic: Some([Synchronization::RELAXED; 2]), ..Self::PLAIN };
}

#[derive(Hash)]
pub(crate) struct Access {
    pub pointer: Pointer,
    pub size: u64,
    pub manner: Manner,
    /// The scalar type that is accessed, which tells what a made-up buffer should hold.
    pub element: Option<Element>,
    /// The offsets of the pointers in it, for which made-up inputs need buffers.
    pub addresses: Vec<usize>,
    pub fields: Vec<Field>,
}

/// A register and the bytes that it takes in memory.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Field {
    pub reg: Reg,
    pub offset: usize,
    pub width: u8,
    /// Its format, if it is written as a float.
    pub format: Option<Format>,
}
