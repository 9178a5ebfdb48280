//! The typing rules of LLVM's instructions.

use pliron::{
    builtin::attributes::{IdentifierAttr, TypeAttr},
    context::Context,
    r#type::{TypeHandle, Typed},
};
use pliron_llvm::ops::{
    GepIndex, address_of_op_attr_names::ATTR_KEY_LLVM_GLOBAL_NAME,
    alloca_op_attr_names::ATTR_KEY_LLVM_ALLOCA_ELEMENT_TYPE,
};
use rustc_hash::FxHashSet;
use wavefold_target::RmwKind;

use super::subject::{Subject, Verdict, rule};
use crate::{
    Access, Atomic, Call, Gep, OpExt, Opcode, Ordering, TypeExt,
    TypeKind::{self, Array, Float, Int, Pointer, Struct, Vector},
    amdgpu,
    function::symbol_identifier,
    llx::Template,
    switch_cases,
};

const MALFORMED: &str = "has the wrong operands, results or attributes";

fn is_sized(ctx: &Context, ty: TypeHandle) -> bool {
    match ty.kind(ctx) {
        Array(element, _) => is_sized(ctx, element),
        Struct => ty.member(ctx, 0).is_some() || ty.fields(ctx).is_some(),
        kind => !matches!(
            kind,
            TypeKind::Void | TypeKind::Function | TypeKind::Token | TypeKind::Metadata
        ),
    }
}

