//! The address spaces, and what holds for their pointers on every chip.

/// An AMDGPU address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressSpace {
    /// Global, LDS or private memory, told apart by the address.
    Flat = 0,
    /// Memory that all workgroups share.
    Global = 1,
    /// The global data share (GDS).
    Region = 2,
    /// Memory that one workgroup shares.
    Lds = 3,
    /// Global memory that does not change while a kernel runs.
    Constant = 4,
    /// Memory of one lane, also called scratch.
    Private = 5,
    /// Constant memory, with the high half of the address left out.
    Constant32 = 6,
    /// A buffer descriptor and an offset.
    BufferFatPointer = 7,
    /// A buffer descriptor, for intrinsics only.
    BufferResource = 8,
    /// A buffer descriptor, an index and an offset.
    BufferStridedPointer = 9,
    /// The registers that count streamed-out primitives.
    Streamout = 128,
}

impl AddressSpace {
    /// Every space, by number.
    pub const ALL: [Self; 11] = [
        Self::Flat,
        Self::Global,
        Self::Region,
        Self::Lds,
        Self::Constant,
        Self::Private,
        Self::Constant32,
        Self::BufferFatPointer,
        Self::BufferResource,
        Self::BufferStridedPointer,
        Self::Streamout,
    ];

    /// The space that LLVM writes `addrspace(number)`.
    pub fn from_number(number: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|space| space.number() == number)
    }

    /// The `N` of `addrspace(N)`.
    pub const fn number(self) -> u32 {
        self as u32
    }

    /// The name in messages and tables, such as `LDS` or `buffer resource`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Flat => "flat",
            Self::Global => "global",
            Self::Region => "region",
            Self::Lds => "LDS",
            Self::Constant => "constant",
            Self::Private => "private",
            Self::Constant32 => "32-bit constant",
            Self::BufferFatPointer => "buffer fat pointer",
            Self::BufferResource => "buffer resource",
            Self::BufferStridedPointer => "buffer strided pointer",
            Self::Streamout => "streamout",
        }
    }

    /// The bits of a pointer.
    pub const fn pointer_bits(self) -> u32 {
        match self {
            Self::Region | Self::Lds | Self::Private | Self::Constant32 => 32,
            Self::Flat | Self::Global | Self::Constant | Self::Streamout => 64,
            Self::BufferResource => 128,
            Self::BufferFatPointer => 160,
            Self::BufferStridedPointer => 192,
        }
    }

    /// The bits in which offsets from a pointer are computed.
    pub const fn index_bits(self) -> u32 {
        match self {
            Self::BufferFatPointer | Self::BufferStridedPointer => 32,
            Self::BufferResource => 48,
            _ => self.pointer_bits(),
        }
    }

    /// The bits that a pointer takes up in memory, padding included.
    pub const fn memory_bits(self) -> u32 {
        self.pointer_bits().next_power_of_two()
    }

    /// The address that stands for no object: -1 where 0 is a real address.
    ///
    /// LLVM's `null` is always the bits 0, so it is a valid LDS, region or private address.
    pub const fn null_value(self) -> i64 {
        match self {
            Self::Region | Self::Lds | Self::Private => -1,
            _ => 0,
        }
    }

    /// Whether pointers of the two spaces can name the same byte.
    pub fn may_alias(self, other: Self) -> bool {
        match (self, other) {
            _ if self == other => true,
            (Self::Flat, space) | (space, Self::Flat) => {
                space.is_segment() || space.is_device_memory()
            }
            _ => self.is_device_memory() && other.is_device_memory(),
        }
    }

    /// Whether lanes that load from one address can get different values.
    pub const fn loads_are_divergent(self) -> bool {
        matches!(self, Self::Flat | Self::Private)
    }

    /// Whether no kernel may write through a pointer of this space.
    pub const fn is_read_only(self) -> bool {
        matches!(self, Self::Constant | Self::Constant32)
    }

    /// Whether this is LDS or private memory, which flat pointers see through an aperture.
    pub const fn is_segment(self) -> bool {
        matches!(self, Self::Lds | Self::Private)
    }

    /// Whether the pointer holds a buffer descriptor.
    pub const fn is_buffer(self) -> bool {
        matches!(self, Self::BufferFatPointer | Self::BufferResource | Self::BufferStridedPointer)
    }

    const fn is_device_memory(self) -> bool {
        matches!(self, Self::Global) || self.is_read_only() || self.is_buffer()
    }
}

impl std::fmt::Display for AddressSpace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}
