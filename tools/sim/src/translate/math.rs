//! The intrinsics that compute each element of their result from the same element of their
//! operands.

use std::f64::consts::TAU;

use super::emitter::{Emitter, Supported};
use crate::arithmetic::{FloatOp, IntOp, Promises, Relations, ScalarOp, low_bits};
use crate::shape::{Part, Scalar};

fn integer_op(name: &str) -> Option<IntOp> {
    Some(match name {
        "umin" => IntOp::UMin,
        "umax" => IntOp::UMax,
        "smin" => IntOp::SMin,
        "smax" => IntOp::SMax,
        "uadd.sat" => IntOp::UAddSat,
        "sadd.sat" => IntOp::SAddSat,
        "usub.sat" => IntOp::USubSat,
        "ssub.sat" => IntOp::SSubSat,
        "ushl.sat" => IntOp::UShlSat,
        "sshl.sat" => IntOp::SShlSat,
        "abs" => IntOp::Abs,
        "ctlz" => IntOp::LeadingZeros,
        "cttz" => IntOp::TrailingZeros,
        "ctpop" => IntOp::CountOnes,
        "bitreverse" => IntOp::ReverseBits,
        "bswap" => IntOp::SwapBytes,
        "fshl" => IntOp::FunnelLeft,
        "fshr" | "amdgcn.alignbit" => IntOp::FunnelRight,
        "amdgcn.ubfe" => IntOp::UBitField,
        "amdgcn.sbfe" => IntOp::SBitField,
        "amdgcn.perm" => IntOp::PermuteBytes,
        _ => return None,
    })
}

/// The hardware's approximations, such as `rcp`, are computed exactly.
fn float_op(name: &str) -> Option<FloatOp> {
    Some(FloatOp::Function(match name {
        "fadd" => return Some(FloatOp::Add),
        "fsub" => return Some(FloatOp::Sub),
        "fmul" => return Some(FloatOp::Mul),
        "frem" => return Some(FloatOp::Rem),
        "fma" | "fmuladd" => return Some(FloatOp::FusedMulAdd),
        "minnum" | "minimumnum" => return Some(FloatOp::MinNumber),
        "maxnum" | "maximumnum" => return Some(FloatOp::MaxNumber),
        "minimum" => return Some(FloatOp::Minimum),
        "maximum" => return Some(FloatOp::Maximum),
        "pow" => return Some(FloatOp::Power),
        "atan2" => return Some(FloatOp::Atan2),
        "amdgcn.fmed3" => return Some(FloatOp::Median),
        "fdiv" | "amdgcn.fdiv.fast" => return Some(FloatOp::Div),
        "amdgcn.frexp.mant" => return Some(FloatOp::Mantissa),
        "is.fpclass" | "amdgcn.class" => return Some(FloatOp::IsClass),
        "sqrt" | "amdgcn.sqrt" => f64::sqrt,
        "floor" => f64::floor,
        "ceil" => f64::ceil,
        "trunc" => f64::trunc,
        "round" => f64::round,
        "rint" | "nearbyint" | "roundeven" => f64::round_ties_even,
        "canonicalize" => |x| x,
        "exp" => libm::exp,
        "exp2" | "amdgcn.exp2" => libm::exp2,
        "exp10" => libm::exp10,
        "log" => libm::log,
        "log2" | "amdgcn.log" => libm::log2,
        "log10" => libm::log10,
        "sin" => libm::sin,
        "cos" => libm::cos,
        "tan" => libm::tan,
        "asin" => libm::asin,
        "acos" => libm::acos,
        "atan" => libm::atan,
        "sinh" => libm::sinh,
        "cosh" => libm::cosh,
        "tanh" | "amdgcn.tanh" => libm::tanh,
        "amdgcn.sin" => |turns| libm::sin(turns * TAU),
        "amdgcn.cos" => |turns| libm::cos(turns * TAU),
        "amdgcn.rcp" => f64::recip,
        "amdgcn.rsq" => |x| x.sqrt().recip(),
        _ => return None,
    }))
}

impl Emitter {
    /// `None` if the intrinsic is not one of these.
    pub fn math(
        &mut self,
        name: &str,
        arguments: &[Vec<Part>],
        result: &[Scalar],
    ) -> Supported<Option<Vec<Part>>> {
        if let Some(reduction) = name.strip_prefix("vector.reduce.") {
            return self.reduce_vector(reduction, &arguments.concat());
        }
        let count = arguments.first().map_or(0, Vec::len);
        if count == 0 || result.len() < count || arguments.iter().any(Vec::is_empty) {
            return Ok(None);
        }
        // An intrinsic with two results has a vector of each.
        let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
        for index in 0..count {
            let operands: Vec<&Part> =
                arguments.iter().map(|parts| &parts[index.min(parts.len() - 1)]).collect();
            if let Some([first, second]) = self.pair(name, &operands, result[result.len() - 1])? {
                firsts.push(first);
                seconds.push(second);
            } else if let Some(part) = self.element(name, &operands, result[index])? {
                firsts.push(part);
            } else {
                return Ok(None);
            }
        }
        Ok(Some([firsts, seconds].concat()))
    }