pub(super) fn check(subject: &Subject) -> Verdict {
    use Opcode::*;
    let &Subject { ctx, op, opcode, operands, results } = subject;
    let shape = |ty: TypeHandle| ty.shape(ctx);
    let is_pointer = |ty: TypeHandle| matches!(ty.kind(ctx), Pointer(_));
    let is_int = |ty: TypeHandle| matches!(ty.kind(ctx), Int(_));
    let successors = op.deref(ctx).get_num_successors();
    if matches!(opcode, Load | Store | Alloca | Global) {
        rule(
            op.alignment(ctx).is_none_or(u32::is_power_of_two),
            "needs an alignment that is a power of two",
        )?;
    }
    match (opcode, operands, results) {
        (Other | Function, ..)
        | (Undef | Poison | Zero, [], [_])
        | (Return, [] | [_], [])
        | (Unreachable, [], []) => Ok(()),
        (Constant, [], [_]) => rule(crate::Constant::of_op(ctx, op, opcode).is_some(), MALFORMED),
        (AddressOf, [], &[result]) => rule(
            is_pointer(result)
                && op.attr::<IdentifierAttr>(ctx, &ATTR_KEY_LLVM_GLOBAL_NAME).is_some(),
            MALFORMED,
        ),
        (Aggregate, _, &[result]) => {
            let members = (0..=operands.len() as u64).map_while(|index| result.member(ctx, index));
            rule(members.eq(operands.iter().copied()), "needs one operand for each member")
        }
        (Metadata, _, [_]) | (DebugRecord, _, []) => rule(
            op.try_props(ctx).is_some_and(|Template(pieces)| pieces.len() == operands.len() + 1),
            MALFORMED,
        ),
        (Global | Alias, [], []) => rule(
            crate::Global(op).try_value_type(ctx).is_some() && symbol_identifier(ctx, op).is_some(),
            MALFORMED,
        ),

        (_, &[left, right], &[result]) if opcode.is_int_binary() => rule(
            left == right && left == result && matches!(shape(left).0, Int(_)),
            "takes two integers of one type",
        ),
        (_, &[left, right], &[result]) if opcode.is_float_binary() => rule(
            left == right && left == result && matches!(shape(left).0, Float(_)),
            "takes two floats of one type",
        ),
        (FNeg, &[value], &[result]) => {
            rule(value == result && matches!(shape(value).0, Float(_)), "takes a float")
        }
        (ICmp | FCmp, &[left, right], &[result]) => {
            let (kind, length) = shape(left);
            rule(
                left == right && shape(result) == (Int(1), length),
                "compares two values of one type",
            )?;
            match opcode {
                ICmp => rule(matches!(kind, Int(_) | Pointer(_)), "compares integers or pointers"),
                _ => rule(matches!(kind, Float(_)), "compares floats"),
            }
        }
        (Select, &[condition, left, right], &[result]) => {
            let (kind, length) = shape(condition);
            let fits = kind == Int(1) && (length.is_none() || length == shape(left).1);
            rule(fits && left == right && left == result, "takes an i1 and two values of one type")
        }
        (Freeze, &[value], &[result]) => rule(value == result, MALFORMED),
        (_, &[from], &[to]) if opcode.is_cast() => check_cast(subject, from, to),

        (ExtractValue, &[whole], &[part]) | (InsertValue, &[whole, part], _) => {
            let indices = op.value_indices(ctx);
            let step = |ty: TypeHandle, index: &u32| {
                ty.member(ctx, (*index).into()).filter(|_| shape(ty).1.is_none())
            };
            let reached = indices.iter().try_fold(whole, step);
            let keeps_type = opcode == ExtractValue || results == [whole];
            rule(
                !indices.is_empty() && reached == Some(part) && keeps_type,
                "needs indices that reach a member of its type",
            )
        }
        (ExtractElement, &[vector, index], &[element])
        | (InsertElement, &[vector, element, index], _) => {
            let fits = matches!(vector.kind(ctx), Vector(held, _) if held == element);
            let keeps_type = opcode == ExtractElement || results == [vector];
            rule(
                fits && is_int(index) && keeps_type,
                "takes a vector, an element of its type and an integer index",
            )
        }
        (ShuffleVector, &[left, right], &[result]) => {
            let (Vector(element, length), mask) = (left.kind(ctx), op.shuffle_mask(ctx)) else {
                return Err("takes vectors");
            };
            rule(
                left == right && result.kind(ctx) == Vector(element, mask.len() as u32),
                "takes two vectors of one type",
            )?;
            rule(
                mask.iter().all(|lane| (-1..2 * i64::from(length)).contains(&(*lane).into())),
                "has a mask that is out of range",
            )
        }

        (Alloca, &[count], &[result]) => {
            let element = op
                .attr::<TypeAttr>(ctx, &ATTR_KEY_LLVM_ALLOCA_ELEMENT_TYPE)
                .ok_or(MALFORMED)?
                .get_type(ctx);
            rule(
                is_int(count) && is_pointer(result) && is_sized(ctx, element),
                "takes a sized type and an integer count",
            )
        }
        (Gep, &[base, ..], &[result]) => check_gep(subject, base, result),
        (Load, &[pointer], &[value]) | (Store, &[value, pointer], []) => rule(
            is_pointer(pointer) && is_sized(ctx, value),
            "takes a pointer, and a type that has a size",
        ),
        (Fence, [], []) => {
            let access = Access::of_stock(ctx, op, Fence);
            rule(
                access.is_some_and(|access| access.ordering > Ordering::Monotonic),
                "must be acquire or stronger",
            )
        }
        _ if opcode.is_atomic() => check_atomic(subject),
        (Call, _, &[result]) => check_call(subject, result),
        (VaArg, &[list], [_]) => rule(is_pointer(list), "takes a pointer"),

        (Br, _, []) => rule(successors == 1, MALFORMED),
        (CondBr, &[condition, ..], []) => {
            rule(successors == 2 && condition.kind(ctx) == Int(1), "takes an i1")
        }
        (Switch, &[condition, ..], []) => {
            let cases = switch_cases(ctx, op);
            let fits = is_int(condition)
                && cases.iter().all(|case| condition.kind(ctx) == Int(case.bw() as u32));
            rule(fits && cases.len() + 1 == successors, "takes an integer, and cases of its type")?;
            rule(
                cases.iter().collect::<FxHashSet<_>>().len() == cases.len(),
                "has the same case twice",
            )
        }
        _ => Err(MALFORMED),
    }
}

