//! Integer and float expressions, by LLVM's language reference: with poison, flags and undefined behaviour.

use wavefold_dialects::prelude::*;

/// The bits of a value, or `None` for poison.
pub type Bits = Option<u64>;

#[derive(Debug, PartialEq)]
pub struct UndefinedBehaviour;

/// A copy of the ops that make a value, which is quick to run and outlives a rewrite.
#[derive(Debug)]
pub enum Expression {
    Input(usize),
    Constant(Bits),
    Op {
        opcode: Opcode,
        flags: Flags,
        predicate: Option<ICmp>,
        from: u32,
        to: u32,
        operands: Vec<Self>,
    },
}

pub fn bits_of(ctx: &Context, value: Value) -> u32 {
    value.get_type(ctx).bits(ctx).expect("a number") as u32
}

pub fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

impl Expression {
    /// Adds the parameters that it meets to `inputs`.
    pub fn of(ctx: &Context, value: Value, inputs: &mut Vec<Value>) -> Self {
        let Some((opcode, op)) = value.definition(ctx) else {
            if !inputs.contains(&value) {
                inputs.push(value);
            }
            return Self::Input(inputs.iter().position(|input| *input == value).unwrap());
        };
        match Constant::of(ctx, value) {
            Some(Constant::Poison) => Self::Constant(None),
            Some(Constant::Float(bits)) => Self::Constant(Some(bits as u64)),
            Some(Constant::Zero) => Self::Constant(Some(0)),
            Some(_) => Self::Constant(Some(value.as_uint(ctx).expect("an integer") as u64)),
            None => Self::Op {
                opcode,
                flags: op.flags(ctx),
                predicate: (opcode == Opcode::ICmp).then(|| op.icmp_predicate(ctx)),
                from: bits_of(ctx, op.operand(ctx, 0)),
                to: bits_of(ctx, value),
                operands: op
                    .operands(ctx)
                    .into_iter()
                    .map(|it| Self::of(ctx, it, inputs))
                    .collect(),
            },
        }
    }

    pub fn has_flag(&self, flag: Flags) -> bool {
        matches!(self, Self::Op { flags, operands, .. }
            if flags.contains(flag) || operands.iter().any(|it| it.has_flag(flag)))
    }

    pub fn run(&self, inputs: &[Bits]) -> Result<Bits, UndefinedBehaviour> {
        use Opcode::*;
        let (opcode, flags, predicate, from, to, operands) = match self {
            Self::Input(index) => return Ok(inputs[*index]),
            Self::Constant(bits) => return Ok(*bits),
            Self::Op { opcode, flags, predicate, from, to, operands } => {
                (*opcode, *flags, predicate, *from, *to, operands)
            }
        };
        let mut values = [Some(0); 3];
        for index in 0..operands.len() {
            values[index] = operands[index].run(inputs)?;
        }
        let signed =
            |bits: u64, width: u32| i128::from((bits << (64 - width)) as i64 >> (64 - width));
        match (opcode, values) {
            (Select, [condition, x, y]) => {
                return Ok(condition.and_then(|it| if it == 1 { x } else { y }));
            }
            (Freeze, [x, ..]) => return Ok(Some(x.unwrap_or(1))),
            (UDiv | SDiv | URem | SRem, [_, None | Some(0), _]) => return Err(UndefinedBehaviour),
            (SDiv | SRem, [x, Some(y), _])
                if y == mask(to) && x.is_none_or(|x| x == 1 << (to - 1)) =>
            {
                return Err(UndefinedBehaviour);
            }
            _ => {}
        }
        let [Some(x), Some(y), _] = values else { return Ok(None) };
        let (ux, uy, sx, sy) = (i128::from(x), i128::from(y), signed(x, from), signed(y, from));
        let float = |compute: fn(f32, f32) -> f32| {
            i128::from(compute(f32::from_bits(x as u32), f32::from_bits(y as u32)).to_bits())
        };
        if matches!(opcode, Shl | LShr | AShr) && y >= to.into() {
            return Ok(None);
        }
        // The exact results without and with a sign, and whether any other flag is broken.
        let same = |exact, is_broken| (exact, exact, is_broken);
        let (unsigned_result, signed_result, is_broken) = match opcode {
            Add => (ux + uy, sx + sy, false),
            Sub => (ux - uy, sx - sy, false),
            Mul => (ux.wrapping_mul(uy), sx * sy, false),
            Shl => (ux << y, sx << y, false),
            Trunc => (ux, sx, false),
            UDiv => same(ux / uy, ux % uy != 0),
            SDiv => same(sx / sy, sx % sy != 0),
            URem => same(ux % uy, false),
            SRem => same(sx % sy, false),
            LShr => same(ux >> y, ux >> y << y != ux),
            AShr => same(sx >> y, ux >> y << y != ux),
            And => same(ux & uy, false),
            Or => same(ux | uy, ux & uy != 0),
            Xor => same(ux ^ uy, false),
            ZExt => same(ux, sx < 0),
            SExt => same(sx, false),
            Bitcast => same(ux, false),
            ICmp => same(
                compare(predicate.as_ref().unwrap(), [ux, uy], [sx, sy]).into(),
                (sx < 0) != (sy < 0),
            ),
            FAdd => same(float(|x, y| x + y), false),
            FSub => same(float(|x, y| x - y), false),
            FMul => same(float(|x, y| x * y), false),
            FDiv => same(float(|x, y| x / y), false),
            FRem => same(float(|x, y| x % y), false),
            FNeg => same(ux ^ 1 << 31, false),
            _ => panic!("a rule built `{}`, which this test cannot run", opcode.keyword()),
        };
        let result = unsigned_result as u64 & mask(to);
        let is_poison = flags.contains(Flags::NUW) && i128::from(result) != unsigned_result
            || flags.contains(Flags::NSW) && signed(result, to) != signed_result
            || flags.intersects(Flags::EXACT | Flags::DISJOINT | Flags::NNEG | Flags::SAMESIGN)
                && is_broken;
        Ok((!is_poison).then_some(result))
    }
}

fn compare(predicate: &ICmp, [ux, uy]: [i128; 2], [sx, sy]: [i128; 2]) -> bool {
    match predicate {
        ICmp::EQ => ux == uy,
        ICmp::NE => ux != uy,
        ICmp::ULT => ux < uy,
        ICmp::ULE => ux <= uy,
        ICmp::UGT => ux > uy,
        ICmp::UGE => ux >= uy,
        ICmp::SLT => sx < sy,
        ICmp::SLE => sx <= sy,
        ICmp::SGT => sx > sy,
        ICmp::SGE => sx >= sy,
    }
}
