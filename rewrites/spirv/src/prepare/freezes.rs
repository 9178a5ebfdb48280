//! Keeps the promise of `freeze`, for which SPIR-V has no instruction.
//!
//! Consumers built on LLVM turn SPIR-V's undefined values back into poison. So what feeds a `freeze`
//! loses the flags that make poison, and a value that may still be undefined goes through a
//! volatile stack slot.

use pliron::irbuild::{listener::DummyListener, rewriter::IRRewriter};
use rustc_hash::{FxHashMap, FxHashSet};
use spirv::StorageClass;
use wavefold_dialects::{OpcodeSet, phi_inputs, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_spirv_dialect::{Platform, scalar_bits};

use crate::access::{MOST_MEMBERS, stack_slot};

const POISONING: Flags = Flags::NSW.union(Flags::NUW).union(Flags::NNAN).union(Flags::NINF);

pub(super) fn settle(ctx: &mut Context, platform: &Platform, function: Function) {
    let freezes = function.ops_among(ctx, OpcodeSet::of(&[Opcode::Freeze]));
    let frozen: Vec<_> = freezes.iter().map(|freeze| freeze.operand(ctx, 0)).collect();
    let undefined = undefined_among_feeders(ctx, platform, frozen.clone());

    let mut rewriter = IRRewriter::<DummyListener>::default();
    for (freeze, original) in freezes.into_iter().zip(frozen) {
        let b = &mut Builder::before(ctx, &mut rewriter, freeze);
        let value = freeze.operand(b.ctx, 0);
        let settled = match Constant::of(b.ctx, value) {
            Some(constant) => b.constant(value.get_type(b.ctx), defined(constant)),
            None if undefined.contains(&original) => through_memory(b, platform, value),
            None => value,
        };
        b.replace(freeze, settled);
    }
}

fn defined(constant: Constant) -> Constant {
    match constant {
        Constant::Undef | Constant::Poison => Constant::Zero,
        Constant::Splat(element) => Constant::Splat(Box::new(defined(*element))),
        Constant::Aggregate(members) => {
            Constant::Aggregate(members.into_iter().map(defined).collect())
        }
        other => other,
    }
}

/// Takes a value through the stack, member by member where memory may not hold it whole.
fn through_memory(b: &mut Builder, platform: &Platform, value: Value) -> Value {
    let ty = b.type_of(value);
    let members = match ty.kind(b.ctx) {
        kind if matches!(kind, TypeKind::Int(_)) || platform.is_plain(b.ctx, ty) => {
            let align = platform.natural_alignment(b.ctx, platform.storage_type(b.ctx, ty));
            let slot = stack_slot(b, platform, ty, align);
            b.store(value, slot, align).set_flags(b.ctx, Flags::VOLATILE);
            let settled = b.load(ty, slot, align);
            settled.defining_op().expect("a load").set_flags(b.ctx, Flags::VOLATILE);
            return settled;
        }
        TypeKind::Vector(_, length) => {
            return (0..length).fold(value, |whole, index| {
                let element = b.extract_element(value, index);
                let element = through_memory(b, platform, element);
                b.insert_element(whole, element, index)
            });
        }
        TypeKind::Array(_, length @ ..=MOST_MEMBERS) => length as u32,
        _ => ty.fields(b.ctx).map_or(0, |(fields, _)| fields.len() as u32),
    };
    (0..members).fold(value, |whole, index| {
        let member = b.extract_value(value, index);
        let member = through_memory(b, platform, member);
        b.insert_value(whole, member, index)
    })
}

/// Strips the flags of all that these values are computed from, and returns what may be undefined.
fn undefined_among_feeders(
    ctx: &Context,
    platform: &Platform,
    mut pending: Vec<Value>,
) -> FxHashSet<Value> {
    let (mut seen, mut sources) = (FxHashSet::default(), Vec::new());
    let mut fed = FxHashMap::<_, Vec<_>>::default();
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        if let Some(op) = value.defining_op().filter(|op| op.flags(ctx).intersects(POISONING)) {
            op.set_flags(ctx, op.flags(ctx) - POISONING);
        }
        sources.extend(may_start_undefined(ctx, platform, value).then_some(value));
        for input in inputs(ctx, value) {
            fed.entry(input).or_default().push(value);
            pending.push(input);
        }
    }
    let mut undefined = FxHashSet::default();
    while let Some(value) = sources.pop() {
        undefined.insert(value);
        sources.extend(fed.remove(&value).unwrap_or_default());
    }
    undefined
}

fn inputs(ctx: &Context, value: Value) -> Vec<Value> {
    match value.definition(ctx) {
        Some((Opcode::Freeze, _)) => Vec::new(),
        Some((opcode, op)) if op.meaning(ctx).is_pure() || opcode == Opcode::Call => {
            op.operands(ctx)
        }
        _ => phi_inputs(ctx, value).into_iter().map(|input| input.1).collect(),
    }
}

fn may_start_undefined(ctx: &Context, platform: &Platform, value: Value) -> bool {
    if let Some(constant) = Constant::of(ctx, value) {
        return defined(constant.clone()) != constant;
    }
    let Some((opcode, op)) = value.definition(ctx) else { return false };
    let may_reach = |index, limit: u32| {
        op.operand(ctx, index).as_uint(ctx).is_none_or(|number| number >= limit.into())
    };
    let length = || op.operand(ctx, 0).get_type(ctx).shape(ctx).1.unwrap_or(1);
    match opcode {
        Opcode::Shl | Opcode::LShr | Opcode::AShr => {
            may_reach(1, scalar_bits(ctx, value.get_type(ctx)))
        }
        Opcode::ExtractElement => may_reach(1, length()),
        Opcode::InsertElement => may_reach(2, length()),
        Opcode::FPToSI | Opcode::FPToUI | Opcode::ShuffleVector => true,
        Opcode::Load => {
            let space = op.operand(ctx, 0).get_type(ctx).address_space(ctx);
            space.and_then(|space| platform.class(space).ok()) == Some(StorageClass::Function)
        }
        _ => false,
    }
}
