//! Arithmetic, comparisons and choices.

use spirv::{Decoration, FPFastMathMode};
use wavefold_dialects::prelude::*;
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{
    BuildSpirv, Core, Instruction, Platform, Version, options::NO_INTEGER_WRAP,
};

fn is_boolean(ctx: &Context, value: Value) -> bool {
    value.get_type(ctx).shape(ctx).0 == TypeKind::Int(1)
}

pub(super) fn compute(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    let is_boolean = is_boolean(b.ctx, op.result(b.ctx));
    let code = match op.opcode(b.ctx) {
        Opcode::Add => Core::IAdd,
        Opcode::Sub => Core::ISub,
        Opcode::Mul => Core::IMul,
        Opcode::UDiv => Core::UDiv,
        Opcode::SDiv => Core::SDiv,
        Opcode::URem => Core::UMod,
        Opcode::SRem => Core::SRem,
        Opcode::Shl => Core::ShiftLeftLogical,
        Opcode::LShr => Core::ShiftRightLogical,
        Opcode::AShr => Core::ShiftRightArithmetic,
        Opcode::And if is_boolean => Core::LogicalAnd,
        Opcode::Or if is_boolean => Core::LogicalOr,
        Opcode::Xor if is_boolean => Core::LogicalNotEqual,
        Opcode::And => Core::BitwiseAnd,
        Opcode::Or => Core::BitwiseOr,
        Opcode::Xor => Core::BitwiseXor,
        Opcode::FAdd => Core::FAdd,
        Opcode::FSub => Core::FSub,
        Opcode::FMul => Core::FMul,
        Opcode::FDiv => Core::FDiv,
        Opcode::FRem => Core::FRem,
        _ => Core::FNegate,
    };
    let result = b.emit(code, op.result_type(b.ctx), op.operands(b.ctx));
    let (flags, options) = (op.flags(b.ctx), platform.options);
    let mode = fast_math_mode(flags);
    if op.opcode(b.ctx).is_float_binary() && !mode.is_empty() {
        Instruction::decorate(b.ctx, result, Decoration::FPFastMathMode, Some(mode.bits()));
    }
    if options.asks_for(Version::V1_4) || options.allows(NO_INTEGER_WRAP) {
        if flags.contains(Flags::NSW) {
            Instruction::decorate(b.ctx, result, Decoration::NoSignedWrap, None);
        }
        if flags.contains(Flags::NUW) {
            Instruction::decorate(b.ctx, result, Decoration::NoUnsignedWrap, None);
        }
    }
    Some(result)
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
pub(super) fn compare_integers(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    let is_boolean = is_boolean(b.ctx, op.operand(b.ctx, 0));
    let code = match op.icmp_predicate(b.ctx) {
        ICmp::EQ if is_boolean => Core::LogicalEqual,
        ICmp::NE if is_boolean => Core::LogicalNotEqual,
        ICmp::EQ => Core::IEqual,
        ICmp::NE => Core::INotEqual,
        ICmp::SLT => Core::SLessThan,
        ICmp::SLE => Core::SLessThanEqual,
        ICmp::SGT => Core::SGreaterThan,
        ICmp::SGE => Core::SGreaterThanEqual,
        ICmp::ULT => Core::ULessThan,
        ICmp::ULE => Core::ULessThanEqual,
        ICmp::UGT => Core::UGreaterThan,
        ICmp::UGE => Core::UGreaterThanEqual,
    };
    let operands = [0, 1].map(|index| platform.as_number(b, op.operand(b.ctx, index)));
    Some(b.emit(code, op.result_type(b.ctx), operands))
}

pub(super) fn compare_floats(b: &mut Builder, _: &Platform, op: OpPtr) -> Option<Value> {
    let ty = op.result_type(b.ctx);
    let code = match op.fcmp_predicate(b.ctx) {
        FCmp::False => return Some(b.int(ty, 0)),
        FCmp::True => return Some(b.int(ty, 1)),
        FCmp::OEQ => Core::FOrdEqual,
        FCmp::ONE => Core::FOrdNotEqual,
        FCmp::OLT => Core::FOrdLessThan,
        FCmp::OLE => Core::FOrdLessThanEqual,
        FCmp::OGT => Core::FOrdGreaterThan,
        FCmp::OGE => Core::FOrdGreaterThanEqual,
        FCmp::ORD => Core::Ordered,
        FCmp::UEQ => Core::FUnordEqual,
        FCmp::UNE => Core::FUnordNotEqual,
        FCmp::ULT => Core::FUnordLessThan,
        FCmp::ULE => Core::FUnordLessThanEqual,
        FCmp::UGT => Core::FUnordGreaterThan,
        FCmp::UGE => Core::FUnordGreaterThanEqual,
        FCmp::UNO => Core::Unordered,
    };
    Some(b.emit(code, ty, op.operands(b.ctx)))
}

/// Before SPIR-V 1.4, a choice of vectors needs a vector of conditions, and aggregates need a branch.
pub(super) fn choose(b: &mut Builder, platform: &Platform, op: OpPtr) -> Option<Value> {
    let [condition, if_true, if_false] = [0, 1, 2].map(|index| op.operand(b.ctx, index));
    let ty = op.result_type(b.ctx);
    Some(match ty.shape(b.ctx).0 {
        TypeKind::Int(_) | TypeKind::Float(_) => {
            let condition = b.broadcast(condition, ty);
            b.emit(Core::Select, ty, [condition, if_true, if_false])
        }
        TypeKind::Pointer(_) => {
            let pointee = platform.pointee(b.ctx, op.result(b.ctx));
            let [if_true, if_false] = [if_true, if_false].map(|it| platform.view(b, it, pointee));
            let typed = b.type_of(if_true);
            let chosen = b.emit(Core::Select, typed, [condition, if_true, if_false]);
            b.retype(chosen, ty)
        }
        _ => b.if_then(condition, vec![if_false], |_| vec![if_true])[0],
    })
}

/// `prepare` has settled the input's own. These are of the operands of expanded atomics.
pub(super) fn freeze(b: &mut Builder, _: &Platform, op: OpPtr) -> Option<Value> {
    let value = op.operand(b.ctx, 0);
    let is_undefined =
        matches!(Constant::of(b.ctx, value), Some(Constant::Undef | Constant::Poison));
    Some(if is_undefined { b.constant(op.result_type(b.ctx), Constant::Zero) } else { value })
}
