//! From calls to ops.

use pliron_llvm::ops::{
    CallIntrinsicOp,
    call_intrinsic_op_attr_names::{ATTR_KEY_LLVM_INTRINSIC_NAME, ATTR_KEY_LLVM_INTRINSIC_TYPE},
};
use wavefold_dialects::{
    amdgpu::{BufferAtomic, DppMove, Permlane},
    prelude::*,
};
use wavefold_pass::Facts;
use wavefold_rewrite::{Builder, Match, Miss, Pattern};
use wavefold_target::{AddressSpace, Dpp};

use super::{FORMS, Form, PREFIX, Slot, Variant, needs_no_lowering, supersede};

/// The op that a call becomes.
pub(super) enum Raised {
    Plain(&'static Form),
    Dpp(DppMove),
    Permlane(Permlane),
    BufferAtomic(BufferAtomic),
}

/// `call @llvm.amdgcn.ballot.i64(%c)`  =>  `gpu.ballot(%c)`, and so for each form.
pub(super) struct RaiseIntrinsic<'a>(pub &'a Facts);

impl Pattern for RaiseIntrinsic<'_> {
    const NAME: &'static str = "raise-intrinsic";
    type Root = CallIntrinsicOp;
    type Plan = Raised;

    fn check(&self, ctx: &Context, call: CallIntrinsicOp) -> Match<Raised> {
        self.recognise(ctx, call.get_operation()).ok_or_else(Miss::unrelated)
    }

    fn rewrite(&self, b: &mut Builder, call: CallIntrinsicOp, raised: Raised) {
        let call = call.get_operation();
        let mut create = |opcode: Opcode, operands: usize| {
            let results = call.value(b.ctx).map(|value| value.get_type(b.ctx));
            let operands = call.deref(b.ctx).operands().take(operands).collect();
            let op = opcode.create(b.ctx, results.into_iter().collect(), operands);
            b.append(op)
        };
        let op = match raised {
            Raised::Plain(form) => create(form.opcode, form.arguments.len()),
            Raised::Dpp(_) => create(Opcode::Dpp, 2),
            Raised::Permlane(_) => create(Opcode::PermlaneX16, 4),
            Raised::BufferAtomic(_) => create(Opcode::BufferAtomic, usize::MAX),
        };
        match raised {
            Raised::Plain(form) => match form.variant {
                Variant::Only => {}
                Variant::Id(id) => op.set_props(b.ctx, id),
                Variant::Barrier(barrier) => op.set_props(b.ctx, barrier),
                Variant::Space(space) => op.set_props(b.ctx, space),
            },
            Raised::Dpp(control) => op.set_props(b.ctx, control),
            Raised::Permlane(mode) => op.set_props(b.ctx, mode),
            Raised::BufferAtomic(atomic) => op.set_props(b.ctx, atomic),
        }
        supersede(b, call, op, |key, _| {
            ![&ATTR_KEY_LLVM_INTRINSIC_NAME, &ATTR_KEY_LLVM_INTRINSIC_TYPE].contains(&key)
        });
    }
}

impl RaiseIntrinsic<'_> {
    fn recognise(&self, ctx: &Context, op: OpPtr) -> Option<Raised> {
        let name = Call::of(ctx, op)?.intrinsic(ctx)?;
        let short = name.strip_prefix(PREFIX)?;
        let is_named = |stem: &str| {
            let suffix = short.strip_prefix(stem);
            suffix.is_some_and(|suffix| {
                suffix.is_empty()
                    || suffix.strip_prefix('.') == Some(&op.result_type(ctx).mangled(ctx))
            })
        };
        if let Some(atomic) = BufferAtomic::of_intrinsic(&name) {
            let is_exact = is_named(
                &atomic.intrinsic(has_resource_pointer(ctx, op, atomic)?)?[PREFIX.len()..],
            );
            return is_exact.then_some(Raised::BufferAtomic(atomic));
        }

        let form = FORMS
            .iter()
            .find(|form| is_named(form.stem))
            .filter(|form| has_signature(ctx, op, form))?;
        // A call that `lower-wave` would change stays as its author wrote it.
        if !self.0.spirv && !needs_no_lowering(ctx, self.0.target, form.opcode, op.result_type(ctx))
        {
            return None;
        }
        let immediate = |index| op.operand(ctx, index).as_uint(ctx).map(|value| value as u32);
        let mask = |index| immediate(index).filter(|mask| *mask < 16).map(|mask| mask as u8);
        Some(match form.opcode {
            Opcode::Dpp => Raised::Dpp(DppMove {
                control: Dpp::decode(immediate(2)?)?,
                row_mask: mask(3)?,
                bank_mask: mask(4)?,
                bound_control: immediate(5)? != 0,
            }),
            Opcode::PermlaneX16 => Raised::Permlane(Permlane {
                fetch_inactive: immediate(4)? != 0,
                bound_control: immediate(5)? != 0,
            }),
            _ => Raised::Plain(form),
        })
    }
}

fn crosses_lanes(ctx: &Context, ty: TypeHandle) -> bool {
    matches!(ty.shape(ctx).0, TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_))
}

fn has_signature(ctx: &Context, call: OpPtr, form: &Form) -> bool {
    let result = call.result_type(ctx);
    let fits = |slot, ty: TypeHandle| match slot {
        Slot::Data if form.opcode == Opcode::Ballot => {
            matches!(ty.kind(ctx), TypeKind::Int(32 | 64))
        }
        Slot::Data => ty == result && crosses_lanes(ctx, ty),
        Slot::Int(bits) => ty.kind(ctx) == TypeKind::Int(bits),
        Slot::Flat => ty.kind(ctx) == TypeKind::Pointer(AddressSpace::Flat.number()),
        Slot::Void => ty.kind(ctx) == TypeKind::Void,
    };
    let arguments = call.operands(ctx);
    fits(form.result, result)
        && arguments.len() == form.arguments.len()
        && arguments
            .iter()
            .zip(form.arguments)
            .all(|(argument, slot)| fits(*slot, argument.get_type(ctx)))
}

/// Which form the descriptor has, if the call has the signature of a buffer atomic.
fn has_resource_pointer(ctx: &Context, call: OpPtr, atomic: BufferAtomic) -> Option<bool> {
    let (arguments, result) = (call.operands(ctx), call.result_type(ctx));
    let [value, descriptor, offsets @ ..] = arguments.as_slice() else { return None };
    let is_float = matches!(result.shape(ctx).0, TypeKind::Float(_));
    let fits = value.get_type(ctx) == result
        && crosses_lanes(ctx, result)
        && (atomic.kind.is_float() == is_float || atomic.kind == wavefold_target::RmwKind::Xchg)
        && offsets.len() == 3 + usize::from(atomic.structured)
        && offsets.iter().all(|offset| offset.type_kind(ctx) == TypeKind::Int(32));
    match descriptor.get_type(ctx).shape(ctx) {
        (TypeKind::Int(32), Some(4)) if fits => Some(false),
        (TypeKind::Pointer(space), None)
            if fits && space == AddressSpace::BufferResource.number() =>
        {
            Some(true)
        }
        _ => None,
    }
}
