//! Random expressions of a rule's shape.

use wavefold_dialects::{Builder, prelude::*};
use wavefold_rewrite::Shape;

use crate::expression::mask;

pub struct Random(pub u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.0 ^ self.0 >> 29
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() >> 24) as usize % bound
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Often one at which arithmetic has an edge.
    pub fn bits(&mut self, ty: Scalar) -> u64 {
        let any = self.next();
        match ty {
            Scalar::Int(bits @ ..=4) => any >> 32 & mask(bits),
            Scalar::Int(bits) => {
                let sign = 1 << (bits - 1);
                self.pick(&[
                    0,
                    1,
                    u64::MAX,
                    sign,
                    sign - 1,
                    any,
                    any % u64::from(bits),
                    mask(bits / 2),
                ]) & mask(bits)
            }
            Scalar::Float => {
                let any = f32::from_bits((any >> 32) as u32);
                self.pick(&[0.0, -0.0, 1.0, -1.5, f32::INFINITY, f32::NAN, 1e-40, any])
                    .to_bits()
                    .into()
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Int(u32),
    Float,
}

use Scalar::{Float, Int};

/// The function under test has [`OF_EACH`] parameters of each of these, in order.
pub const TYPES: [Scalar; 7] = [Int(1), Int(2), Int(3), Int(4), Int(32), Int(64), Float];
pub const OF_EACH: usize = 3;
/// Those to draw from. Three bits are enough for most overflows, and few enough to try them all.
const LIKELY: [Scalar; 10] =
    [Int(1), Int(1), Int(2), Int(3), Int(3), Int(3), Int(4), Int(32), Int(64), Float];

/// A shape, as far as this test can build it.
pub struct Recipe {
    opcodes: Option<Vec<Opcode>>,
    operands: Vec<Recipe>,
}

const ANY: Recipe = Recipe { opcodes: None, operands: Vec::new() };

impl Recipe {
    pub fn of(shape: &Shape) -> Self {
        let opcodes = shape.op_types.iter().map(|op_type| Opcode::of_type(*op_type));
        let opcodes = (!shape.op_types.is_empty()).then(|| opcodes.collect());
        Self { opcodes, operands: shape.operands.iter().map(Self::of).collect() }
    }

    /// Chooses the ops, or gives up where the types do not fit.
    pub fn sketch(&self, random: &mut Random) -> Option<Sketch> {
        let ty = random.pick(&LIKELY);
        self.sketch_as(random, ty)
    }

    fn sketch_as(&self, random: &mut Random, ty: Scalar) -> Option<Sketch> {
        use Opcode::*;
        let opcode = match &self.opcodes {
            Some(opcodes) => random.pick(opcodes),
            None if random.below(5) > 0 => {
                return Some(Sketch::Parameter(ty, random.pick(&[0, 0, 0, 1, 1, 2])));
            }
            None => random.pick(&[Constant, Constant, Poison, ZExt, And, Or, URem, LShr]),
        };
        let other = random.pick(&LIKELY);
        let (types, flags) = match (opcode, ty, other) {
            (Constant, ..) => return Some(Sketch::Number(ty, random.bits(ty))),
            (Zero | Poison, ..) => (vec![], Flags::empty()),
            (Add | Sub | Mul | Shl, Int(_), _) => (vec![ty; 2], Flags::NSW | Flags::NUW),
            (UDiv | SDiv | LShr | AShr, Int(_), _) => (vec![ty; 2], Flags::EXACT),
            (Or, Int(_), _) => (vec![ty; 2], Flags::DISJOINT),
            (URem | SRem | And | Xor, Int(_), _) => (vec![ty; 2], Flags::empty()),
            (ICmp, Int(1), Int(_)) => (vec![other; 2], Flags::SAMESIGN),
            (Select, ..) => (vec![Int(1), ty, ty], Flags::empty()),
            (Freeze, ..) => (vec![ty], Flags::empty()),
            (Trunc, Int(to), Int(from)) if to < from => (vec![other], Flags::NSW | Flags::NUW),
            (ZExt, Int(to), Int(from)) if to > from => (vec![other], Flags::NNEG),
            (SExt, Int(to), Int(from)) if to > from => (vec![other], Flags::empty()),
            (Bitcast, Int(32) | Float, _) => (vec![random.pick(&[Int(32), Float])], Flags::empty()),
            (FAdd | FSub | FMul | FDiv | FRem, Float, _) => (vec![ty; 2], Flags::NSZ),
            (FNeg, Float, _) => (vec![ty], Flags::empty()),
            _ => return None,
        };
        let flags = flags.iter().filter(|_| random.below(2) == 0).collect();
        let operand = |(index, ty)| self.operands.get(index).unwrap_or(&ANY).sketch_as(random, ty);
        let mut operands: Vec<_> =
            types.into_iter().enumerate().map(operand).collect::<Option<_>>()?;
        if matches!(opcode, Add | Mul | And | Or | Xor | FAdd | FMul) && random.below(4) == 0 {
            operands.reverse();
        }
        Some(Sketch::Op(ty, opcode, flags, operands))
    }
}

pub enum Sketch {
    Parameter(Scalar, usize),
    Number(Scalar, u64),
    Op(Scalar, Opcode, Flags, Vec<Sketch>),
}

impl Sketch {
    pub fn build(&self, b: &mut Builder, parameters: &[Value], random: &mut Random) -> Value {
        use ICmp::*;
        let (Self::Parameter(scalar, _) | Self::Number(scalar, _) | Self::Op(scalar, ..)) = self;
        let of_type = &parameters[TYPES.iter().position(|it| it == scalar).unwrap() * OF_EACH..];
        let ty = b.type_of(of_type[0]);
        match self {
            Self::Parameter(_, index) => of_type[*index],
            Self::Number(Float, bits) => b.constant(ty, Constant::Float((*bits).into())),
            Self::Number(_, bits) => b.int(ty, (*bits).into()),
            Self::Op(_, opcode, flags, operands) => {
                let operands: Vec<_> =
                    operands.iter().map(|it| it.build(b, parameters, random)).collect();
                let predicate =
                    random.pick(&[EQ, EQ, EQ, NE, NE, NE, ULT, ULE, UGT, UGE, SLT, SLE, SGT, SGE]);
                let value = match opcode {
                    Opcode::ICmp => b.icmp(predicate, operands[0], operands[1]),
                    _ => b.simple(*opcode, ty, operands),
                };
                value.defining_op().unwrap().set_flags(b.ctx, *flags);
                value
            }
        }
    }
}
