//! What a cast between address spaces does.

use crate::{features::Features, space::AddressSpace, target::Target};

/// The work that an address space cast stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CastKind {
    /// The bits stay as they are.
    NoOp,
    /// LDS or private to flat: the aperture becomes the high half, and -1 becomes 0.
    SegmentToFlat,
    /// Flat to LDS or private: the high half goes, and 0 becomes -1.
    FlatToSegment,
    /// From a 32-bit constant pointer: the function's fixed high half is added.
    Extend,
    /// To a 32-bit constant pointer: the high half goes.
    Truncate,
    /// A buffer resource becomes a pointer to the buffer's start.
    ResourceToPointer,
    /// No address is in both spaces, so the result is poison.
    Impossible,
}

impl CastKind {
    /// The kind of the cast from `from` to `to`.
    pub fn of(from: AddressSpace, to: AddressSpace) -> Self {
        use AddressSpace::*;
        match (from, to) {
            _ if from == to => Self::NoOp,
            (Flat | Global | Constant, Flat | Global | Constant) => Self::NoOp,
            (Lds | Private, Flat) => Self::SegmentToFlat,
            (Flat, Lds | Private) => Self::FlatToSegment,
            (Constant32, Flat | Global | Constant) => Self::Extend,
            (Flat | Global | Constant, Constant32) => Self::Truncate,
            (BufferResource, BufferFatPointer | BufferStridedPointer) => Self::ResourceToPointer,
            _ => Self::Impossible,
        }
    }
}

/// Where code finds an aperture: the high half of the flat addresses of LDS or private memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ApertureSource {
    /// In `src_shared_base` or `src_private_base`.
    Register,
    /// In the word at this byte offset of the kernel's implicit arguments.
    ImplicitArgument(u32),
    /// In the word at this byte offset of the HSA queue.
    Queue(u32),
}

impl Target {
    /// Whether a cast of a pointer that is not null costs no instruction.
    pub fn is_free_cast(&self, from: AddressSpace, to: AddressSpace) -> bool {
        match CastKind::of(from, to) {
            CastKind::NoOp | CastKind::Truncate => true,
            CastKind::FlatToSegment => self.aperture(to).is_some(),
            _ => false,
        }
    }

    /// Where the aperture of `space` is. `None` if flat addresses of that space are not simply
    /// an aperture and an offset.
    pub fn aperture(&self, space: AddressSpace) -> Option<ApertureSource> {
        let (implicit_offset, queue_offset) = match space {
            AddressSpace::Lds => (196, 0x40),
            AddressSpace::Private if !self.shares_private_memory() => (192, 0x44),
            _ => return None,
        };
        Some(if self.has(Features::APERTURE_REGISTERS) {
            ApertureSource::Register
        } else if self.code_object_version() >= 5 {
            ApertureSource::ImplicitArgument(implicit_offset)
        } else {
            ApertureSource::Queue(queue_offset)
        })
    }

    /// Whether a flat pointer lets one lane reach the private memory of another.
    pub fn shares_private_memory(&self) -> bool {
        self.has(Features::GLOBAL_SCRATCH)
    }
}
