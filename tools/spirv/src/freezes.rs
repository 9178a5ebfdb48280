//! Keeps the promise of `freeze`, for which SPIR-V has no instruction.
//!
//! Consumers built on LLVM turn SPIR-V's undefined values back into poison. So what feeds a `freeze`
//! loses the flags that make poison, and a value that may still be undefined goes through a
//! volatile stack slot.

use pliron::irbuild::{
    inserter::OpInsertionPoint::{AtBlockStart, BeforeOperation},
    listener::DummyListener,
    rewriter::IRRewriter,
};
use pliron_llvm::ops::AllocaOp;
use pliron_spirv::spirv::StorageClass;
use rustc_hash::{FxHashMap, FxHashSet};
use wavefold_dialects::{OpcodeSet, phi_inputs, prelude::*};
use wavefold_rewrite::Builder;

use crate::{build::scalar_bits, legalize::MOST_MEMBERS, platform::Platform};

const POISONING: Flags = Flags::NSW.union(Flags::NUW).union(Flags::NNAN).union(Flags::NINF);

pub(crate) fn settle(ctx: &mut Context, platform: &Platform, function: Function) {
    let mut freezes = function.ops_among(ctx, OpcodeSet::of(&[Opcode::Freeze]));
    // Selection gives a frozen constant a value.
    freezes.retain(|freeze| Constant::of(ctx, freeze.operand(ctx, 0)).is_none());
    let frozen = freezes.iter().map(|freeze| freeze.operand(ctx, 0)).collect();
    let undefined = undefined_among_feeders(ctx, platform, frozen);
    freezes.retain(|freeze| undefined.contains(&freeze.operand(ctx, 0)));

    let mut rewriter = IRRewriter::<DummyListener>::default();
    for freeze in freezes {
        let b = &mut Builder::before(ctx, &mut rewriter, freeze);
        let value = freeze.operand(b.ctx, 0);
        let settled = Slots { platform, function, freeze }.pass(b, value);
        b.replace(freeze, settled);
    }
}

struct Slots<'a> {
    platform: &'a Platform<'a>,
    function: Function,
    freeze: OpPtr,
}

impl Slots<'_> {
    /// Takes a value through memory, member by member where memory may not hold it whole.
    fn pass(&self, b: &mut Builder, value: Value) -> Value {
        let ty = b.type_of(value);
        let is_plain = self.platform.is_plain(b.ctx, ty);
        let members = match ty.kind(b.ctx) {
            TypeKind::Int(_) => return self.through_slot(b, value),
            _ if is_plain => return self.through_slot(b, value),
            TypeKind::Vector(_, length) => {
                return (0..length).fold(value, |whole, index| {
                    let element = b.extract_element(value, index);
                    let element = self.pass(b, element);
                    b.insert_element(whole, element, index)
                });
            }
            TypeKind::Array(_, length @ ..=MOST_MEMBERS) => length as u32,
            _ => ty.fields(b.ctx).map_or(0, |(fields, _)| fields.len() as u32),
        };
        (0..members).fold(value, |whole, index| {
            let member = b.extract_value(value, index);
            let member = self.pass(b, member);
            b.insert_value(whole, member, index)
        })
    }

    fn through_slot(&self, b: &mut Builder, value: Value) -> Value {
        let ty = b.type_of(value);
        b.move_to(AtBlockStart(self.function.entry(b.ctx).expect("it holds the freeze")));
        let one = b.i32(1);
        let slot = AllocaOp::new(b.ctx, ty, one, self.platform.private_space()).get_operation();
        let slot = b.append_value(slot);
        b.move_to(BeforeOperation(self.freeze));
        let align = self.platform.module.layout.of(b.ctx, ty).map_or(1, |it| it.align as u32);
        b.store(value, slot, align).set_flags(b.ctx, Flags::VOLATILE);
        let settled = b.load(ty, slot, align);
        settled.defining_op().expect("a load").set_flags(b.ctx, Flags::VOLATILE);
        settled
    }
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
        Some((opcode, op)) if opcode.is_pure() || opcode == Opcode::Call => op.operands(ctx),
        _ => phi_inputs(ctx, value).into_iter().map(|input| input.1).collect(),
    }
}

fn may_start_undefined(ctx: &Context, platform: &Platform, value: Value) -> bool {
    if let Some(constant) = Constant::of(ctx, value) {
        return crate::select::defined(constant.clone()) != constant;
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
