//! Types, random values and scalar arithmetic, all on the bits of elements.

use fastrand::Rng;
use half::{bf16, f16};
use wavefold_dialects::{gpu::Combiner, prelude::*};
use wavefold_target::AddressSpace;

/// A type that crosses lanes.
#[derive(Clone, Copy, Debug)]
pub struct Data {
    pub scalar: TypeKind,
    pub length: Option<u32>,
}

pub const fn scalar(scalar: TypeKind) -> Data {
    Data { scalar, length: None }
}

pub const fn vector(length: u32, scalar: TypeKind) -> Data {
    Data { scalar, length: Some(length) }
}

use FloatKind::{BFloat, Double, Half};
use TypeKind::{Float, Int, Pointer};

pub const WORD: Data = scalar(Int(32));
pub const SINGLE: Data = scalar(Float(FloatKind::Float));

#[rustfmt::skip]
pub const INTEGERS: &[Data] = &[
    scalar(Int(1)), scalar(Int(8)), scalar(Int(16)), WORD, scalar(Int(48)), scalar(Int(64)),
    vector(3, Int(8)), vector(2, Int(64)),
];
#[rustfmt::skip]
pub const FLOATS: &[Data] = &[
    scalar(Float(Half)), scalar(Float(BFloat)), SINGLE, scalar(Float(Double)),
    vector(2, Float(Half)), vector(3, Float(Half)), vector(4, SINGLE.scalar),
];
pub const POINTERS: &[Data] = &[scalar(Pointer(1)), scalar(Pointer(3)), vector(2, Pointer(1))];

impl Data {
    pub fn bits(self) -> u32 {
        match self.scalar {
            Int(bits) => bits,
            Float(kind) => kind.bits(),
            Pointer(space) => AddressSpace::from_number(space).unwrap().pointer_bits(),
            _ => unreachable!(),
        }
    }

    pub fn ty(self, ctx: &Context) -> TypeHandle {
        let scalar = match self.scalar {
            Float(kind) => ty::float(ctx, kind),
            Pointer(space) => ty::pointer(ctx, space),
            _ => ty::int(ctx, self.bits()),
        };
        self.length.map_or(scalar, |length| ty::vector(ctx, scalar, length))
    }

    fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    fn encode(self, value: f64) -> u64 {
        match self.scalar {
            _ if value.is_nan() => self.ones(),
            Float(Half) => f16::from_f64(value).to_bits().into(),
            Float(BFloat) => bf16::from_f64(value).to_bits().into(),
            Float(Double) => value.to_bits(),
            _ => (value as f32).to_bits().into(),
        }
    }

    fn decode(self, bits: u64) -> f64 {
        match self.scalar {
            Float(Half) => f16::from_bits(bits as u16).into(),
            Float(BFloat) => bf16::from_bits(bits as u16).into(),
            Float(Double) => f64::from_bits(bits),
            _ => f32::from_bits(bits as u32).into(),
        }
    }

    /// A value whose fold is exact in any order, and seldom sticks at one result.
    pub fn random(self, rng: &mut Rng, combiner: Combiner) -> Vec<u64> {
        use Combiner::*;
        let element = |_| {
            let (rare, sign, bit) = (
                rng.u8(..32) == 0,
                if rng.bool() { 1.0 } else { -1.0 },
                1 << rng.u32(..self.bits()),
            );
            match combiner {
                Mul => rng.u64(..) | u64::from(!rare),
                And => {
                    if rng.bool() {
                        !bit
                    } else {
                        u64::MAX
                    }
                }
                Or => {
                    if rng.bool() {
                        bit
                    } else {
                        0
                    }
                }
                FAdd => self.encode(sign * f64::from(rng.u8(..4))),
                FMul => self.encode(if rare { 2.0 } else { sign }),
                _ if combiner.is_float() => {
                    self.encode(if rare { f64::NAN } else { sign * f64::from(rng.u8(1..)) })
                }
                _ => rng.u64(..),
            }
        };
        (0..self.length.unwrap_or(1)).map(element).map(|bits| bits & self.ones()).collect()
    }

    /// Any value.
    pub fn any(self, rng: &mut Rng) -> Vec<u64> {
        self.random(
            rng,
            if matches!(self.scalar, Float(_)) { Combiner::FMin } else { Combiner::Add },
        )
    }

    /// Combines values, element by element.
    pub fn fold<'a>(
        self,
        combiner: Combiner,
        values: impl Iterator<Item = &'a Vec<u64>>,
    ) -> Vec<u64> {
        let mut total = vec![self.identity(combiner); self.length.unwrap_or(1) as usize];
        for value in values {
            total
                .iter_mut()
                .zip(value)
                .for_each(|(a, b)| *a = self.combine(combiner, *a, *b) & self.ones());
        }
        total
    }

    fn identity(self, combiner: Combiner) -> u64 {
        use Combiner::*;
        match combiner {
            Mul => 1,
            And | UMin => self.ones(),
            SMin => self.ones() >> 1,
            SMax => 1 << (self.bits() - 1),
            FAdd => self.encode(-0.0),
            FMul => self.encode(1.0),
            FMin | FMax => self.encode(f64::NAN),
            FMinimum => self.encode(f64::INFINITY),
            FMaximum => self.encode(f64::NEG_INFINITY),
            _ => 0,
        }
    }

    fn combine(self, combiner: Combiner, a: u64, b: u64) -> u64 {
        use Combiner::*;
        let signed = |bits: &u64| (bits << (64 - self.bits())) as i64;
        let floats =
            |operation: fn(f64, f64) -> f64| self.encode(operation(self.decode(a), self.decode(b)));
        match combiner {
            Add => a.wrapping_add(b),
            Mul => a.wrapping_mul(b),
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            SMin => std::cmp::min_by_key(a, b, signed),
            SMax => std::cmp::max_by_key(a, b, signed),
            UMin => a.min(b),
            UMax => a.max(b),
            FAdd => floats(|a, b| a + b),
            FMul => floats(|a, b| a * b),
            FMin => floats(f64::min),
            FMax => floats(f64::max),
            FMinimum => floats(|a, b| if a.is_nan() || a < b { a } else { b }),
            FMaximum => floats(|a, b| if a.is_nan() || a > b { a } else { b }),
            _ => unreachable!("{combiner:?} has no reference"),
        }
    }
}
