//! The ops that are one AMDGPU intrinsic each, in both directions.

use std::any::TypeId;

use pliron::attribute::AttrObj;
use pliron_llvm::ops::{
    CallIntrinsicOp,
    call_intrinsic_op_attr_names::{ATTR_KEY_LLVM_INTRINSIC_NAME, ATTR_KEY_LLVM_INTRINSIC_TYPE},
};
use wavefold_dialects::{
    Form, Intrinsic, OpcodeSet,
    amdgpu::{BufferAtomic, DppMove, Permlane},
    intrinsic_of, intrinsic_opcodes,
    prelude::*,
};
use wavefold_pass::Facts;
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, PatternSet, require};
use wavefold_target::{Dpp, RmwKind, Target};

use crate::words::{MOVES, is_native, is_own};

/// Patterns that turn calls of AMDGPU intrinsics into `gpu` and `amdgpu` ops.
///
/// [`to_intrinsics`] gives each call back as it was, with its name, attributes and metadata. A call
/// with operand bundles stays a call.
pub fn raise_intrinsics(facts: &Facts) -> PatternSet<'_> {
    PatternSet::new().with(RaiseIntrinsic(facts))
}

/// Patterns that turn each `gpu` or `amdgpu` op that is one AMDGPU intrinsic into a stock call of it.
///
/// The other wave operations need [`lower_wave`](crate::lower_wave) first.
pub fn to_intrinsics(facts: &Facts) -> PatternSet<'_> {
    PatternSet::new().with(ToIntrinsic(facts.target)).required()
}

/// The op that a call becomes.
enum Raised {
    Plain(Form),
    Dpp(DppMove),
    Permlane(Permlane),
    BufferAtomic(BufferAtomic),
}

/// `call @llvm.amdgcn.ballot.i64(%c)`  =>  `gpu.ballot(%c)`, and so for each form.
struct RaiseIntrinsic<'a>(&'a Facts);

