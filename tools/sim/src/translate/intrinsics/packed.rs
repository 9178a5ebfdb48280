//! The `amdgcn` intrinsics on several numbers in one 32-bit word.

use super::call::IntrinsicCall;
use crate::arithmetic::{FloatOp, Format, IntOp, ScalarOp};
use crate::shape::{Part, Scalar};
use crate::translate::emitter::{Emitter, Supported};

impl IntrinsicCall<'_> {
    /// The third argument plus the products of the `count` integers in each of the first two.
    pub(super) fn dot_product(
        &self,
        e: &mut Emitter,
        count: u32,
        signed: bool,
    ) -> Supported<Vec<Part>> {
        let fields = vec![Scalar::Int(32 / count); count as usize];
        let (left, right) =
            (e.bitcast(self.parts(0)?, &fields), e.bitcast(self.parts(1)?, &fields));
        let mut sum = e.resize(self.part(2)?, Scalar::Int(64), signed).reg();
        for (a, b) in left.iter().zip(&right) {
            let [a, b] = [a, b].map(|factor| e.resize(factor, Scalar::Int(64), signed).reg());
            let product = e.int(IntOp::Mul, 64, a, b);
            sum = e.int(IntOp::Add, 64, sum, product);
        }
        let clamps = self.immediate(e, 3)? != 0;
        if clamps {
            let [lowest, highest]: [i64; 2] =
                if signed { [i32::MIN.into(), i32::MAX.into()] } else { [0, u32::MAX.into()] };
            sum = e.int_with(IntOp::SMax, 64, sum, lowest as u64);
            sum = e.int_with(IntOp::SMin, 64, sum, highest as u64);
        }
        self.result(e.int_with(IntOp::And, 64, sum, u32::MAX.into()))
    }

    /// Each bit of a word twice.
    pub(super) fn doubled_bits(&self, e: &mut Emitter) -> Supported<Vec<Part>> {
        let (word, mut doubled) = (self.reg(0)?, e.constant(0));
        for place in 0..32 {
            let bit = e.int_with(IntOp::And, 64, word, 1 << place);
            let pair = e.int_with(IntOp::Mul, 64, bit, 0b11 << place);
            doubled = e.int(IntOp::Or, 64, doubled, pair);
        }
        self.result(doubled)
    }

    /// Two floats as halves, rounded toward zero.
    pub(super) fn pack_halves(&self, e: &mut Emitter) -> Supported<Vec<Part>> {
        let (from, to) = (Format::Single, Format::Half);
        let halves = [self.reg(0)?, self.reg(1)?].map(|float| {
            let cut = e.scalar(ScalarOp::Float(FloatOp::Function(cut_to_half), from), &[float]);
            Part::new(Scalar::Float(to), e.scalar(ScalarOp::FloatToFloat { from, to }, &[cut]))
        });
        Ok(halves.into())
    }
}

fn cut_to_half(value: f64) -> f64 {
    let nearest = Format::Half.encode(value);
    let went_up = Format::Half.decode(nearest).abs() > value.abs();
    Format::Half.decode(nearest - u64::from(went_up))
}
