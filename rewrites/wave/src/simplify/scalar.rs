//! Integers that are uniform though they do not look it.
//!
//! HIP adds `lane & -64` to the number of a source lane. That is 0 in every lane, but makes LLVM
//! compute the sum in a vector register.

use wavefold_analysis::{LaneValues, Uniformity};
use wavefold_dialects::prelude::*;
use wavefold_rewrite::Builder;

/// The most ops between a uniform value and what is computed from it.
const DEPTH: u32 = 6;

/// A way to compute an `i32` from uniform values alone.
pub(super) enum Scalar {
    Uniform(Value),
    Constant(u128),
    Binary(Opcode, Box<[Scalar; 2]>),
}

impl Scalar {
    pub fn of(
        ctx: &Context,
        value: Value,
        user: OpPtr,
        uniformity: &Uniformity,
        values: &LaneValues,
    ) -> Option<Self> {
        let leaf = |value| match values.constant(value) {
            Some(constant) => Some(Self::Constant(constant)),
            None => uniformity.is_uniform_at(ctx, value, user).then_some(Self::Uniform(value)),
        };
        Self::from_leaves(ctx, value, &leaf, DEPTH)
    }

    fn from_leaves(
        ctx: &Context,
        value: Value,
        leaf: &dyn Fn(Value) -> Option<Self>,
        depth: u32,
    ) -> Option<Self> {
        use Opcode::*;
        leaf(value).or_else(|| {
            let (opcode @ (Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor), op) =
                value.definition(ctx)?
            else {
                return None;
            };
            let operand =
                |index| Self::from_leaves(ctx, op.operand(ctx, index), leaf, depth.checked_sub(1)?);
            Some(Self::Binary(opcode, Box::new([operand(0)?, operand(1)?])))
        })
    }

    pub fn build(&self, b: &mut Builder) -> Value {
        match self {
            Self::Uniform(value) => *value,
            Self::Constant(constant) => b.i32(*constant as i32),
            Self::Binary(opcode, operands) => {
                let [left, right] = operands.each_ref().map(|operand| operand.build(b));
                b.binary(*opcode, left, right)
            }
        }
    }
}
