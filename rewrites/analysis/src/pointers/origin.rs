//! What is known of a pointer: its memory, its object, and whether it may be null.

use wavefold_dialects::{ModuleInfo, SymbolId, prelude::*};
use wavefold_pass::Facts;
use wavefold_target::AddressSpace;

bitflags::bitflags! {
    /// A set of the kinds of memory, whichever target numbers them.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Memory: u8 {
        /// What all workgroups share, buffers included.
        const GLOBAL = 1;
        /// Global memory that does not change while a kernel runs.
        const CONSTANT = 1 << 1;
        /// What one workgroup shares.
        const LDS = 1 << 2;
        /// That of one lane.
        const PRIVATE = 1 << 3;
        /// The global data share.
        const REGION = 1 << 4;
        /// All that a flat pointer reaches.
        const FLAT = 0b1111;
    }
}

impl Memory {
    /// What the type of a pointer says. A space that we do not know may hold anything.
    pub fn stated(ctx: &Context, pointer: Value, facts: &Facts) -> Self {
        const SPIR: [Memory; 5] =
            [Memory::PRIVATE, Memory::GLOBAL, Memory::CONSTANT, Memory::LDS, Memory::FLAT];
        let number = pointer.get_type(ctx).address_space(ctx);
        let known = number.and_then(|number| match facts.spir_spaces {
            true => SPIR.get(number as usize).copied(),
            false => AddressSpace::from_number(number).map(Self::from),
        });
        known.unwrap_or(Self::all())
    }

    /// Whether it has a byte in common with `other`.
    pub fn overlaps(self, other: Self) -> bool {
        let device = Self::GLOBAL | Self::CONSTANT;
        self.intersects(other) || (self.intersects(device) && other.intersects(device))
    }

    /// The space whose pointers reach just this part of flat memory.
    pub fn narrow_space(self) -> Option<AddressSpace> {
        use AddressSpace::*;
        [Global, Constant, Lds, Private].into_iter().find(|space| Self::from(*space) == self)
    }

    /// What the `!noalias.addrspace` of an access leaves of flat memory.
    pub fn allowed_to(ctx: &Context, access: OpPtr, module: &ModuleInfo) -> Self {
        let node = access.metadata(ctx, "noalias.addrspace").filter(|_| !module.header.is_spirv());
        let ends = node.and_then(|node| module.metadata.integers(&node)).unwrap_or_default();
        // A range may wrap around.
        let is_excluded = |space: &AddressSpace| {
            ends.as_chunks().0.iter().any(|&[start, end]| {
                space.number().wrapping_sub(start as u32) < (end as u32).wrapping_sub(start as u32)
            })
        };
        let spaces = [AddressSpace::Global, AddressSpace::Lds, AddressSpace::Private];
        Self::FLAT - spaces.into_iter().filter(is_excluded).map(Self::from).collect()
    }
}

impl From<AddressSpace> for Memory {
    fn from(space: AddressSpace) -> Self {
        match space {
            AddressSpace::Flat => Self::FLAT,
            AddressSpace::Lds => Self::LDS,
            AddressSpace::Private => Self::PRIVATE,
            AddressSpace::Region => Self::REGION,
            AddressSpace::Streamout => Self::all(),
            _ if space.is_read_only() => Self::CONSTANT,
            _ => Self::GLOBAL,
        }
    }
}

/// The allocation that a pointer is based on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Object {
    /// None: the pointer is poison.
    Nothing,
    /// A variable that shares its address with no other.
    Variable(SymbolId),
    /// What this `alloca` made.
    Stack(OpPtr),
    /// What a parameter points at.
    Parameter {
        /// Its place among the parameters.
        index: usize,
        /// Whether it is `noalias`, by its attribute or by the settings.
        noalias: bool,
    },
    /// Another, or one of several.
    Unknown,
}

/// Where a pointer comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The memory that it may point into. It is empty for a constant flat pointer, such as null.
    pub memory: Memory,
    /// What it is based on.
    pub object: Object,
    /// Whether it may be, or be an offset from, the null of its space.
    pub may_be_null: bool,
    /// Whether an offset that is not `inbounds` may have taken it out of its object.
    pub may_stray: bool,
    /// Whether the host passed it, so that no optimizer can come to see its object.
    pub is_from_host: bool,
}

impl Origin {
    /// What adds nothing to another origin.
    pub(super) const POISON: Self = Self {
        memory: Memory::empty(),
        object: Object::Nothing,
        may_be_null: false,
        may_stray: false,
        is_from_host: true,
    };

    pub(super) const fn anywhere_in(memory: Memory) -> Self {
        Self {
            memory,
            object: Object::Unknown,
            may_be_null: true,
            may_stray: false,
            is_from_host: false,
        }
    }

    /// Whether it differs from the null of its space.
    pub fn is_never_null(self) -> bool {
        !self.may_be_null && !self.may_stray
    }

    /// What holds of a pointer that is this or `other`.
    pub(super) fn or_else(self, other: Self) -> Self {
        let object = match (self.object, other.object) {
            (Object::Nothing, object) | (object, Object::Nothing) => object,
            (mine, theirs) if mine == theirs => mine,
            _ => Object::Unknown,
        };
        Self {
            memory: self.memory | other.memory,
            object,
            may_be_null: self.may_be_null || other.may_be_null,
            may_stray: self.may_stray || other.may_stray,
            is_from_host: self.is_from_host && other.is_from_host,
        }
    }
}
