//! Arithmetic, comparisons and choices.

use std::any::TypeId;

use pliron::builtin::attributes::UnitAttr;
use pliron_llvm::ops as llvm;
use pliron_spirv::{
    attrs::FPFastMathModeAttr,
    ops::*,
    spirv::{Decoration, FPFastMathMode},
};
use wavefold_dialects::{OpcodeSet, prelude::*};
use wavefold_rewrite::{AnyOp, Builder, Match, Pattern};

use crate::{
    Version,
    build::{BuildSpirv, Kind, kind},
    options::NO_INTEGER_WRAP,
    platform::Platform,
};

fn is_boolean(ctx: &Context, value: Value) -> bool {
    value.get_type(ctx).shape(ctx).0 == TypeKind::Int(1)
}

pub(super) struct Arithmetic<'a>(pub &'a Platform<'a>);

impl Pattern for Arithmetic<'_> {
    const NAME: &'static str = "select-arithmetic";
    type Root = AnyOp;
    type Plan = Kind;

    fn op_types(&self) -> Vec<TypeId> {
        OpcodeSet::range(Opcode::Add, Opcode::FNeg).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<Kind> {
        let is_boolean = is_boolean(ctx, op.result(ctx));
        Ok(match op.opcode(ctx) {
            Opcode::Add => kind::<IAddOp>(),
            Opcode::Sub => kind::<ISubOp>(),
            Opcode::Mul => kind::<IMulOp>(),
            Opcode::UDiv => kind::<UDivOp>(),
            Opcode::SDiv => kind::<SDivOp>(),
            Opcode::URem => kind::<UModOp>(),
            Opcode::SRem => kind::<SRemOp>(),
            Opcode::Shl => kind::<ShiftLeftLogicalOp>(),
            Opcode::LShr => kind::<ShiftRightLogicalOp>(),
            Opcode::AShr => kind::<ShiftRightArithmeticOp>(),
            Opcode::And if is_boolean => kind::<LogicalAndOp>(),
            Opcode::Or if is_boolean => kind::<LogicalOrOp>(),
            Opcode::Xor if is_boolean => kind::<LogicalNotEqualOp>(),
            Opcode::And => kind::<BitwiseAndOp>(),
            Opcode::Or => kind::<BitwiseOrOp>(),
            Opcode::Xor => kind::<BitwiseXorOp>(),
            Opcode::FAdd => kind::<FAddOp>(),
            Opcode::FSub => kind::<FSubOp>(),
            Opcode::FMul => kind::<FMulOp>(),
            Opcode::FDiv => kind::<FDivOp>(),
            Opcode::FRem => kind::<FRemOp>(),
            _ => kind::<FNegateOp>(),
        })
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, kind: Kind) {
        let result = b.emit_kind(kind, op.result_type(b.ctx), &op.operands(b.ctx));
        let (flags, options) = (op.flags(b.ctx), self.0.options);
        let mode = fast_math_mode(flags);
        if op.opcode(b.ctx).is_float_binary() && !mode.is_empty() {
            b.decorate(result, Decoration::FPFastMathMode, FPFastMathModeAttr(mode));
        }
        if options.asks_for(Version::V1_4) || options.allows(NO_INTEGER_WRAP) {
            if flags.contains(Flags::NSW) {
                b.decorate(result, Decoration::NoSignedWrap, UnitAttr::new());
            }
            if flags.contains(Flags::NUW) {
                b.decorate(result, Decoration::NoUnsignedWrap, UnitAttr::new());
            }
        }
        b.finish(op, Some(result));
    }
}

fn fast_math_mode(flags: Flags) -> FPFastMathMode {
    let modes = [
        (Flags::NNAN, FPFastMathMode::NOT_NAN),
        (Flags::NINF, FPFastMathMode::NOT_INF),
        (Flags::NSZ, FPFastMathMode::NSZ),
        (Flags::ARCP, FPFastMathMode::ALLOW_RECIP),
        (Flags::FAST, FPFastMathMode::FAST),
    ];
    modes.into_iter().filter(|(flag, _)| flags.contains(*flag)).map(|(_, mode)| mode).collect()
}

/// Pointers compare as integers, since SPIR-V has only their equality, and that from 1.4 on.
pub(super) struct CompareIntegers<'a>(pub &'a Platform<'a>);

impl Pattern for CompareIntegers<'_> {
    const NAME: &'static str = "select-icmp";
    type Root = llvm::ICmpOp;
    type Plan = Kind;

    fn check(&self, ctx: &Context, root: llvm::ICmpOp) -> Match<Kind> {
        let op = root.get_operation();
        let is_boolean = is_boolean(ctx, op.operand(ctx, 0));
        Ok(match op.icmp_predicate(ctx) {
            ICmp::EQ if is_boolean => kind::<LogicalEqualOp>(),
            ICmp::NE if is_boolean => kind::<LogicalNotEqualOp>(),
            ICmp::EQ => kind::<IEqualOp>(),
            ICmp::NE => kind::<INotEqualOp>(),
            ICmp::SLT => kind::<SLessThanOp>(),
            ICmp::SLE => kind::<SLessThanEqualOp>(),
            ICmp::SGT => kind::<SGreaterThanOp>(),
            ICmp::SGE => kind::<SGreaterThanEqualOp>(),
            ICmp::ULT => kind::<ULessThanOp>(),
            ICmp::ULE => kind::<ULessThanEqualOp>(),
            ICmp::UGT => kind::<UGreaterThanOp>(),
            ICmp::UGE => kind::<UGreaterThanEqualOp>(),
        })
    }

    fn rewrite(&self, b: &mut Builder, root: llvm::ICmpOp, kind: Kind) {
        let op = root.get_operation();
        let operands = [0, 1].map(|index| self.0.as_number(b, op.operand(b.ctx, index)));
        let result = b.emit_kind(kind, op.result_type(b.ctx), &operands);
        b.finish(op, Some(result));
    }
}

