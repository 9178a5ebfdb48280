//! The ops of the `amdgpu` dialect that stand between LDS variables and their addresses.

use pliron::{derive::pliron_attr, identifier::Identifier};

define_ops! {
    /// Stands in the module, with a `Frame`: where each variable lies in one kernel's LDS.
    LdsFrameOp = "amdgpu.lds_frame";
    /// `() -> LDS pointer`, with a `Slot`. The address of a variable that has this offset in every kernel that
    /// reaches the op.
    LdsAddressOp = "amdgpu.lds_address";
    /// `(i32 kernel id) -> LDS pointer`, with a `Variable`. Its address in the frame of that kernel.
    LdsLookupOp = "amdgpu.lds_lookup";
    /// `() -> i32`. The id in the frame of the running kernel.
    KernelIdOp = "amdgpu.kernel_id";
}

/// An LDS variable.
#[pliron_attr(name = "amdgpu.variable", format = "`@` $0", verifier = "succ")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variable(pub Identifier);

/// A variable and its offset in bytes. One of size 0 is dynamic LDS, which runs to the end.
#[pliron_attr(
    name = "amdgpu.slot",
    format = "`<@` $variable ` at ` $offset ` ` opt($frame, delimiters(`(`, `)`)) `>`",
    verifier = "succ"
)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// The variable.
    pub variable: Identifier,
    /// Its address.
    pub offset: u32,
    /// The kernel that the address holds for; `None` if several kernels agree on it.
    pub frame: Option<Identifier>,
}

/// The LDS of one kernel.
#[pliron_attr(
    name = "amdgpu.frame",
    format = "`<@` $kernel ` from ` $start ` size ` $size ` exposed ` $exposed ` [` vec($slots, CharSpace(`,`)) \
              `] id ` opt($id, delimiters(`(`, `)`)) ` table [` vec($table, CharSpace(`,`)) `]>`",
    verifier = "succ"
)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    /// The kernel.
    pub kernel: Identifier,
    /// The bytes below this were laid out before.
    pub start: u32,
    /// Its static LDS in bytes.
    pub size: u32,
    /// Whether it holds anything that the kernel's own body may not name.
    pub exposed: bool,
    /// Its variables, apart from those that it reaches at their own `!absolute_symbol`.
    pub slots: Vec<Slot>,
    /// What [`KernelIdOp`] gives, if anything asks.
    pub id: Option<u32>,
    /// The variables that [`LdsLookupOp`] may ask for.
    pub table: Vec<Variable>,
}
