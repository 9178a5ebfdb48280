//! Which loads and stores are one instruction, and how the others split.

use crate::{chips::Generation, features::Features, space::AddressSpace, target::Target};

/// The alignment of an address that is `offset` bytes from one of this `alignment`.
pub const fn alignment_after(alignment: u64, offset: u64) -> u64 {
    1 << (alignment | offset).trailing_zeros()
}

/// A load or store that is not atomic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Access {
    /// The space of the pointer.
    pub space: AddressSpace,
    /// The bytes read or written.
    pub bytes: u64,
    /// The known alignment of the address, a power of two.
    pub alignment: u64,
    /// It is a load, not volatile, from one address for the whole wave.
    pub is_uniform_load: bool,
    /// The memory does not change while the kernel runs.
    pub is_invariant: bool,
    /// A flat address may be in private memory.
    pub may_be_private: bool,
}

impl Access {
    /// An access of which nothing more is known.
    pub fn new(space: AddressSpace, bytes: u64, alignment: u64) -> Self {
        Self {
            space,
            bytes,
            alignment,
            is_uniform_load: false,
            is_invariant: space.is_read_only(),
            may_be_private: true,
        }
    }

    fn may_be_scalar(&self) -> bool {
        self.is_uniform_load
            && self.alignment >= 4
            && (self.space == AddressSpace::Global || self.space.is_read_only())
    }

    fn is_scalar(&self) -> bool {
        self.may_be_scalar() && self.is_invariant
    }
}

/// A part of an [`Access`] that one instruction carries out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    /// The distance in bytes from the start of the whole access.
    pub offset: u64,
    /// The bytes read or written.
    pub bytes: u64,
    /// The known alignment of the piece's address.
    pub alignment: u64,
}

/// What the hardware makes of an alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AccessSpeed {
    /// The access faults or touches the wrong bytes.
    Forbidden,
    /// It works, but takes longer than an aligned access.
    Slow,
    /// It is as fast as an aligned access.
    Fast,
}

/// The sizes that instructions move, widest first. Only scalar loads exceed 16 bytes.
const INSTRUCTION_BYTES: [u64; 8] = [64, 32, 16, 12, 8, 4, 2, 1];

impl Target {
    /// Whether one instruction may access `bytes` at this `alignment`, and whether that is fast.
    pub fn access_speed(&self, space: AddressSpace, bytes: u64, alignment: u64) -> AccessSpeed {
        use AddressSpace::*;
        let natural = bytes.next_power_of_two();
        let unaligned = |feature| self.has(feature | Features::UNALIGNED_MODE);
        let speed_if = |allowed, speed| {
            if allowed { speed } else { AccessSpeed::Forbidden }
        };
        match space {
            _ if alignment >= natural => AccessSpeed::Fast,
            Lds | Region | Flat if bytes > 4 && self.has_misaligned_lds_fault() => {
                AccessSpeed::Forbidden
            }
            Lds | Region => speed_if(unaligned(Features::UNALIGNED_LDS), AccessSpeed::Slow),
            // A piece that starts before the buffer makes the whole access count as out of bounds.
            _ if space.is_buffer() && !self.has(Features::RELAXED_BUFFER_BOUNDS) => {
                AccessSpeed::Forbidden
            }
            _ if alignment >= 4 => AccessSpeed::Fast,
            Flat | Private => speed_if(unaligned(Features::UNALIGNED_SCRATCH), AccessSpeed::Slow),
            Streamout => AccessSpeed::Forbidden,
            _ => speed_if(unaligned(Features::UNALIGNED_BUFFER), AccessSpeed::Fast),
        }
    }

    fn has_misaligned_lds_fault(&self) -> bool {
        self.has(Features::LDS_MISALIGNED_BUG) && !self.has(Features::CU_MODE)
    }

    /// The most bytes that one store can write, and so the limit for merging neighbours.
    pub fn widest_store(&self, space: AddressSpace) -> u64 {
        match space {
            AddressSpace::Lds if self.has(Features::DS128) => 16,
            AddressSpace::Lds | AddressSpace::Region => 8,
            AddressSpace::Private if self.has_flat_scratch() => 16,
            AddressSpace::Private => self.private_element_bytes(),
            AddressSpace::Streamout => 4,
            _ => 16,
        }
    }

    /// Buffer instructions see private memory as interleaved between lanes in units of this size.
    fn private_element_bytes(&self) -> u64 {
        if self.has(Features::PRIVATE_ELEMENT_16) {
            16
        } else if self.has(Features::PRIVATE_ELEMENT_8) {
            8
        } else {
            4
        }
    }

    /// Whether `access` is one machine instruction.
    pub fn is_one_instruction(&self, access: &Access) -> bool {
        let Access { space, bytes, alignment, .. } = *access;
        if !INSTRUCTION_BYTES.contains(&bytes) || bytes > self.widest_access(access) {
            return false;
        }
        if bytes == 12 && access.may_be_scalar() && !self.has(Features::SCALAR_LOAD_96) {
            return false;
        }
        match self.access_speed(space, bytes, alignment) {
            AccessSpeed::Forbidden => false,
            // Aligned words are faster than one unaligned LDS instruction. Two of them still are
            // one instruction, which has two addresses.
            AccessSpeed::Slow if alignment >= 4 => bytes == 2 * alignment,
            AccessSpeed::Slow | AccessSpeed::Fast => true,
        }
    }

    fn widest_access(&self, access: &Access) -> u64 {
        if access.is_scalar() {
            64
        } else if access.space == AddressSpace::Flat
            && access.may_be_private
            && self.generation() < Generation::Gfx9
        {
            self.private_element_bytes()
        } else {
            self.widest_store(access.space)
        }
    }

    /// The instructions that together touch exactly the bytes of `access`, in address order.
    pub fn split_access(&self, access: &Access) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut offset = 0;
        while offset < access.bytes {
            let alignment = alignment_after(access.alignment, offset);
            let fits = |&bytes: &u64| {
                bytes <= access.bytes - offset
                    && self.is_one_instruction(&Access { bytes, alignment, ..*access })
            };
            let bytes = INSTRUCTION_BYTES.into_iter().find(fits).unwrap_or(1);
            pieces.push(Piece { offset, bytes, alignment });
            offset += bytes;
        }
        pieces
    }

    /// The larger size at which `access` becomes one scalar load, if reading that much is safe.
    ///
    /// The wider load stays inside one aligned block, so it reaches no other page.
    pub fn widened_load_bytes(&self, access: &Access) -> Option<u64> {
        let wide = access.bytes.next_power_of_two().max(4);
        let is_scalar_already = match access.bytes {
            1 | 2 => self.generation() >= Generation::Gfx12,
            12 => self.has(Features::SCALAR_LOAD_96),
            bytes => bytes == 0 || bytes == wide,
        };
        (access.is_scalar() && !is_scalar_already && wide <= access.alignment.min(64))
            .then_some(wide)
    }
}