pub(super) struct CompareFloats;

impl Pattern for CompareFloats {
    const NAME: &'static str = "select-fcmp";
    type Root = llvm::FCmpOp;
    /// The instruction, or the constant answer.
    type Plan = Result<Kind, bool>;

    fn check(&self, ctx: &Context, root: llvm::FCmpOp) -> Match<Self::Plan> {
        Ok(match root.get_operation().fcmp_predicate(ctx) {
            FCmp::False => Err(false),
            FCmp::True => Err(true),
            FCmp::OEQ => Ok(kind::<FOrdEqualOp>()),
            FCmp::ONE => Ok(kind::<FOrdNotEqualOp>()),
            FCmp::OLT => Ok(kind::<FOrdLessThanOp>()),
            FCmp::OLE => Ok(kind::<FOrdLessThanEqualOp>()),
            FCmp::OGT => Ok(kind::<FOrdGreaterThanOp>()),
            FCmp::OGE => Ok(kind::<FOrdGreaterThanEqualOp>()),
            FCmp::ORD => Ok(kind::<OrderedOp>()),
            FCmp::UEQ => Ok(kind::<FUnordEqualOp>()),
            FCmp::UNE => Ok(kind::<FUnordNotEqualOp>()),
            FCmp::ULT => Ok(kind::<FUnordLessThanOp>()),
            FCmp::ULE => Ok(kind::<FUnordLessThanEqualOp>()),
            FCmp::UGT => Ok(kind::<FUnordGreaterThanOp>()),
            FCmp::UGE => Ok(kind::<FUnordGreaterThanEqualOp>()),
            FCmp::UNO => Ok(kind::<UnorderedOp>()),
        })
    }

    fn rewrite(&self, b: &mut Builder, root: llvm::FCmpOp, plan: Self::Plan) {
        let op = root.get_operation();
        let ty = op.result_type(b.ctx);
        let result = match plan {
            Ok(kind) => b.emit_kind(kind, ty, &op.operands(b.ctx)),
            Err(answer) => b.int(ty, answer.into()),
        };
        b.finish(op, Some(result));
    }
}

/// Before SPIR-V 1.4, a choice of vectors needs a vector of conditions, and aggregates need a branch.
pub(super) struct Select<'a>(pub &'a Platform<'a>);

impl Pattern for Select<'_> {
    const NAME: &'static str = "select-choice";
    type Root = llvm::SelectOp;
    type Plan = ();

    fn check(&self, _: &Context, _: llvm::SelectOp) -> Match<()> {
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, root: llvm::SelectOp, (): ()) {
        let op = root.get_operation();
        let [condition, if_true, if_false] = [0, 1, 2].map(|index| op.operand(b.ctx, index));
        let ty = op.result_type(b.ctx);
        let result = match ty.shape(b.ctx).0 {
            TypeKind::Int(_) | TypeKind::Float(_) => {
                let condition = b.broadcast(condition, ty);
                b.emit::<SelectOp>(ty, &[condition, if_true, if_false])
            }
            TypeKind::Pointer(_) => {
                let pointee = self.0.pointee(b.ctx, op.result(b.ctx));
                let [if_true, if_false] = [if_true, if_false].map(|it| self.0.view(b, it, pointee));
                let typed = b.type_of(if_true);
                let chosen = b.emit::<SelectOp>(typed, &[condition, if_true, if_false]);
                b.retype(chosen, ty)
            }
            _ => b.if_then(condition, vec![if_false], |_| vec![if_true])[0],
        };
        b.finish(op, Some(result));
    }
}

/// After [`crate::freezes`], only an undefined constant needs a value.
pub(super) struct Freeze;

impl Pattern for Freeze {
    const NAME: &'static str = "select-freeze";
    type Root = llvm::FreezeOp;
    type Plan = ();

    fn check(&self, _: &Context, _: llvm::FreezeOp) -> Match<()> {
        Ok(())
    }

    fn rewrite(&self, b: &mut Builder, root: llvm::FreezeOp, (): ()) {
        let op = root.get_operation();
        let operand = op.operand(b.ctx, 0);
        let result = match Constant::of(b.ctx, operand) {
            Some(constant) => b.constant(op.result_type(b.ctx), defined(constant)),
            None => operand,
        };
        b.finish(op, Some(result));
    }
}

pub(crate) fn defined(constant: Constant) -> Constant {
    match constant {
        Constant::Undef | Constant::Poison => Constant::Zero,
        Constant::Splat(element) => Constant::Splat(Box::new(defined(*element))),
        Constant::Aggregate(members) => {
            Constant::Aggregate(members.into_iter().map(defined).collect())
        }
        other => other,
    }
}
