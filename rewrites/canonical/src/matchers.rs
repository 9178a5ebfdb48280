//! Matchers for short [`rule`](wavefold_rewrite::rule)s.
//!
//! Each is a function that takes the matchers of its operands, and binds what they bind:
//! `add(any(), int())` binds a `(Value, i128)`. Operands that commute are tried in both orders. A
//! constant may be a vector of equal elements. [`op`] matches an op of any dialect.

use wavefold_dialects::{OpcodeSet, prelude::*};
pub use wavefold_rewrite::{Matcher, matchers::*};

/// An op with one of these opcodes, which it binds. Go on with [`Matcher::binary`] or the like.
pub fn opcode<'a>(opcodes: &[Opcode]) -> Matcher<'a, OpPtr> {
    let names: Vec<_> = opcodes.iter().map(|it| format!("`{}`", it.keyword())).collect();
    op_among(OpcodeSet::of(opcodes).op_types(), names.join(" or "), |_, op| Some(op))
}

macro_rules! binary {
    ($($name:ident $opcode:ident $order:ident,)+) => {$(
        #[doc = concat!("`", stringify!($name), "`, whatever its flags.")]
        pub fn $name<'a, A: Clone + 'a, B: 'a>(
            left: Matcher<'a, A>,
            right: Matcher<'a, B>,
        ) -> Matcher<'a, (A, B)> {
            opcode(&[Opcode::$opcode]).$order(left, right)
        }
    )+};
}

binary! {
    add Add commutative, sub Sub binary, mul Mul commutative,
    udiv UDiv binary, sdiv SDiv binary, urem URem binary, srem SRem binary,
    shl Shl binary, lshr LShr binary, ashr AShr binary,
    and And commutative, or Or commutative, xor Xor commutative,
    fadd FAdd commutative, fsub FSub binary, fmul FMul commutative, fdiv FDiv binary,
}

macro_rules! unary {
    ($($name:ident $opcode:ident,)+) => {$(
        #[doc = concat!("`", stringify!($name), "`, whatever its flags.")]
        pub fn $name<'a, A: Clone + 'a>(operand: Matcher<'a, A>) -> Matcher<'a, A> {
            opcode(&[Opcode::$opcode]).unary(operand)
        }
    )+};
}

unary! { fneg FNeg, freeze Freeze, trunc Trunc, zext ZExt, sext SExt, bitcast Bitcast, }

/// An `xor` with all ones.
pub fn not<'a, A: Clone + 'a>(operand: Matcher<'a, A>) -> Matcher<'a, A> {
    xor(operand, exactly(-1)).map(|_, (bound, ())| bound)
}

/// `icmp`. It binds the predicate first.
pub fn icmp<'a, A: Clone + 'a, B: Clone + 'a>(
    left: Matcher<'a, A>,
    right: Matcher<'a, B>,
) -> Matcher<'a, (ICmp, A, B)> {
    let comparison = opcode(&[Opcode::ICmp]).binary(left, right).with_op();
    comparison.map(|ctx, (op, (left, right))| (op.icmp_predicate(ctx), left, right))
}

/// `select`.
pub fn select<'a, C: Clone + 'a, A: Clone + 'a, B: Clone + 'a>(
    condition: Matcher<'a, C>,
    if_true: Matcher<'a, A>,
    if_false: Matcher<'a, B>,
) -> Matcher<'a, (C, A, B)> {
    opcode(&[Opcode::Select]).ternary(condition, if_true, if_false)
}

/// What `inner` matches, if its op has all of these flags.
pub fn flagged<'a, T: Clone + 'a>(flags: Flags, inner: Matcher<'a, T>) -> Matcher<'a, T> {
    let has_flags = move |ctx: &Context, (op, bound): (OpPtr, T)| {
        op.flags(ctx).contains(flags).then_some(bound)
    };
    inner.with_op().then("a flag is missing", has_flags)
}

/// Any constant with no operands. It binds the value.
pub fn literal<'a>() -> Matcher<'a, Value> {
    op_among(OpcodeSet::LITERALS.op_types(), "a constant", |ctx, op| Some(op.result(ctx)))
}

/// `poison`.
pub fn poison<'a>() -> Matcher<'a, ()> {
    op_among(Opcode::Poison.op_types(), "poison", |_, _| Some(()))
}

/// A scalar constant, or the one in each element of a vector.
fn scalar<'a, T>(
    what: impl Into<String>,
    read: impl Fn(TypeKind, Constant) -> Option<T> + 'a,
) -> Matcher<'a, T> {
    op_among(OpcodeSet::of(&[Opcode::Constant, Opcode::Zero]).op_types(), what, move |ctx, op| {
        let (kind, length) = op.result_type(ctx).shape(ctx);
        match Constant::of_op(ctx, op, op.opcode(ctx))? {
            Constant::Splat(element) => read(kind, *element),
            Constant::Aggregate(all) if length.is_some() && all.iter().all(|it| *it == all[0]) => {
                read(kind, all.into_iter().next()?)
            }
            constant => read(kind, constant),
        }
    })
}

/// The value without its sign, and the bits that an `i128` has to spare.
fn integer(kind: TypeKind, constant: Constant) -> Option<(u128, u32)> {
    match (kind, constant) {
        (TypeKind::Int(bits @ ..=128), Constant::Int(value)) => Some((value.to_u128(), 128 - bits)),
        (TypeKind::Int(bits @ ..=128), Constant::Zero) => Some((0, 128 - bits)),
        _ => None,
    }
}

/// An integer constant of up to 128 bits. It binds the value, sign-extended: `true` is -1.
pub fn int<'a>() -> Matcher<'a, i128> {
    scalar("an integer constant", |kind, constant| {
        integer(kind, constant).map(|(value, spare)| (value << spare) as i128 >> spare)
    })
}

/// The same, zero-extended.
pub fn uint<'a>() -> Matcher<'a, u128> {
    scalar("an integer constant", |kind, constant| Some(integer(kind, constant)?.0))
}

/// This integer, if the type can hold it with or without a sign.
pub fn exactly<'a>(wanted: i128) -> Matcher<'a, ()> {
    scalar(wanted.to_string(), move |kind, constant| {
        let (value, spare) = integer(kind, constant)?;
        ((value << spare) as i128 >> spare == wanted || value == wanted as u128).then_some(())
    })
}

/// The float that is nearest to this one. The two zeros differ.
pub fn float<'a>(wanted: f64) -> Matcher<'a, ()> {
    scalar(format!("{wanted:?}"), move |kind, constant| {
        let TypeKind::Float(kind) = kind else { return None };
        let constant = if constant == Constant::Zero { Constant::Float(0) } else { constant };
        (kind.bits() <= 64 && constant == Constant::float(kind, wanted)).then_some(())
    })
}
