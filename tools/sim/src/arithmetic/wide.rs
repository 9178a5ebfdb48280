//! Integers of more than 64 bits, held as words from the lowest up.

use num_bigint::{BigInt, Sign};

use super::{IntOp, Relations, Word};

#[derive(Clone, Copy, Debug)]
pub(crate) enum WideOp {
    Int(IntOp),
    Compare { holds: Relations, signed: bool },
}

impl WideOp {
    /// Whether [`apply`](Self::apply) knows the operation.
    pub fn supports(op: IntOp) -> bool {
        let one = BigInt::from(1);
        evaluate(op, 65, &one, &one).is_some()
    }

    /// The words of the result. A comparison gives its bit in the first.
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
            Self::Int(_) => (Some(BigInt::ZERO), Some(BigInt::from(-1))),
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
        IntOp::Abs => sx.magnitude().clone().into(),
        IntOp::CountOnes => x.magnitude().count_ones().into(),
        IntOp::LeadingZeros => (u64::from(width) - x.bits()).into(),
        IntOp::TrailingZeros => x.trailing_zeros().unwrap_or(width.into()).into(),
        _ => return None,
    })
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
