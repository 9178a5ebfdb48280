//! The memory that AMDGPU intrinsics read and write.

use crate::AddressSpace::{self, BufferResource, Constant, Flat, Global, Lds, Region, Streamout};

/// One range of memory that an intrinsic touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MemoryEffect {
    /// The widest space that it can be in. An overloaded pointer operand may narrow this.
    pub space: AddressSpace,
    /// The argument that holds the pointer or buffer descriptor, if one does.
    pub operand: Option<usize>,
    /// It is read.
    pub reads: bool,
    /// It is written.
    pub writes: bool,
}

impl MemoryEffect {
    const fn through(mut self, operand: usize) -> Self {
        self.operand = Some(operand);
        self
    }
}

const fn reads(space: AddressSpace) -> MemoryEffect {
    MemoryEffect { space, operand: None, reads: true, writes: false }
}

const fn writes(space: AddressSpace) -> MemoryEffect {
    MemoryEffect { space, operand: None, reads: false, writes: true }
}

const fn updates(space: AddressSpace) -> MemoryEffect {
    MemoryEffect { space, operand: None, reads: true, writes: true }
}

/// Names after `llvm.amdgcn.`, less `raw.`, `struct.` and `ptr.`. The first prefix to match wins.
pub(crate) const MEMORY_INTRINSICS: &[(&str, &[MemoryEffect])] = &[
    ("buffer.load.lds", &[reads(BufferResource).through(0), writes(Lds).through(1)]),
    ("buffer.load", &[reads(BufferResource).through(0)]),
    ("buffer.store", &[writes(BufferResource).through(1)]),
    ("buffer.atomic.cmpswap", &[updates(BufferResource).through(2)]),
    ("buffer.atomic", &[updates(BufferResource).through(1)]),
    ("atomic.buffer.load", &[reads(BufferResource).through(0)]),
    ("tbuffer.load", &[reads(BufferResource).through(0)]),
    ("tbuffer.store", &[writes(BufferResource).through(1)]),
    ("s.buffer.load", &[reads(Constant).through(0)]),
    ("load.to.lds", &[reads(Global).through(0), writes(Lds).through(1)]),
    ("global.load.lds", &[reads(Global).through(0), writes(Lds).through(1)]),
    ("global.load.async.to.lds", &[reads(Global).through(0), writes(Lds).through(1)]),
    ("global.store.async.from.lds", &[writes(Global).through(0), reads(Lds).through(1)]),
    ("global.load", &[reads(Global).through(0)]),
    ("global.atomic", &[updates(Global).through(0)]),
    ("cluster.load.async.to.lds", &[reads(Global).through(0), writes(Lds).through(1)]),
    ("cluster.load", &[reads(Global).through(0)]),
    ("tensor.load.to.lds", &[reads(Global), writes(Lds)]),
    ("tensor.store.from.lds", &[writes(Global), reads(Lds)]),
    ("flat.load", &[reads(Flat).through(0)]),
    ("flat.atomic", &[updates(Flat).through(0)]),
    ("cooperative.atomic.load", &[reads(Flat).through(0)]),
    ("cooperative.atomic.store", &[writes(Flat).through(0)]),
    ("ds.append", &[updates(Lds).through(0), updates(Region).through(0)]),
    ("ds.consume", &[updates(Lds).through(0), updates(Region).through(0)]),
    ("ds.atomic", &[updates(Lds).through(0)]),
    ("ds.load", &[reads(Lds).through(0)]),
    ("ds.read", &[reads(Lds).through(0)]),
    ("ds.bvh.stack", &[updates(Lds)]),
    ("ds.ordered", &[updates(Region).through(0)]),
    ("ds.gws", &[updates(Region)]),
    ("ds.add.gs.reg.rtn", &[updates(Streamout)]),
    ("ds.sub.gs.reg.rtn", &[updates(Streamout)]),
    ("lds.direct.load", &[reads(Lds)]),
    ("lds.param.load", &[reads(Lds)]),
    ("image.getlod", &[]),
    ("image.getresinfo", &[]),
    ("image.store", &[writes(Global)]),
    ("image.atomic", &[updates(Global)]),
    ("image", &[reads(Global)]),
];

/// The memory that the `llvm.amdgcn.*` intrinsic `name` reads and writes, or `None` if it is not
/// a load, a store or an atomic. The name may carry its type suffixes.
pub fn intrinsic_memory_effects(name: &str) -> Option<&'static [MemoryEffect]> {
    let name = name.strip_prefix("llvm.amdgcn.")?;
    let name = ["raw.", "struct.", "ptr."]
        .into_iter()
        .fold(name, |name, form| name.strip_prefix(form).unwrap_or(name));
    let is_prefix = |prefix| {
        name.strip_prefix(prefix).is_some_and(|rest: &str| rest.is_empty() || rest.starts_with('.'))
    };
    MEMORY_INTRINSICS.iter().find(|(prefix, _)| is_prefix(*prefix)).map(|&(_, effects)| effects)
}
