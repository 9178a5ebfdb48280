//! Floating point. Every format is computed in `f64` and rounded once more, which gives the
//! correctly rounded sum, difference, product, quotient and square root of the narrower ones.

use std::cmp::Ordering;

use half::{bf16, f16};

use super::integer::low_bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Format {
    Half,
    BFloat,
    Single,
    Double,
}

impl Format {
    pub fn width(self) -> u8 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
        }
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    pub fn fraction_width(self) -> u8 {
        match self {
            Self::Half => 10,
            Self::BFloat => 7,
            Self::Single => 23,
            Self::Double => 52,
        }
    }

    /// The most that one rounding changes a value, as a share of it.
    pub fn rounding_error(self) -> f64 {
        0.5f64.powi(i32::from(self.fraction_width()) + 1)
    }

    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Half => f16::from_bits(bits as u16).to_f64(),
            Self::BFloat => bf16::from_bits(bits as u16).to_f64(),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// Rounds to nearest, ties to even. Every NaN becomes the same quiet NaN.
    #[inline]
    pub fn encode(self, value: f64) -> u64 {
        if value.is_nan() {
            return low_bits(self.width() - 1) & !low_bits(self.fraction_width() - 1);
        }
        match self {
            Self::Half => f16::from_f32(round_to_odd(value)).to_bits().into(),
            Self::BFloat => bf16::from_f32(round_to_odd(value)).to_bits().into(),
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => value.to_bits(),
        }
    }

    pub fn encode_integer(self, value: i128) -> u64 {
        let magnitude = value.unsigned_abs();
        if self == Self::Double || magnitude >> 53 == 0 {
            return self.encode(value as f64);
        }
        // Fold what `f64` would round away into one sticky bit, so that only `encode` rounds.
        let sticky = u128::from(magnitude & 0x7ff != 0) << 11;
        self.encode(((magnitude & !0x7ff | sticky) as f64).copysign(value as f64))
    }

    /// The bit of `llvm.is.fpclass`'s mask that describes the value.
    fn class(self, bits: u64) -> u64 {
        let value = self.decode(bits);
        if value.is_nan() {
            let quiet = bits >> (self.fraction_width() - 1) & 1;
            return 1 << quiet;
        }
        let has_exponent = (bits & !self.sign_bit()) >> self.fraction_width() != 0;
        let size = u8::from(value != 0.0) + u8::from(has_exponent) + u8::from(value.is_infinite());
        if value.is_sign_negative() { 1 << (5 - size) } else { 1 << (6 + size) }
    }
}

/// Narrows so that rounding the result again, to a much narrower format, rounds as if once.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value {
        return nearest;
    }
    let went_up = f64::from(nearest).abs() > value.abs();
    f32::from_bits((nearest.to_bits() - u32::from(went_up)) | 1)
}

pub(super) fn to_integer(value: f64, width: u8, signed: bool, saturate: bool) -> Option<u64> {
    let lowest = if signed { -(1i128 << (width - 1)) } else { 0 };
    let whole = value as i128;
    let clamped = whole.clamp(lowest, lowest + (1 << width) - 1);
    (saturate || (clamped == whole && !value.is_nan())).then_some(clamped as u64 & low_bits(width))
}

/// The outcomes of a comparison for which a predicate is true. The bits are those of LLVM's
/// numbering of `fcmp` predicates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Relations(pub u8);

impl Relations {
    pub const EQUAL: Self = Self(1);
    pub const GREATER: Self = Self(2);
    pub const AT_LEAST: Self = Self(3);
    pub const LESS: Self = Self(4);
    pub const AT_MOST: Self = Self(5);
    pub const DIFFERENT: Self = Self(6);
    pub const ORDERED: Self = Self(7);
    pub const UNORDERED: Self = Self(8);

    pub const fn or_unordered(self) -> Self {
        Self(self.0 | Self::UNORDERED.0)
    }

    #[inline]
    pub fn contains(self, order: Option<Ordering>) -> bool {
        let relation = match order {
            Some(Ordering::Equal) => Self::EQUAL,
            Some(Ordering::Greater) => Self::GREATER,
            Some(Ordering::Less) => Self::LESS,
            None => Self::UNORDERED,
        };
        self.0 & relation.0 != 0
    }
}

#[derive(Clone, Copy, Debug, Hash)]
pub(crate) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    FusedMulAdd,
    /// The minimum, preferring a number to a NaN and -0 to +0.
    MinNumber,
    MaxNumber,
    /// The minimum, or NaN if either operand is.
    Minimum,
    Maximum,
    Median,
    Power,
    Atan2,
    /// The second operand is a signed 64-bit integer.
    IntegerPower,
    /// The second operand is a signed 64-bit integer.
    ScaleByPowerOfTwo,
    /// The two halves of `frexp`. The exponent is a 32-bit integer.
    Mantissa,
    Exponent,
    /// The second operand is a mask of classes.
    IsClass,
    Function(fn(f64) -> f64),
}

impl FloatOp {
    #[inline]
    pub fn evaluate(self, format: Format, a: u64, b: u64, c: u64) -> u64 {
        let (x, y) = (format.decode(a), format.decode(b));
        let z = || format.decode(c);
        format.encode(match self {
            Self::Add => x + y,
            Self::Sub => x - y,
            Self::Mul => x * y,
            Self::Div => x / y,
            Self::Rem => x % y,
            Self::FusedMulAdd if format == Format::Single => {
                (x as f32).mul_add(y as f32, z() as f32).into()
            }
            Self::FusedMulAdd => x.mul_add(y, z()),
            Self::Minimum | Self::Maximum if x.is_nan() || y.is_nan() => f64::NAN,
            Self::MinNumber | Self::Minimum => min_number(x, y),
            Self::MaxNumber | Self::Maximum => max_number(x, y),
            Self::Median if x.is_nan() || y.is_nan() || z().is_nan() => {
                min_number(min_number(x, y), z())
            }
            Self::Median => max_number(min_number(x, y), min_number(max_number(x, y), z())),
            Self::Power => x.powf(y),
            Self::Atan2 => libm::atan2(x, y),
            Self::IntegerPower => x.powf(b as i64 as f64),
            Self::ScaleByPowerOfTwo => libm::scalbn(x, (b as i64).clamp(-5000, 5000) as i32),
            Self::Mantissa => libm::frexp(x).0,
            Self::Exponent => return u64::from(libm::frexp(x).1 as u32),
            Self::IsClass => return (format.class(a) & b != 0).into(),
            Self::Function(function) => function(x),
        })
    }
}

fn min_number(x: f64, y: f64) -> f64 {
    if x.is_nan() || y < x || (y == x && y.is_sign_negative()) { y } else { x }
}

fn max_number(x: f64, y: f64) -> f64 {
    -min_number(-x, -y)
}