impl RaiseIntrinsic<'_> {
    fn recognise(&self, ctx: &Context, op: OpPtr) -> Option<Raised> {
        let (name, ty) = (Call::of(ctx, op)?.intrinsic(ctx)?, op.result_type(ctx));
        let scalar = || ty.shape(ctx).0;
        let crosses_lanes =
            || matches!(scalar(), TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_));
        if let Some(atomic) = BufferAtomic::of_intrinsic(&name) {
            let fits = atomic.kind.is_float() == matches!(scalar(), TypeKind::Float(_))
                || atomic.kind == RmwKind::Xchg;
            let stem = atomic.intrinsic(has_resource_pointer(ctx, op))?;
            let is_exact = *name == stem || *name == format!("{stem}.{}", ty.mangled(ctx));
            return (fits && is_exact && crosses_lanes()).then_some(Raised::BufferAtomic(atomic));
        }
        let form = Intrinsic::named(&name).form()?;
        let fits = match form.opcode() {
            Opcode::Ballot => matches!(ty.kind(ctx), TypeKind::Int(32 | 64)),
            opcode => !MOVES.contains(opcode) || crosses_lanes(),
        };
        // A call that `lower-wave` would change stays as its author wrote it.
        if !fits || !self.0.spirv && !needs_no_lowering(ctx, self.0.target, form.opcode(), ty) {
            return None;
        }
        let immediate = |index| op.operand(ctx, index).as_uint(ctx).map(|value| value as u32);
        let mask = |index| immediate(index).filter(|mask| *mask < 16).map(|mask| mask as u8);
        Some(match form.opcode() {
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

impl Pattern for RaiseIntrinsic<'_> {
    const NAME: &'static str = "raise-intrinsic";
    type Root = CallIntrinsicOp;
    type Plan = Raised;

    fn check(&self, ctx: &Context, call: CallIntrinsicOp) -> Match<Raised> {
        self.recognise(ctx, call.get_operation()).ok_or_else(Miss::unrelated)
    }

    fn rewrite(&self, b: &mut Builder, call: CallIntrinsicOp, raised: Raised) {
        let call = call.get_operation();
        let (opcode, operands) = match raised {
            Raised::Plain(form) => (form.opcode(), usize::MAX),
            Raised::Dpp(_) => (Opcode::Dpp, 2),
            Raised::Permlane(_) => (Opcode::PermlaneX16, 4),
            Raised::BufferAtomic(_) => (Opcode::BufferAtomic, usize::MAX),
        };
        let results = call.value(b.ctx).map(|value| value.get_type(b.ctx));
        let operands = call.deref(b.ctx).operands().take(operands).collect();
        let op = opcode.create(b.ctx, results.into_iter().collect(), operands);
        b.append(op);
        match raised {
            Raised::Plain(form) => form.mark(b.ctx, op),
            Raised::Dpp(control) => op.set_props(b.ctx, control),
            Raised::Permlane(mode) => op.set_props(b.ctx, mode),
            Raised::BufferAtomic(atomic) => op.set_props(b.ctx, atomic),
        }
        supersede(b, call, op, |key, _| {
            ![&ATTR_KEY_LLVM_INTRINSIC_NAME, &ATTR_KEY_LLVM_INTRINSIC_TYPE].contains(&key)
        });
    }
}

/// `gpu.ballot(%c)`  =>  `call @llvm.amdgcn.ballot.i64(%c)`, and so for each form.
pub(crate) struct ToIntrinsic(pub Target);

impl Pattern for ToIntrinsic {
    const NAME: &'static str = "to-intrinsic";
    type Root = AnyOp;
    /// The intrinsic's full name.
    type Plan = String;

    fn op_types(&self) -> Vec<TypeId> {
        // The other `gpu` ops are told to run `lower-wave`.
        let others = OpcodeSet::GPU.union(OpcodeSet::of(&[Opcode::BufferAtomic]));
        intrinsic_opcodes().union(others).op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<String> {
        const HELP: &str = "run `lower-wave` first";
        let (opcode, ty) = (op.opcode(ctx), call_type(ctx, op));
        if opcode == Opcode::BufferAtomic {
            let stem = op.props::<BufferAtomic>(ctx).intrinsic(has_resource_pointer(ctx, op));
            return Ok(format!(
                "{}.{}",
                stem.ok_or("buffers have no atomic of this kind")?,
                ty.mangled(ctx)
            ));
        }
        let operands = op.operands(ctx).into_iter().map(|operand| operand.get_type(ctx));
        let types: Vec<_> = operands
            .chain(immediates(ctx, op).iter().map(|(bits, _)| ty::int(ctx, *bits)))
            .collect();
        let name = intrinsic_of(ctx, Form::of(ctx, op, opcode), ty, &types)
            .ok_or_else(|| Miss::new("no single intrinsic does this").with_help(HELP))?;
        require!(
            needs_no_lowering(ctx, self.0, opcode, ty),
            "its intrinsic does not take this type",
            HELP
        );
        Ok(name)
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, name: String) {
        let mut arguments = op.operands(b.ctx);
        for (bits, value) in immediates(b.ctx, op) {
            let ty = b.int_type(bits);
            arguments.push(b.int(ty, value.into()));
        }
        let call = b.call(Callee::Intrinsic(name), call_type(b.ctx, op), &arguments);
        supersede(b, op, call.defining_op().expect("a call is an op"), |_, attribute| {
            !is_own(attribute)
        });
    }
}

fn call_type(ctx: &Context, op: OpPtr) -> TypeHandle {
    op.value(ctx).map_or_else(|| ty::void(ctx), |value| value.get_type(ctx))
}

/// The arguments that an op keeps in its attribute, each with its width.
fn immediates(ctx: &Context, op: OpPtr) -> Vec<(u32, u32)> {
    if let Some(DppMove { control, row_mask, bank_mask, bound_control }) = op.try_props(ctx) {
        vec![
            (32, control.encode()),
            (32, row_mask.into()),
            (32, bank_mask.into()),
            (1, bound_control.into()),
        ]
    } else if let Some(Permlane { fetch_inactive, bound_control }) = op.try_props(ctx) {
        vec![(1, fetch_inactive.into()), (1, bound_control.into())]
    } else {
        Vec::new()
    }
}

fn has_resource_pointer(ctx: &Context, atomic: OpPtr) -> bool {
    matches!(atomic.operand(ctx, 1).type_kind(ctx), TypeKind::Pointer(_))
}

/// Whether `llc` compiles the intrinsic of such an op with a result of this type.
fn needs_no_lowering(ctx: &Context, target: Target, opcode: Opcode, ty: TypeHandle) -> bool {
    match opcode {
        Opcode::Ballot => ty.bits(ctx) >= Some(target.wave_size().into()),
        _ => !MOVES.contains(opcode) || is_native(ctx, ty),
    }
}

/// Puts `new` in the place of `old`, with the attributes of `old` that `survives` accepts.
fn supersede(
    b: &mut Builder,
    old: OpPtr,
    new: OpPtr,
    survives: impl Fn(&Identifier, &AttrObj) -> bool,
) {
    let attributes = std::mem::take(&mut old.deref_mut(b.ctx).attributes).0;
    let carried = attributes.into_iter().filter(|(key, attribute)| survives(key, attribute));
    new.deref_mut(b.ctx).attributes.0.extend(carried);
    match new.value(b.ctx) {
        Some(value) => b.replace_results(old, vec![value]),
        None => b.erase(old),
    }
}
