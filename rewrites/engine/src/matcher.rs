//! Matchers: descriptions of a value and of the ops that make it.

use std::any::TypeId;

use pliron::{context::Context, op::Op, operation::Operation, value::Value};
use wavefold_dialects::{OpPtr, Root};

use crate::{clean_up::uses::has_one_user, search::Part};

/// The ops that a matcher can accept, without its guards.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Shape {
    /// The types of the op at the top. Empty means any value.
    pub op_types: Vec<TypeId>,
    /// The shapes of its first operands.
    pub operands: Vec<Shape>,
}

/// Offers each way of matching to the rest of the rule, until that accepts one.
type Bind<'a, T> = Box<dyn Fn(&Part, &mut dyn FnMut(T) -> bool) -> bool + 'a>;

/// Describes a value, and binds a `T` where it fits. A [`rule`](crate::rule) applies it.
#[must_use]
pub struct Matcher<'a, T> {
    pub(crate) shape: Shape,
    pub(crate) bind: Bind<'a, T>,
}

fn matcher<'a, T>(
    shape: Shape,
    bind: impl Fn(&Part, &mut dyn FnMut(T) -> bool) -> bool + 'a,
) -> Matcher<'a, T> {
    Matcher { shape, bind: Box::new(bind) }
}

/// Any value, which it binds.
pub fn any<'a>() -> Matcher<'a, Value> {
    matcher(Shape::default(), |part, rest| match part.node.value {
        Some(value) => part.passes(|| rest(value)),
        None => part.fails("has no result"),
    })
}

/// An op of one type, or its first result. It binds the op.
pub fn op<'a, T: Op + Copy>() -> Matcher<'a, T> {
    let name = format!("`{}`", T::get_opid_static());
    op_among(T::op_types(), name, |ctx, op| Operation::get_op(op, ctx))
}

/// An op of one of these types, from which `view` gets what to bind. A miss says that the part
/// "is not `what`".
pub fn op_among<'a, T>(
    op_types: Vec<TypeId>,
    what: impl Into<String>,
    view: impl Fn(&Context, OpPtr) -> Option<T> + 'a,
) -> Matcher<'a, T> {
    let (shape, what) = (Shape { op_types: op_types.clone(), operands: Vec::new() }, what.into());
    matcher(shape, move |part, rest| {
        let op = part.node.op.filter(|(_, op_type)| op_types.contains(op_type));
        match op.and_then(|(op, _)| view(part.search.ctx, op)) {
            Some(bound) => part.passes(|| rest(bound)),
            None => part.fails(format_args!("is not {what}")),
        }
    })
}

/// What `inner` matches, if it has one use. Debug information does not count.
pub fn one_use<'a, T: 'a>(inner: Matcher<'a, T>) -> Matcher<'a, T> {
    matcher(inner.shape, move |part, rest| {
        (inner.bind)(part, &mut |bound| match part
            .node
            .value
            .is_some_and(|value| has_one_user(part.search.ctx, value))
        {
            true => part.passes(|| rest(bound)),
            false => part.fails("has other uses"),
        })
    })
}

impl<'a, T: Clone + 'a> Matcher<'a, T> {
    /// A guard: `reason` is the miss where it does not hold.
    pub fn when(self, reason: &'static str, holds: impl Fn(&Context, T) -> bool + 'a) -> Self {
        self.then(reason, move |ctx, bound| holds(ctx, bound.clone()).then_some(bound))
    }

    /// A guard that also computes what to bind.
    pub fn then<U>(
        self,
        reason: &'static str,
        compute: impl Fn(&Context, T) -> Option<U> + 'a,
    ) -> Matcher<'a, U> {
        matcher(self.shape, move |part, rest| {
            (self.bind)(part, &mut |bound| match compute(part.search.ctx, bound) {
                Some(bound) => part.passes(|| rest(bound)),
                None => part.refuses(|| reason.into()),
            })
        })
    }

    /// Binds something else.
    pub fn map<U>(self, compute: impl Fn(&Context, T) -> U + 'a) -> Matcher<'a, U> {
        self.then("", move |ctx, bound| Some(compute(ctx, bound)))
    }

    /// Also binds the value that it matched, first.
    pub fn with_value(self) -> Matcher<'a, (Value, T)> {
        matcher(self.shape, move |part, rest| match part.node.value {
            Some(value) => (self.bind)(part, &mut |bound| rest((value, bound))),
            None => part.fails("has no result"),
        })
    }

    /// Also binds the op that it matched, first.
    pub fn with_op(self) -> Matcher<'a, (OpPtr, T)> {
        matcher(self.shape, move |part, rest| match part.node.op {
            Some((op, _)) => (self.bind)(part, &mut |bound| rest((op, bound))),
            None => part.fails("is no op's result"),
        })
    }

    /// Also matches one operand of the op, and binds both.
    pub fn operand<U: 'a>(mut self, index: usize, operand: Matcher<'a, U>) -> Matcher<'a, (T, U)> {
        let shapes = &mut self.shape.operands;
        shapes.resize(shapes.len().max(index + 1), Shape::default());
        shapes[index] = operand.shape;
        matcher(self.shape, move |part, rest| {
            (self.bind)(part, &mut |head| {
                part.at(index, &mut |at| (operand.bind)(at, &mut |it| rest((head.clone(), it))))
            })
        })
    }

    /// Matches the op's first operand, and binds that alone.
    pub fn unary<A: Clone + 'a>(self, operand: Matcher<'a, A>) -> Matcher<'a, A> {
        self.operand(0, operand).map(|_, (_, bound)| bound)
    }

    /// Matches the op's first two operands, and binds those alone.
    pub fn binary<A: Clone + 'a, B: 'a>(
        self,
        left: Matcher<'a, A>,
        right: Matcher<'a, B>,
    ) -> Matcher<'a, (A, B)> {
        self.pair(left, right, &[(0, 1)])
    }

    /// The same, in either order. A guard that fails makes it try the other.
    pub fn commutative<A: Clone + 'a, B: 'a>(
        self,
        left: Matcher<'a, A>,
        right: Matcher<'a, B>,
    ) -> Matcher<'a, (A, B)> {
        self.pair(left, right, &[(0, 1), (1, 0)])
    }

    /// Matches the op's first three operands, and binds those alone.
    pub fn ternary<A: Clone + 'a, B: Clone + 'a, C: Clone + 'a>(
        self,
        first: Matcher<'a, A>,
        second: Matcher<'a, B>,
        third: Matcher<'a, C>,
    ) -> Matcher<'a, (A, B, C)> {
        self.binary(first, second).operand(2, third).map(|_, ((a, b), c)| (a, b, c))
    }

    fn pair<A: Clone + 'a, B: 'a>(
        mut self,
        left: Matcher<'a, A>,
        right: Matcher<'a, B>,
        orders: &'static [(usize, usize)],
    ) -> Matcher<'a, (A, B)> {
        self.shape.operands = vec![left.shape, right.shape];
        matcher(self.shape, move |part, rest| {
            let mut in_order = |&(first, second): &(usize, usize)| {
                part.at(first, &mut |at| {
                    (left.bind)(at, &mut |a| {
                        part.at(second, &mut |at| (right.bind)(at, &mut |b| rest((a.clone(), b))))
                    })
                })
            };
            (self.bind)(part, &mut |_| orders.iter().any(&mut in_order))
        })
    }
}