    fn element(
        &mut self,
        name: &str,
        operands: &[&Part],
        result: Scalar,
    ) -> Supported<Option<Part>> {
        let regs: Vec<_> = operands.iter().map(|part| part.reg()).collect();
        let first = operands[0];
        if let Some(op) = integer_op(name) {
            return Ok(Some(match operands {
                [a] => self.integer_op(op, Promises::NONE, a, a)?,
                [a, b] => self.integer_op(op, Promises::NONE, a, b)?,
                [high, low, distance] if high.width() > 64 && name.starts_with("fsh") => {
                    self.wide_funnel_shift(op, high, low, distance)?
                }
                _ => {
                    Part::new(result, self.scalar(ScalarOp::int(op, first.narrow_width()?), &regs))
                }
            }));
        }
        if let Some(op) = float_op(name) {
            return Ok(Some(Part::new(
                result,
                self.scalar(ScalarOp::Float(op, first.format()?), &regs),
            )));
        }
        let reg = match (name, operands) {
            ("fabs", _) => self.int_with(IntOp::And, 64, regs[0], first.format()?.sign_bit() - 1),
            ("copysign", [_, sign]) => {
                let bit = first.format()?.sign_bit();
                let magnitude = self.int_with(IntOp::And, 64, regs[0], bit - 1);
                let sign = self.int_with(IntOp::And, 64, sign.reg(), bit);
                self.int(IntOp::Or, 64, magnitude, sign)
            }
            ("ldexp" | "amdgcn.ldexp" | "powi", [_, integer]) => {
                let op =
                    if name == "powi" { FloatOp::IntegerPower } else { FloatOp::ScaleByPowerOfTwo };
                let integer = self.resize(integer, Scalar::Int(64), true);
                self.scalar(ScalarOp::Float(op, first.format()?), &[regs[0], integer.reg()])
            }
            ("amdgcn.fract", _) => {
                let format = first.format()?;
                let fraction = self
                    .scalar(ScalarOp::Float(FloatOp::Function(|x| x - x.floor()), format), &regs);
                let below_one = self.constant(format.encode(1.0) - 1);
                self.scalar(ScalarOp::Float(FloatOp::Minimum, format), &[fraction, below_one])
            }
            ("amdgcn.frexp.exp", _) => return self.exponent(first, result).map(Some),
            ("fptosi.sat" | "fptoui.sat", _) => {
                return self.float_to_int(first, result, name == "fptosi.sat", true).map(Some);
            }
            ("lround" | "llround" | "lrint" | "llrint", _) => {
                let round = if name.ends_with("round") { f64::round } else { f64::round_ties_even };
                let whole = self.function_of(round, first)?;
                // Out of range the result is arbitrary, but no poison.
                return self.float_to_int(&whole, result, true, true).map(Some);
            }
            ("ucmp" | "scmp", [a, b]) => {
                let [above, below] = [Relations::GREATER, Relations::LESS].map(|holds| {
                    let truth = self.compare(holds, name == "scmp", a, b);
                    self.resize(&truth, result, false)
                });
                return self.integer_op(IntOp::Sub, Promises::NONE, &above, &below).map(Some);
            }
            ("amdgcn.mul.u24" | "amdgcn.mul.i24", [a, b]) => {
                let [a, b] = [a, b].map(|factor| {
                    let low = self.resize(factor, Scalar::Int(24), false);
                    self.resize(&low, result, name == "amdgcn.mul.i24")
                });
                return self.integer_op(IntOp::Mul, Promises::NONE, &a, &b).map(Some);
            }
            ("ptrmask", [_, mask]) => {
                let mut masked = first.clone();
                let mask =
                    self.int_with(IntOp::Or, 64, mask.reg(), !low_bits(mask.narrow_width()?));
                masked.words[0] = self.int(IntOp::And, 64, regs[0], mask);
                return Ok(Some(masked));
            }
            _ => return Ok(None),
        };
        Ok(Some(Part::new(result, reg)))
    }

