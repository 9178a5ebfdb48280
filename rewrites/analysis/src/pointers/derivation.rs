//! How one pointer is made from others.

use wavefold_dialects::prelude::*;

/// How many offsets [`bases`] follows, which keeps a pass that asks of every pointer linear.
const MOST_OFFSETS: usize = 32;

/// How a pointer is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Derivation {
    /// From no other pointer, as far as we can tell.
    Root,
    /// It has the bits of this one, by a `bitcast` or a round trip through an integer.
    Copy(Value),
    /// By this cast from another space.
    Cast(OpPtr),
    /// By this `getelementptr`, or this `llvm.ptrmask` of its low half, from the first operand.
    Offset(OpPtr),
    /// By this `select`.
    Select(OpPtr),
    /// It is an argument of this block, which has predecessors.
    Phi(BlockPtr),
}

impl Derivation {
    /// How `pointer` is made.
    pub fn of(ctx: &Context, pointer: Value) -> Self {
        let Some((opcode, op)) = pointer.definition(ctx) else {
            let block = pointer.defining_block().filter(|block| block.num_preds(ctx) > 0);
            return block.map_or(Self::Root, Self::Phi);
        };
        let is_alike = |other: &Value| other.get_type(ctx) == pointer.get_type(ctx);
        let copy = |of: Option<Value>| of.filter(is_alike).map_or(Self::Root, Self::Copy);
        match opcode {
            Opcode::AddrSpaceCast => Self::Cast(op),
            Opcode::Gep => Self::Offset(op),
            Opcode::Select => Self::Select(op),
            Opcode::Bitcast => copy(Some(op.operand(ctx, 0))),
            Opcode::IntToPtr if op.operand(ctx, 0).type_kind(ctx) == TypeKind::Int(64) => {
                let address = op.operand(ctx, 0).defined_by(ctx, Opcode::PtrToInt);
                // Wider pointers would lose bits on the way.
                let fits = |_: &OpPtr| matches!(pointer.type_kind(ctx), TypeKind::Pointer(..=6));
                copy(address.filter(fits).map(|cast| cast.operand(ctx, 0)))
            }
            Opcode::Call
                if Call::of(ctx, op).is_some_and(|it| it.is_intrinsic(ctx, "llvm.ptrmask")) =>
            {
                let keeps_high_half =
                    |mask: Value| mask.as_int(ctx).is_some_and(|it| it >> 32 == -1);
                match op.operands(ctx)[..] {
                    [base, mask] if is_alike(&base) && keeps_high_half(mask) => Self::Offset(op),
                    _ => Self::Root,
                }
            }
            _ => Self::Root,
        }
    }

    /// Its op, with the operands that the pointer takes its value from. A phi has no op.
    pub fn operands(self) -> Option<(OpPtr, &'static [usize])> {
        match self {
            Self::Cast(op) | Self::Offset(op) => Some((op, &[0])),
            Self::Select(op) => Some((op, &[1, 2])),
            Self::Root | Self::Copy(_) | Self::Phi(_) => None,
        }
    }
}

/// The pointer, then the base of each of the last few `getelementptr`s that it comes from.
pub fn bases(ctx: &Context, pointer: Value) -> impl Iterator<Item = Value> {
    let base = |pointer: &Value| Some(pointer.defined_by(ctx, Opcode::Gep)?.operand(ctx, 0));
    std::iter::successors(Some(pointer), base).take(MOST_OFFSETS)
}
