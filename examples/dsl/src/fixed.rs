//! The DSL's own type, with its ops, their folder and their rules.

use pliron::{
    attribute::AttrObj,
    derive::{op_interface_impl, pliron_op, pliron_type},
    operation::Operation,
};
use wavefold::{
    interfaces::{Meaning, MeaningInterface},
    matchers::{any, op},
    prelude::*,
    rewrite::{Builder, CanonicalInterface, FoldInterface, Folded, PatternSet, rule},
};

/// A number with 48 bits before the point and 16 after it.
#[pliron_type(name = "tiny.fixed", generate_get = true, format, verifier = "succ")]
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FixedType;

/// `(i32) -> fixed`: the same number.
#[pliron_op(name = "tiny.to_fixed", format, verifier = "succ")]
pub struct ToFixedOp;

/// `(fixed, fixed) -> fixed`: the number halfway between, rounded down.
#[pliron_op(name = "tiny.mean", format, verifier = "succ")]
pub struct MeanOp;

/// `(fixed) -> i32`: the number rounded down.
#[pliron_op(name = "tiny.floor", format, verifier = "succ")]
pub struct FloorOp;

macro_rules! pure {
    ($($op:ident),+) => {$(
        #[op_interface_impl]
        impl MeaningInterface for $op {
            fn meaning(&self, _: &Context) -> Meaning {
                Meaning::PURE
            }
        }
    )+};
}

pure!(ToFixedOp, MeanOp, FloorOp);

#[op_interface_impl]
impl FoldInterface for FloorOp {
    /// floor(to_fixed(x))  =>  x
    fn fold(&self, ctx: &Context, _constants: &[Option<AttrObj>]) -> Option<Folded> {
        let source = self.op.operand(ctx, 0).defining_op()?;
        source.is::<ToFixedOp>(ctx).then(|| Folded::Value(source.operand(ctx, 0)))
    }
}

#[op_interface_impl]
impl CanonicalInterface for MeanOp {
    /// mean(x, x)  =>  x
    fn canonical_patterns(&self) -> PatternSet<'static> {
        let mean = op::<MeanOp>().binary(any(), any());
        let of_one = mean.when("the numbers differ", |_, (x, y)| x == y);
        PatternSet::new().with(rule("mean-of-one", of_one, |_, (x, _)| x))
    }
}

fn build<T: Op>(b: &mut Builder, result: TypeHandle, operands: Vec<Value>) -> Value {
    let op = Operation::new(b.ctx, T::get_concrete_op_info(), vec![result], operands, vec![], 0);
    b.append_value(op)
}

pub fn to_fixed(b: &mut Builder, integer: Value) -> Value {
    build::<ToFixedOp>(b, FixedType::get(b.ctx).into(), vec![integer])
}

pub fn mean(b: &mut Builder, x: Value, y: Value) -> Value {
    build::<MeanOp>(b, FixedType::get(b.ctx).into(), vec![x, y])
}

pub fn floor(b: &mut Builder, number: Value) -> Value {
    build::<FloorOp>(b, ty::int(b.ctx, 32), vec![number])
}
