//! The ops of the `amdgpu` dialect that stand between LDS variables and their addresses.

use pliron::{context::Context, derive::pliron_attr, identifier::Identifier};

use crate::{OpExt, OpPtr, Opcode, TypeExt, TypeKind};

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

/// The variable whose address an op gives, for the module's reference graph.
pub(crate) fn variable_of(ctx: &Context, op: OpPtr) -> Option<Identifier> {
    let slot = op.try_props(ctx).map(|slot: Slot| slot.variable);
    slot.or_else(|| op.try_props(ctx).map(|Variable(variable)| variable))
}

/// Whether an op of this module has the operands, results and attribute that its page gives.
pub(crate) fn is_well_formed(ctx: &Context, op: OpPtr, opcode: Opcode) -> bool {
    const ADDRESS: TypeKind = TypeKind::Pointer(3);
    const ID: TypeKind = TypeKind::Int(32);
    let operands: Vec<_> = op.deref(ctx).operand_types(ctx).map(|ty| ty.kind(ctx)).collect();
    let results: Vec<_> = op.deref(ctx).result_types().map(|ty| ty.kind(ctx)).collect();
    match (opcode, &operands[..], &results[..]) {
        (Opcode::LdsFrame, [], []) => op.try_props::<Frame>(ctx).is_some(),
        (Opcode::LdsAddress, [], [ADDRESS]) => op.try_props::<Slot>(ctx).is_some(),
        (Opcode::LdsLookup, [ID], [ADDRESS]) => op.try_props::<Variable>(ctx).is_some(),
        (Opcode::KernelId, [], [ID]) => true,
        _ => false,
    }
}
