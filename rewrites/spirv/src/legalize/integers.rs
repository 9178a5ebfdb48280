//! Expansions of integer intrinsics. Each is right for any width, and for vectors.

use wavefold_dialects::{gpu::Combiner, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{BuildSpirv, OpenCl, container_bits, scalar_bits};

use crate::intrinsic::Recipe;

/// The intrinsics that SPIR-V has no instruction for.
pub(super) fn always(stem: &str) -> Option<Recipe> {
    Some(match stem {
        "fshl" => |b, _, x| funnel_shift(b, x, true),
        "fshr" => |b, _, x| funnel_shift(b, x, false),
        "bswap" => |b, _, x| reverse_groups(b, x[0], 8),
        "scmp" => |b, ty, x| three_way(b, ty, x, ICmp::SLT),
        "ucmp" => |b, ty, x| three_way(b, ty, x, ICmp::ULT),
        "uadd.with.overflow" => |b, ty, x| pair(b, ty, x, unsigned_add),
        "usub.with.overflow" => |b, ty, x| pair(b, ty, x, unsigned_sub),
        "sadd.with.overflow" => |b, ty, x| pair(b, ty, x, signed_add),
        "ssub.with.overflow" => |b, ty, x| pair(b, ty, x, signed_sub),
        "umul.with.overflow" => |b, ty, x| pair(b, ty, x, |b, x| multiply(b, x, false)),
        "smul.with.overflow" => |b, ty, x| pair(b, ty, x, |b, x| multiply(b, x, true)),
        "ushl.sat" => |b, _, x| saturate(b, x, Some(-1), |b, x| shift(b, x, Opcode::LShr)),
        "sshl.sat" => |b, _, x| saturate(b, x, None, |b, x| shift(b, x, Opcode::AShr)),
        _ => return None,
    })
}

/// The intrinsics whose instruction does not take odd widths, or needs an extension.
pub(super) fn without_instruction(stem: &str) -> Option<Recipe> {
    Some(match stem {
        "smin" => |b, _, x| first_if(b, ICmp::SLT, x[0], x[1]),
        "smax" => |b, _, x| first_if(b, ICmp::SGT, x[0], x[1]),
        "umin" => |b, _, x| first_if(b, ICmp::ULT, x[0], x[1]),
        "umax" => |b, _, x| first_if(b, ICmp::UGT, x[0], x[1]),
        "uadd.sat" => |b, _, x| saturate(b, x, Some(-1), unsigned_add),
        "usub.sat" => |b, _, x| saturate(b, x, Some(0), unsigned_sub),
        "sadd.sat" => |b, _, x| saturate(b, x, None, signed_add),
        "ssub.sat" => |b, _, x| saturate(b, x, None, signed_sub),
        "bitreverse" => |b, _, x| reverse_groups(b, x[0], 1),
        "abs" => |b, ty, x| {
            let zero = b.int(ty, 0);
            let negated = b.sub(zero, x[0]);
            first_if(b, ICmp::SGT, x[0], negated)
        },
        "ctpop" => |b, _, x| in_container(b, x[0], |b, wide, _| count(b, "llvm.ctpop", &[wide])),
        "ctlz" => |b, _, x| {
            in_container(b, x[0], |b, wide, spare| {
                let zeros = count(b, "llvm.ctlz", &[wide, x[1]]);
                b.binary_const(Opcode::Sub, zeros, spare)
            })
        },
        "cttz" => |b, ty, x| {
            in_container(b, x[0], |b, wide, _| {
                let stopped = b.binary_const(Opcode::Or, wide, 1 << scalar_bits(b.ctx, ty));
                count(b, "llvm.cttz", &[stopped, x[1]])
            })
        },
        "fptosi.sat" => |b, ty, x| {
            let half = 1 << (scalar_bits(b.ctx, ty) - 1);
            let limits = [(Combiner::SMax, -half), (Combiner::SMin, half - 1)];
            clamped(b, "llvm.fptosi.sat", ty, x, &limits)
        },
        "fptoui.sat" => |b, ty, x| {
            let highest = (1 << scalar_bits(b.ctx, ty)) - 1;
            clamped(b, "llvm.fptoui.sat", ty, x, &[(Combiner::UMin, highest)])
        },
        _ => return None,
    })
}

fn first_if(b: &mut Builder, predicate: ICmp, first: Value, second: Value) -> Value {
    let holds = b.icmp(predicate, first, second);
    b.select(holds, first, second)
}

fn count(b: &mut Builder, stem: &str, arguments: &[Value]) -> Value {
    let ty = b.type_of(arguments[0]);
    b.overloaded(stem, ty, arguments)
}

/// Runs `compute` on the zero-extended value, and tells it how many bits were added.
fn in_container(
    b: &mut Builder,
    value: Value,
    compute: impl FnOnce(&mut Builder, Value, i128) -> Value,
) -> Value {
    let ty = b.type_of(value);
    let bits = scalar_bits(b.ctx, ty);
    let container = b.ints_like(ty, container_bits(bits));
    let wide = b.resize(value, container);
    let computed = compute(b, wide, (container_bits(bits) - bits).into());
    b.resize(computed, ty)
}

/// Reverses the order of the groups of this many bits, by swapping neighbours of doubling size.
fn reverse_groups(b: &mut Builder, value: Value, group: u32) -> Value {
    in_container(b, value, |b, mut value, spare| {
        let bits = scalar_bits(b.ctx, value.get_type(b.ctx));
        for distance in (group.ilog2()..bits.ilog2()).map(|step| 1 << step) {
            let lower_halves: i128 = ((1 << bits) - 1) / ((1 << distance) + 1);
            let low = b.binary_const(Opcode::And, value, lower_halves);
            let up = b.binary_const(Opcode::Shl, low, distance);
            let high = b.binary_const(Opcode::LShr, value, distance);
            let down = b.binary_const(Opcode::And, high, lower_halves);
            value = b.or(up, down);
        }
        if spare == 0 { value } else { b.binary_const(Opcode::LShr, value, spare) }
    })
}

/// The other operand shifts by one and then by the rest, so that no shift is by the whole width.
fn funnel_shift(b: &mut Builder, x: &[Value], is_left: bool) -> Value {
    let ty = b.type_of(x[0]);
    let bits = i128::from(scalar_bits(b.ctx, ty));
    let (kept, other, forth, back) = match is_left {
        true => (x[0], x[1], Opcode::Shl, Opcode::LShr),
        false => (x[1], x[0], Opcode::LShr, Opcode::Shl),
    };
    let (distance, last) = (b.binary_const(Opcode::URem, x[2], bits), b.int(ty, bits - 1));
    let (kept, rest) = (b.binary(forth, kept, distance), b.sub(last, distance));
    let other = b.binary_const(back, other, 1);
    let other = b.binary(back, other, rest);
    b.or(kept, other)
}

fn three_way(b: &mut Builder, ty: TypeHandle, x: &[Value], less: ICmp) -> Value {
    let (below, above) = (b.icmp(less.clone(), x[0], x[1]), b.icmp(less, x[1], x[0]));
    let (minus_one, one) = (b.resize_signed(below, ty), b.resize(above, ty));
    b.or(minus_one, one)
}

/// Builds a wrapped result, and whether it overflowed.
type Checked = fn(&mut Builder, &[Value]) -> [Value; 2];

fn pair(b: &mut Builder, ty: TypeHandle, x: &[Value], checked: Checked) -> Value {
    let members = checked(b, x);
    b.construct(ty, &members)
}

/// On overflow gives `limit`, or without one the signed limit on the first argument's side of 0.
fn saturate(b: &mut Builder, x: &[Value], limit: Option<i128>, checked: Checked) -> Value {
    let ([wrapped, overflowed], ty) = (checked(b, x), b.type_of(x[0]));
    let limit = limit.map(|limit| b.int(ty, limit)).unwrap_or_else(|| {
        let last = scalar_bits(b.ctx, ty) - 1;
        let sign = b.binary_const(Opcode::AShr, x[0], last.into());
        b.binary_const(Opcode::Xor, sign, (1 << last) - 1)
    });
    b.select(overflowed, limit, wrapped)
}

fn unsigned_add(b: &mut Builder, x: &[Value]) -> [Value; 2] {
    let sum = b.add(x[0], x[1]);
    [sum, b.icmp(ICmp::ULT, sum, x[0])]
}

fn unsigned_sub(b: &mut Builder, x: &[Value]) -> [Value; 2] {
    [b.sub(x[0], x[1]), b.icmp(ICmp::ULT, x[0], x[1])]
}

fn signed_add(b: &mut Builder, x: &[Value]) -> [Value; 2] {
    let sum = b.add(x[0], x[1]);
    let (fell, should_fall) = (b.icmp(ICmp::SLT, sum, x[0]), b.icmp_const(ICmp::SLT, x[1], 0));
    [sum, b.xor(fell, should_fall)]
}

fn signed_sub(b: &mut Builder, x: &[Value]) -> [Value; 2] {
    let rest = b.sub(x[0], x[1]);
    let (fell, should_fall) = (b.icmp(ICmp::SLT, rest, x[0]), b.icmp_const(ICmp::SGT, x[1], 0));
    [rest, b.xor(fell, should_fall)]
}

fn shift(b: &mut Builder, x: &[Value], back: Opcode) -> [Value; 2] {
    let shifted = b.shl(x[0], x[1]);
    let restored = b.binary(back, shifted, x[1]);
    [shifted, b.icmp(ICmp::NE, restored, x[0])]
}

/// A product fits if its high half and its spare bits only extend the result.
fn multiply(b: &mut Builder, x: &[Value], is_signed: bool) -> [Value; 2] {
    let ty = b.type_of(x[0]);
    let bits = container_bits(scalar_bits(b.ctx, ty));
    let (container, scalar) = (b.ints_like(ty, bits), b.int_type(bits));
    let (extend, high_half) = match is_signed {
        true => (Opcode::SExt, OpenCl::s_mul_hi),
        false => (Opcode::ZExt, OpenCl::u_mul_hi),
    };
    let [left, right] = [x[0], x[1]].map(|factor| b.cast(extend, factor, container));
    let pairs = b.elements(left).into_iter().zip(b.elements(right));
    let high: Vec<_> =
        pairs.map(|(left, right)| b.emit(high_half, scalar, [left, right])).collect();
    let (low, high) = (b.mul(left, right), b.gather(container, &high));
    let product = b.resize(low, ty);
    let extended = b.cast(extend, product, container);
    let filler = match is_signed {
        true => b.binary_const(Opcode::AShr, low, (bits - 1).into()),
        false => b.int(container, 0),
    };
    let (lost_high, lost_low) = (b.icmp(ICmp::NE, high, filler), b.icmp(ICmp::NE, low, extended));
    [product, b.or(lost_high, lost_low)]
}

/// A saturating conversion to the container, then each limit in turn.
fn clamped(
    b: &mut Builder,
    stem: &str,
    ty: TypeHandle,
    x: &[Value],
    limits: &[(Combiner, i128)],
) -> Value {
    let container = b.ints_like(ty, container_bits(scalar_bits(b.ctx, ty)));
    let wide = b.overloaded(stem, container, x);
    let within = limits.iter().fold(wide, |wide, (combiner, limit)| {
        let limit = b.int(container, *limit);
        b.combine(*combiner, wide, limit)
    });
    b.resize(within, ty)
}