    fn wide_funnel_shift(
        &mut self,
        op: IntOp,
        high: &Part,
        low: &Part,
        distance: &Part,
    ) -> Supported<Part> {
        let (single, double) = (high.scalar, Scalar::Int(2 * high.width()));
        let joined = self.bitcast(&[low.clone(), high.clone()], &[double]);
        let width = self.integer(single, single.width().into());
        let distance = self.integer_op(IntOp::URem, Promises::NONE, distance, &width)?;
        let distance = self.resize(&distance, double, false);
        let (shift, half) =
            if op == IntOp::FunnelLeft { (IntOp::Shl, 1) } else { (IntOp::LShr, 0) };
        let shifted = self.integer_op(shift, Promises::NONE, &joined[0], &distance)?;
        Ok(self.bitcast(&[shifted], &[single; 2]).swap_remove(half))
    }

    fn function_of(&mut self, function: fn(f64) -> f64, value: &Part) -> Supported<Part> {
        let op = ScalarOp::Float(FloatOp::Function(function), value.format()?);
        Ok(Part::new(value.scalar, self.scalar(op, &[value.reg()])))
    }

    fn exponent(&mut self, value: &Part, result: Scalar) -> Supported<Part> {
        let exponent =
            self.scalar(ScalarOp::Float(FloatOp::Exponent, value.format()?), &[value.reg()]);
        Ok(self.resize(&Part::new(Scalar::Int(32), exponent), result, true))
    }

    fn pair(
        &mut self,
        name: &str,
        operands: &[&Part],
        second: Scalar,
    ) -> Supported<Option<[Part; 2]>> {
        if let ("frexp", [value]) = (name, operands) {
            let mantissa =
                self.scalar(ScalarOp::Float(FloatOp::Mantissa, value.format()?), &[value.reg()]);
            return Ok(Some([Part::new(value.scalar, mantissa), self.exponent(value, second)?]));
        }
        if let ("modf" | "sincos", [value]) = (name, operands) {
            let [first, second]: [fn(f64) -> f64; 2] = if name == "modf" {
                [|x| libm::modf(x).0, f64::trunc]
            } else {
                [libm::sin, libm::cos]
            };
            return Ok(Some([self.function_of(first, value)?, self.function_of(second, value)?]));
        }
        let (op, [a, b]) = (name.strip_suffix(".with.overflow"), operands) else { return Ok(None) };
        let op = match op {
            Some("uadd" | "sadd") => IntOp::Add,
            Some("usub" | "ssub") => IntOp::Sub,
            Some("umul" | "smul") => IntOp::Mul,
            _ => return Ok(None),
        };
        let (signed, double) = (name.starts_with('s'), Scalar::Int(2 * a.width()));
        let [x, y] = [a, b].map(|part| self.resize(part, double, signed));
        let exact = self.integer_op(op, Promises::NONE, &x, &y)?;
        let wrapped = self.resize(&exact, a.scalar, false);
        let restored = self.resize(&wrapped, double, signed);
        Ok(Some([wrapped, self.compare(Relations::DIFFERENT, false, &exact, &restored)]))
    }

    /// `parts` are the starting value, if the reduction has one, and the elements.
    fn reduce_vector(&mut self, name: &str, parts: &[Part]) -> Supported<Option<Vec<Part>>> {
        let Some((first, rest)) = parts.split_first() else { return Ok(None) };
        let Some(op) = combiner(name, first)? else { return Ok(None) };
        let total =
            rest.iter().fold(first.reg(), |total, part| self.scalar(op, &[total, part.reg()]));
        Ok(Some(vec![Part::new(first.scalar, total)]))
    }
}

/// The operation that reductions call `name`, for scalars like `part`.
pub(crate) fn combiner(name: &str, part: &Part) -> Supported<Option<ScalarOp>> {
    let int = |op| Ok(Some(ScalarOp::int(op, part.narrow_width()?)));
    let float = |op| Ok(Some(ScalarOp::Float(op, part.format()?)));
    match name {
        "add" => int(IntOp::Add),
        "mul" => int(IntOp::Mul),
        "and" => int(IntOp::And),
        "or" => int(IntOp::Or),
        "xor" => int(IntOp::Xor),
        "umin" => int(IntOp::UMin),
        "umax" => int(IntOp::UMax),
        "smin" | "min" => int(IntOp::SMin),
        "smax" | "max" => int(IntOp::SMax),
        "fadd" => float(FloatOp::Add),
        "fmul" => float(FloatOp::Mul),
        "fmin" => float(FloatOp::MinNumber),
        "fmax" => float(FloatOp::MaxNumber),
        "fminimum" => float(FloatOp::Minimum),
        "fmaximum" => float(FloatOp::Maximum),
        _ => Ok(None),
    }
}
