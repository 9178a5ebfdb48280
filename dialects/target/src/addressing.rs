//! Which addresses an instruction can form by itself.

use std::ops::RangeInclusive;

use crate::{chips::Generation, features::Features, os::Os, space::AddressSpace, target::Target};

/// The alignment of the segment that holds a kernel's arguments.
pub const ARGUMENT_SEGMENT_ALIGNMENT: u64 = 16;

/// An address of the form `base + scale * index + offset`, with `base` and `index` in registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AddressingMode {
    /// The factor of the index; 0 if there is no index.
    pub scale: i64,
    /// The constant, in bytes.
    pub offset: i64,
}

/// How code gets the address of a global variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SymbolAddressing {
    /// It is a constant that the compiler chooses.
    Allocated,
    /// The loader writes it into the code.
    Absolute,
    /// It is at a fixed distance from the program counter.
    PcRelative,
    /// It is loaded from the global offset table.
    OffsetTable,
}

fn unsigned(bits: u32) -> RangeInclusive<i64> {
    0..=(1 << bits) - 1
}

fn signed(bits: u32) -> RangeInclusive<i64> {
    -(1 << (bits - 1))..=(1 << (bits - 1)) - 1
}

impl Target {
    /// The constant offsets that a load or store with an address for each lane can carry.
    pub fn offset_range(&self, space: AddressSpace) -> RangeInclusive<i64> {
        use AddressSpace::*;
        let from_gfx12 = self.generation() >= Generation::Gfx12;
        let flat_bits = match self.generation() {
            Generation::Generic | Generation::Gfx8 => 0,
            Generation::Gfx9 | Generation::Gfx11 => 13,
            Generation::Gfx10 => 12,
            Generation::Gfx12 | Generation::Gfx12_5 | Generation::Gfx13 => 24,
        };
        match space {
            Lds | Region => unsigned(16),
            Streamout => 0..=0,
            // A negative offset makes gfx9's scratch instructions fault.
            Private if self.has_flat_scratch() && self.generation() == Generation::Gfx9 => {
                unsigned(12)
            }
            Private if self.has_flat_scratch() => signed(flat_bits),
            Private | BufferFatPointer | BufferResource | BufferStridedPointer => {
                unsigned(if from_gfx12 { 23 } else { 12 })
            }
            _ if flat_bits == 0 => 0..=0,
            Flat if self.has(Features::FLAT_OFFSET_BUG) => 0..=0,
            Flat if !from_gfx12 => unsigned(flat_bits - 1),
            Flat | Global | Constant | Constant32 => signed(flat_bits),
        }
    }

    /// The constant offsets that a scalar load, with one address for the wave, can carry.
    pub fn scalar_offset_range(&self) -> RangeInclusive<i64> {
        match self.generation() {
            Generation::Generic => unsigned(10),
            Generation::Gfx8 => unsigned(20),
            Generation::Gfx9 | Generation::Gfx10 | Generation::Gfx11 => signed(21),
            Generation::Gfx12 | Generation::Gfx12_5 | Generation::Gfx13 => signed(24),
        }
    }

    /// Whether one load or store can form this address. With an index, one of the two registers
    /// must be the same for all lanes.
    pub fn is_legal_addressing_mode(&self, space: AddressSpace, mode: AddressingMode) -> bool {
        let faults = space == AddressSpace::Private
            && self.has(Features::NEGATIVE_SCRATCH_BUG)
            && mode.offset < 0
            && mode.offset % 4 != 0;
        let index_fits = mode.scale == 0 || (mode.scale == 1 && self.adds_two_registers(space));
        index_fits && !faults && self.offset_range(space).contains(&mode.offset)
    }

    fn adds_two_registers(&self, space: AddressSpace) -> bool {
        use AddressSpace::*;
        match space {
            Lds | Region | Streamout => false,
            Flat => self.generation() >= Generation::Gfx12_5,
            Global | Constant | Constant32 => self.generation() >= Generation::Gfx9,
            Private => !self.has_flat_scratch() || self.has(Features::ARCHITECTED_SCRATCH),
            BufferFatPointer | BufferResource | BufferStridedPointer => true,
        }
    }

    /// Whether private accesses are `scratch_*` instructions and not buffer instructions.
    pub(crate) fn has_flat_scratch(&self) -> bool {
        self.has(Features::ARCHITECTED_SCRATCH)
            || (self.has(Features::FLAT_SCRATCH) && self.generation() >= Generation::Gfx9)
    }

    /// How code gets the address of a variable in `space`. A variable is `dso_local` if no other
    /// code object can replace it.
    pub fn symbol_addressing(&self, space: AddressSpace, dso_local: bool) -> SymbolAddressing {
        if matches!(space, AddressSpace::Lds | AddressSpace::Region | AddressSpace::Private) {
            SymbolAddressing::Allocated
        } else if matches!(self.os(), Os::AmdPal | Os::Mesa3d) {
            SymbolAddressing::Absolute
        } else if dso_local {
            SymbolAddressing::PcRelative
        } else {
            SymbolAddressing::OffsetTable
        }
    }

    /// Whether `variable + offset` costs no more than the variable's own address.
    pub fn folds_offset_into_symbol(&self, space: AddressSpace, dso_local: bool) -> bool {
        match self.symbol_addressing(space, dso_local) {
            SymbolAddressing::Allocated => true,
            // Only HSA's relocations hold an addend of 64 bits.
            SymbolAddressing::PcRelative => self.os() == Os::AmdHsa,
            SymbolAddressing::Absolute | SymbolAddressing::OffsetTable => false,
        }
    }

    /// Whether `llvm.prefetch` of an address in `space` becomes an instruction.
    pub fn can_prefetch(&self, space: AddressSpace) -> bool {
        let scalar = self.has(Features::SCALAR_PREFETCH);
        match space {
            AddressSpace::Flat | AddressSpace::Global | AddressSpace::Constant => {
                scalar || self.has(Features::VECTOR_PREFETCH)
            }
            AddressSpace::Constant32 => scalar,
            _ => false,
        }
    }

    /// The offset in the argument segment at which a kernel's own arguments start.
    pub fn first_kernel_argument_offset(&self) -> u64 {
        // Without a runtime, nine words of grid sizes come first.
        if self.os() == Os::Unknown { 36 } else { 0 }
    }
}
