//! LLVM's instructions that compute each element of their result by itself.

use wavefold_dialects::amdgpu;
use wavefold_dialects::prelude::*;

use super::emitter::Supported;
use super::translator::Translator;
use crate::arithmetic::{FloatOp, IntOp, Promises, Relations, ScalarOp};
use crate::fault::FaultKind;
use crate::program::{Action, Computation};
use crate::shape::{Part, Scalar};

fn int_op(opcode: Opcode) -> Option<IntOp> {
    Some(match opcode {
        Opcode::Add => IntOp::Add,
        Opcode::Sub => IntOp::Sub,
        Opcode::Mul => IntOp::Mul,
        Opcode::UDiv => IntOp::UDiv,
        Opcode::SDiv => IntOp::SDiv,
        Opcode::URem => IntOp::URem,
        Opcode::SRem => IntOp::SRem,
        Opcode::Shl => IntOp::Shl,
        Opcode::LShr => IntOp::LShr,
        Opcode::AShr => IntOp::AShr,
        Opcode::And => IntOp::And,
        Opcode::Or => IntOp::Or,
        Opcode::Xor => IntOp::Xor,
        _ => return None,
    })
}

fn float_op(opcode: Opcode) -> Option<FloatOp> {
    Some(match opcode {
        Opcode::FAdd => FloatOp::Add,
        Opcode::FSub => FloatOp::Sub,
        Opcode::FMul => FloatOp::Mul,
        Opcode::FDiv => FloatOp::Div,
        Opcode::FRem => FloatOp::Rem,
        _ => return None,
    })
}

/// The relations for which the predicate holds, and whether it is signed.
fn int_relations(predicate: ICmp) -> (Relations, bool) {
    let relations = match predicate {
        ICmp::EQ => Relations::EQUAL,
        ICmp::NE => Relations::DIFFERENT,
        ICmp::SLT | ICmp::ULT => Relations::LESS,
        ICmp::SLE | ICmp::ULE => Relations::AT_MOST,
        ICmp::SGT | ICmp::UGT => Relations::GREATER,
        ICmp::SGE | ICmp::UGE => Relations::AT_LEAST,
    };
    (relations, matches!(predicate, ICmp::SLT | ICmp::SLE | ICmp::SGT | ICmp::SGE))
}

fn float_relations(predicate: FCmp) -> Relations {
    match predicate {
        FCmp::False => Relations(0),
        FCmp::OEQ => Relations::EQUAL,
        FCmp::OGT => Relations::GREATER,
        FCmp::OGE => Relations::AT_LEAST,
        FCmp::OLT => Relations::LESS,
        FCmp::OLE => Relations::AT_MOST,
        FCmp::ONE => Relations::DIFFERENT,
        FCmp::ORD => Relations::ORDERED,
        FCmp::UNO => Relations::UNORDERED,
        FCmp::UEQ => Relations::EQUAL.or_unordered(),
        FCmp::UGT => Relations::GREATER.or_unordered(),
        FCmp::UGE => Relations::AT_LEAST.or_unordered(),
        FCmp::ULT => Relations::LESS.or_unordered(),
        FCmp::ULE => Relations::AT_MOST.or_unordered(),
        FCmp::UNE => Relations::DIFFERENT.or_unordered(),
        FCmp::True => Relations::ORDERED.or_unordered(),
    }
}

impl Translator<'_> {
    pub(super) fn elementwise(
        &mut self,
        op: OpPtr,
        opcode: Opcode,
        operands: &[&Part],
        result: Scalar,
    ) -> Supported<Part> {
        let (ctx, flags, e) = (self.ctx, op.flags(self.ctx), &mut self.emitter);
        if let (Some(int), [a, b]) = (int_op(opcode), operands) {
            if matches!(int, IntOp::UDiv | IntOp::SDiv | IntOp::URem | IntOp::SRem)
                && e.known(b.reg()).is_none_or(|bits| bits == 0)
            {
                let zero = e.integer(b.scalar, 0);
                let nonzero = e.compare(Relations::DIFFERENT, false, b, &zero);
                e.push(Action::Require(
                    nonzero.reg(),
                    FaultKind::UndefinedBehavior("division by zero or by poison".into()),
                ));
            }
            let promises = Promises {
                no_signed_wrap: flags.contains(Flags::NSW),
                no_unsigned_wrap: flags.contains(Flags::NUW),
                no_lost_bits: flags.intersects(Flags::EXACT | Flags::DISJOINT),
            };
            return e.integer_op(int, promises, a, b);
        }
        let regs: Vec<_> = operands.iter().map(|part| part.reg()).collect();
        let target = Part::new(result, regs[0]);
        let scalar_op = match (opcode, operands, float_op(opcode)) {
            (_, [a, _], Some(float)) => ScalarOp::Float(float, a.format()?),
            (Opcode::FCmp, [a, _], _) => {
                ScalarOp::FloatCompare(float_relations(op.fcmp_predicate(ctx)), a.format()?)
            }
            (Opcode::FPExt | Opcode::FPTrunc, [a], _) => {
                ScalarOp::FloatToFloat { from: a.format()?, to: target.format()? }
            }
            (Opcode::UIToFP | Opcode::SIToFP, [a], _) => {
                return Ok(e.int_to_float(a, target.format()?, opcode == Opcode::SIToFP));
            }
            (Opcode::FPToUI | Opcode::FPToSI, [a], _) => {
                return e.float_to_int(a, result, opcode == Opcode::FPToSI, false);
            }
            (Opcode::FNeg, [a], _) => {
                return Ok(Part::new(
                    result,
                    e.int_with(IntOp::Xor, 64, a.reg(), a.format()?.sign_bit()),
                ));
            }
            (Opcode::ICmp, [a, b], _) => {
                let (holds, signed) = int_relations(op.icmp_predicate(ctx));
                return Ok(e.compare(holds, signed, a, b));
            }
            (Opcode::Select, [condition, a, b], _) => return Ok(e.select(condition.reg(), a, b)),
            (Opcode::Freeze, [a], _) => {
                return Ok(e.each_word(a, |e, index, width| {
                    e.compute(Computation::Freeze { value: a.words[index], width })
                }));
            }
            (Opcode::AddrSpaceCast, [a], _) => {
                return e.cast_space(
                    a,
                    result,
                    op.try_props(ctx) == Some(amdgpu::Cast::NonNull),
                    self.casts,
                );
            }
            (_, [a], _) if opcode.is_cast() => {
                return Ok(e.resize(a, result, opcode == Opcode::SExt));
            }
            _ => return Err(self.op_name(op)),
        };
        Ok(Part::new(result, e.scalar(scalar_op, &regs)))
    }
}
