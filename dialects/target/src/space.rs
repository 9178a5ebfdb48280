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
}
