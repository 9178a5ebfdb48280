//! What a kernel finds when it starts: the map of addresses, the dispatch packet, the implicit
//! arguments and buffer descriptors, laid out as in LLVM's AMDGPU user guide.

use wavefold_target::{Generation, Target};

/// The flat addresses of the start of LDS and of private memory.
pub(crate) const LDS_APERTURE: u64 = 1 << 48;
pub(crate) const PRIVATE_APERTURE: u64 = 2 << 48;

/// Addresses of 32 bits reach only the global memory that lies between these two.
pub(crate) const NEAR_MEMORY: u64 = 1 << 30;
pub(crate) const FUNCTIONS: u64 = 1 << 32;
pub(crate) const DISPATCH_PACKET: u64 = 2 << 32;
pub(crate) const QUEUE: u64 = 3 << 32;
pub(crate) const KERNEL_ARGUMENTS: u64 = 4 << 32;
/// Buffers and global variables start here, each in 4 GiB of its own.
pub(crate) const FAR_MEMORY: u64 = 5 << 32;

/// Where the pointers to a made-up buffer point, whatever else the launch has in memory.
pub(crate) fn pointee_address(number: usize) -> u64 {
    (1 << 46) + (1 << 31) + ((number as u64) << 32)
}

pub(crate) fn function_address(index: usize) -> u64 {
    FUNCTIONS + 256 * index as u64
}

pub(crate) fn function_index(address: u64) -> Option<usize> {
    let offset = address.checked_sub(FUNCTIONS)?;
    offset.is_multiple_of(256).then_some((offset / 256) as usize)
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct Grid {
    pub groups: [u32; 3],
    pub group_size: [u32; 3],
    /// The size of the last workgroup along each side where it is ragged, and else zero.
    pub remainders: [u32; 3],
}

impl Grid {
    pub fn group_count(self) -> u64 {
        self.groups.into_iter().fold(1, |count: u64, side| count.saturating_mul(side.into()))
    }

    pub fn items_per_group(self) -> u32 {
        self.group_size.into_iter().fold(1, u32::saturating_mul)
    }

    pub fn size_of_group(self, number: u64) -> [u32; 3] {
        let ids = coordinates(number, self.groups);
        std::array::from_fn(|axis| match ids[axis] == self.whole_groups(axis) {
            true => self.remainders[axis],
            false => self.group_size[axis],
        })
    }

    fn whole_groups(self, axis: usize) -> u32 {
        self.groups[axis] - u32::from(self.remainders[axis] != 0)
    }

    fn dimensions(self) -> u16 {
        let used = (0..3).rfind(|&axis| self.groups[axis] > 1 || self.group_size[axis] > 1);
        used.map_or(1, |axis| axis as u16 + 1)
    }

    pub fn dispatch_packet(self, lds_bytes: u32) -> Vec<u8> {
        let mut packet = vec![0; 64];
        put(&mut packet, 2, self.dimensions().to_le_bytes());
        for axis in 0..3 {
            let items = self
                .whole_groups(axis)
                .wrapping_mul(self.group_size[axis])
                .wrapping_add(self.remainders[axis]);
            put(&mut packet, 4 + 2 * axis, (self.group_size[axis] as u16).to_le_bytes());
            put(&mut packet, 12 + 4 * axis, items.to_le_bytes());
        }
        put(&mut packet, 28, lds_bytes.to_le_bytes());
        put(&mut packet, 40, KERNEL_ARGUMENTS.to_le_bytes());
        packet
    }

    /// Global offsets are zero, as is all of version 4's.
    pub fn implicit_arguments(self, target: &Target, dynamic_lds: u32) -> Vec<u8> {
        if target.code_object_version() < 5 {
            return vec![0; 56];
        }
        let mut arguments = vec![0; 256];
        for axis in 0..3 {
            put(&mut arguments, 4 * axis, self.whole_groups(axis).to_le_bytes());
            put(&mut arguments, 18 + 2 * axis, (self.remainders[axis] as u16).to_le_bytes());
            put(&mut arguments, 12 + 2 * axis, (self.group_size[axis] as u16).to_le_bytes());
        }
        put(&mut arguments, 64, self.dimensions().to_le_bytes());
        put(&mut arguments, 120, dynamic_lds.to_le_bytes());
        put(&mut arguments, 192, high_half(PRIVATE_APERTURE));
        put(&mut arguments, 196, high_half(LDS_APERTURE));
        put(&mut arguments, 200, QUEUE.to_le_bytes());
        arguments
    }
}

/// The splitting of a number into ids along three sides, the first running fastest.
pub(crate) fn coordinates(number: u64, [x, y, _]: [u32; 3]) -> [u32; 3] {
    let (x, y) = (u64::from(x), u64::from(y));
    [number % x, number / x % y, number / x / y].map(|id| id as u32)
}

/// The queue, of which kernels read only the apertures.
pub(crate) fn queue() -> Vec<u8> {
    let mut queue = vec![0; 72];
    put(&mut queue, 64, high_half(LDS_APERTURE));
    put(&mut queue, 68, high_half(PRIVATE_APERTURE));
    queue
}

fn high_half(address: u64) -> [u8; 4] {
    ((address >> 32) as u32).to_le_bytes()
}

fn put<const N: usize>(bytes: &mut [u8], offset: usize, value: [u8; N]) {
    bytes[offset..offset + N].copy_from_slice(&value);
}

/// Where the fields of a 128-bit buffer descriptor are, as `(first bit, width)`.
pub(crate) struct DescriptorLayout {
    pub base: (u32, u32),
    pub stride: (u32, u32),
    pub records: (u32, u32),
}

impl DescriptorLayout {
    pub fn of(target: &Target) -> Self {
        if target.generation() >= Generation::Gfx12_5 {
            Self { base: (0, 57), records: (57, 45), stride: (108, 14) }
        } else {
            Self { base: (0, 48), stride: (48, 14), records: (64, 32) }
        }
    }

    /// A descriptor of `size` bytes without a stride.
    pub fn describe(&self, base: u64, size: u64) -> u128 {
        u128::from(base) | u128::from(size) << self.records.0
    }

    /// The address of a place in a buffer, and how many bytes from there on are inside. With a
    /// stride, the descriptor counts records; without one, bytes.
    pub fn locate(&self, descriptor: u128, index: Option<u64>, offset: u64) -> (u64, u64) {
        let field = |(first, width): (u32, u32)| (descriptor >> first) as u64 & ((1 << width) - 1);
        let (stride, records) = (field(self.stride), field(self.records));
        let room = match index {
            Some(index) if stride != 0 && index < records => u64::MAX,
            Some(_) if stride != 0 => 0,
            _ => (records * stride.max(1)).saturating_sub(offset),
        };
        let start = index.unwrap_or(0).wrapping_mul(stride).wrapping_add(offset);
        (field(self.base).wrapping_add(start), room)
    }
}
