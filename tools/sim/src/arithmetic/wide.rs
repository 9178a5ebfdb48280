//! Integers of more than 64 bits, held as words from the lowest up.

use num_bigint::{BigInt, Sign};

use super::float::{Format, Relations};
use super::integer::{IntOp, low_bits};
use super::word::Word;

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum WideOp {
    Int(IntOp),
    Compare {
        holds: Relations,
        signed: bool,
    },
    ToFloat {
        signed: bool,
        to: Format,
    },
    /// The float is in the first word of an operand as wide as the result.
    FromFloat {
        from: Format,
        signed: bool,
        saturate: bool,
    },
}

impl WideOp {
    /// Whether [`apply`](Self::apply) knows the operation.
    pub fn supports(op: IntOp) -> bool {
        let one = BigInt::from(1);
        evaluate(op, 65, &one, &one).is_some()
    }

    /// The words of the result. A comparison gives its bit in the first, and a float is there too.
    pub fn apply(self, width: u32, a: &[Word], b: &[Word]) -> Vec<Word> {
        let poison = || vec![Word::POISON; a.len()];
        if a.iter().chain(b).any(|word| word.poison) {
            return poison();
        }
        let (x, y) = (join(a, |word| word.bits), join(b, |word| word.bits));
        let x_undefined = join(a, |word| word.undefined);
        let defined = |words: &[Word]| words.iter().all(|word| word.undefined == 0);
        let (bits, undefined) = match self {
            Self::Compare { .. } if !defined(a) || !defined(b) => return vec![Word::partial(0, 1)],
            Self::Compare { holds, signed: is_signed } => {
                let order =
                    if is_signed { signed(&x, width).cmp(&signed(&y, width)) } else { x.cmp(&y) };
                return vec![holds.contains(Some(order)).into()];
            }
            Self::Int(op @ (IntOp::Shl | IntOp::LShr | IntOp::AShr)) if defined(b) => {
                (evaluate(op, width, &x, &y), evaluate(op, width, &x_undefined, &y))
            }
            Self::Int(op) if defined(a) && defined(b) => {
                (evaluate(op, width, &x, &y), Some(BigInt::ZERO))
            }
            Self::ToFloat { to, .. } if !defined(a) => {
                return vec![Word::partial(0, low_bits(to.width()))];
            }
            Self::ToFloat { signed: is_signed, to } => {
                return vec![Word::new(to_float(
                    &if is_signed { signed(&x, width) } else { x },
                    to,
                ))];
            }
            Self::FromFloat { from, signed, saturate } if defined(a) => {
                (from_float(from.decode(a[0].bits), width, signed, saturate), Some(BigInt::ZERO))
            }
            Self::Int(_) | Self::FromFloat { .. } => (Some(BigInt::ZERO), Some(BigInt::from(-1))),
        };
        let (Some(bits), Some(undefined)) = (bits, undefined) else { return poison() };
        let words = split(&bits, width).zip(split(&undefined, width));
        words.map(|(bits, undefined)| Word::partial(bits, undefined)).collect()
    }
}

/// The result before it is cut to `width` bits; `None` is poison.
fn evaluate(op: IntOp, width: u32, x: &BigInt, y: &BigInt) -> Option<BigInt> {
    let (sx, sy) = (signed(x, width), signed(y, width));
    let distance = || u32::try_from(y).ok().filter(|&distance| distance < width);
    Some(match op {
        IntOp::Add => x + y,
        IntOp::Sub => x - y,
        IntOp::Mul => x * y,
        IntOp::UDiv => x.checked_div(y)?,
        IntOp::SDiv => sx.checked_div(&sy)?,
        IntOp::URem => x - x.checked_div(y)? * y,
        IntOp::SRem => &sx - sx.checked_div(&sy)? * &sy,
        IntOp::Shl => x << distance()?,
        IntOp::LShr => x >> distance()?,
        IntOp::AShr => sx >> distance()?,
        IntOp::UMin => x.min(y).clone(),
        IntOp::UMax => x.max(y).clone(),
        IntOp::SMin => sx.min(sy),
        IntOp::SMax => sx.max(sy),
        IntOp::UAddSat => clamp(x + y, width, false),
        IntOp::SAddSat => clamp(sx + sy, width, true),
        IntOp::USubSat => clamp(x - y, width, false),
        IntOp::SSubSat => clamp(sx - sy, width, true),
        IntOp::UShlSat => clamp(x << distance()?, width, false),
        IntOp::SShlSat => clamp(sx << distance()?, width, true),
        IntOp::ReverseBits => reverse(x, width, 1),
        IntOp::SwapBytes => reverse(x, width, 8),
        IntOp::Abs => sx.magnitude().clone().into(),
        IntOp::CountOnes => x.magnitude().count_ones().into(),
        IntOp::LeadingZeros => (u64::from(width) - x.bits()).into(),
        IntOp::TrailingZeros => x.trailing_zeros().unwrap_or(width.into()).into(),
        _ => return None,
    })
}

/// The nearest value that `width` bits hold.
fn clamp(value: BigInt, width: u32, signed: bool) -> BigInt {
    let end = BigInt::from(1) << (width - u32::from(signed));
    value.clamp(if signed { -&end } else { BigInt::ZERO }, end - 1)
}

/// Reverses the order of the groups of `group` bits.
fn reverse(value: &BigInt, width: u32, group: u8) -> BigInt {
    let mask = BigInt::from(low_bits(group));
    let groups = (0..width).step_by(group.into()).map(|first| (value >> first) & &mask);
    groups.fold(BigInt::ZERO, |reversed, next| reversed << group | next)
}

fn to_float(value: &BigInt, format: Format) -> u64 {
    // The dropped bits become one sticky bit below the rounding place, so there is one rounding.
    let kept = u64::from(format.fraction_width()) + 3;
    let dropped = value.bits().saturating_sub(kept);
    let sticky = value.trailing_zeros().is_some_and(|zeros| zeros < dropped);
    let top = (value.magnitude() >> dropped).iter_u64_digits().next().unwrap_or(0);
    let magnitude = libm::scalbn((top | u64::from(sticky)) as f64, dropped as i32);
    format.encode(if value.sign() == Sign::Minus { -magnitude } else { magnitude })
}

fn from_float(value: f64, width: u32, signed: bool, saturate: bool) -> Option<BigInt> {
    let whole = if value.is_finite() {
        let (fraction, exponent) = libm::frexp(value.trunc());
        BigInt::from(libm::scalbn(fraction, 53) as i64) << exponent >> 53
    } else if value.is_nan() {
        return saturate.then_some(BigInt::ZERO);
    } else {
        BigInt::from(value.signum() as i64) << width
    };
    let clamped = clamp(whole.clone(), width, signed);
    (saturate || clamped == whole).then_some(clamped)
}

fn signed(value: &BigInt, width: u32) -> BigInt {
    value - (BigInt::from(value.bit((width - 1).into())) << width)
}

fn join(words: &[Word], part: fn(&Word) -> u64) -> BigInt {
    let bytes: Vec<u8> = words.iter().flat_map(|word| part(word).to_le_bytes()).collect();
    BigInt::from_bytes_le(Sign::Plus, &bytes)
}

fn split(value: &BigInt, width: u32) -> impl Iterator<Item = u64> {
    let cut: BigInt = value & ((BigInt::from(1) << width) - 1);
    let digits = cut.to_u64_digits().1.into_iter();
    digits.chain(std::iter::repeat(0)).take(width.div_ceil(64) as usize)
}