fn check_cast(subject: &Subject, from: TypeHandle, to: TypeHandle) -> Verdict {
    use Opcode::*;
    let &Subject { ctx, op, opcode, .. } = subject;
    let ((source, source_length), (target, target_length)) = (from.shape(ctx), to.shape(ctx));
    let allowed = match (opcode, source, target) {
        (Bitcast, Pointer(_), _) | (Bitcast, _, Pointer(_)) => {
            return rule(
                source == target && source_length.unwrap_or(1) == target_length.unwrap_or(1),
                "cannot change a pointer's type",
            );
        }
        (Bitcast, ..) => {
            return rule(
                from == to || from.bits(ctx).is_some_and(|bits| Some(bits) == to.bits(ctx)),
                "must keep the width",
            );
        }
        (Trunc, Int(from), Int(to)) => from > to,
        (ZExt | SExt, Int(from), Int(to)) => from < to,
        (FPTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
        (FPExt, Float(from), Float(to)) => from.bits() < to.bits(),
        (FPToUI | FPToSI, Float(_), Int(_)) | (UIToFP | SIToFP, Int(_), Float(_)) => true,
        (PtrToInt | PtrToAddr, Pointer(_), Int(_)) | (IntToPtr, Int(_), Pointer(_)) => true,
        (AddrSpaceCast, Pointer(from), Pointer(to)) => {
            rule(
                !op.is::<amdgpu::CastOp>(ctx) || op.try_props::<amdgpu::Cast>(ctx).is_some(),
                MALFORMED,
            )?;
            from != to
        }
        _ => false,
    };
    rule(allowed && source_length == target_length, "cannot convert between these types")
}

fn check_gep(subject: &Subject, base: TypeHandle, result: TypeHandle) -> Verdict {
    let &Subject { ctx, op, operands, .. } = subject;
    let (mut reached, indices) = Gep(op).parts(ctx).ok_or(MALFORMED)?;
    let (kind, length) = result.shape(ctx);
    rule(matches!(kind, Pointer(_)) && base.shape(ctx).0 == kind, "takes a pointer")?;
    rule(
        operands[1..].iter().all(|index| matches!(index.shape(ctx).0, Int(_))),
        "takes integer indices",
    )?;
    let lengths_agree =
        operands.iter().all(|ty| ty.shape(ctx).1.is_none_or(|own| Some(own) == length));
    rule(lengths_agree, "takes vectors of one length")?;
    rule(indices.is_empty() || is_sized(ctx, reached), "needs a type that has a size")?;
    for index in indices.iter().skip(1) {
        let field = match *index {
            GepIndex::Constant(field) => Some(field),
            GepIndex::Value(_) => None,
        };
        reached = Gep::step(ctx, reached, field)
            .ok_or("has an index that reaches no member; a struct takes a constant i32")?;
    }
    Ok(())
}

fn check_atomic(subject: &Subject) -> Verdict {
    use Ordering::*;
    let &Subject { ctx, op, opcode, operands, results } = subject;
    let access = Atomic { op, opcode }.try_access(ctx).ok_or(MALFORMED)?;
    let (pointer, value, forbidden): (_, _, &[_]) = match (opcode, operands, results) {
        (Opcode::AtomicRmw, &[pointer, value], &[old]) if value == old => {
            (pointer, value, &[Unordered])
        }
        (Opcode::AtomicCmpxchg, &[pointer, expected, new], &[pair]) if expected == new => {
            let fields = pair.fields(ctx).map(|(fields, _)| fields);
            rule(
                matches!(fields.as_deref(), Some(&[old, flag]) if old == new && flag.kind(ctx) == Int(1)),
                MALFORMED,
            )?;
            rule(
                matches!(access.failure, Some(Monotonic | Acquire | SeqCst)),
                "cannot fail with this ordering",
            )?;
            (pointer, new, &[Unordered])
        }
        (Opcode::AtomicLoad, &[pointer], &[value]) => (pointer, value, &[Release, AcqRel]),
        (Opcode::AtomicStore, &[value, pointer], []) => (pointer, value, &[Acquire, AcqRel]),
        _ => return Err("takes a pointer, and values of one type"),
    };
    rule(matches!(pointer.kind(ctx), Pointer(_)), "takes a pointer")?;
    rule(!forbidden.contains(&access.ordering), "cannot have this ordering")?;
    rule(
        access.align.is_none_or(u32::is_power_of_two),
        "needs an alignment that is a power of two",
    )?;
    rule(access.kind.is_some() == (opcode == Opcode::AtomicRmw), MALFORMED)?;
    let (kind, length) = value.shape(ctx);
    let takes_type = match access.kind {
        Some(operation) if operation.is_float() => matches!(kind, Float(_)),
        Some(RmwKind::Xchg) => matches!(kind, Int(_) | Float(_) | Pointer(_)) && length.is_none(),
        Some(_) => matches!(kind, Int(_)) && length.is_none(),
        None if opcode == Opcode::AtomicCmpxchg => {
            matches!(kind, Int(_) | Pointer(_)) && length.is_none()
        }
        None => matches!(kind, Int(_) | Float(_) | Pointer(_)),
    };
    rule(takes_type, "does not work on this type")?;
    rule(
        value.bits(ctx).is_none_or(|bits| bits >= 8 && bits.is_power_of_two()),
        "needs a size that is a power of two in bytes",
    )
}

fn check_call(subject: &Subject, result: TypeHandle) -> Verdict {
    let &Subject { ctx, op, operands, .. } = subject;
    let call = Call { op };
    let range = call.argument_range(ctx);
    let arguments = operands.get(range.clone()).ok_or(MALFORMED)?;
    rule(
        range.start == 0 || matches!(operands[0].kind(ctx), Pointer(_)),
        "needs a pointer to call",
    )?;
    let (stated, params, variadic) =
        call.function_type(ctx).function_parts(ctx).ok_or(MALFORMED)?;
    let fits = if variadic { arguments.starts_with(&params) } else { *arguments == *params };
    rule(fits && stated == result, "must match the function type that it states")
}
