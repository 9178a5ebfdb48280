//! From ops to calls.

use std::any::TypeId;

use wavefold_dialects::{
    OpcodeSet,
    amdgpu::{BufferAtomic, DppMove, Permlane},
    prelude::*,
};
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, require};
use wavefold_target::Target;

use super::{FORMS, PREFIX, Slot, Variant, is_own, needs_no_lowering, supersede};

const WAVE_OPS: OpcodeSet = {
    use Opcode::*;
    OpcodeSet::range(Ballot, IsSpace).union(OpcodeSet::range(BufferAtomic, Live))
};

/// `gpu.ballot(%c)`  =>  `call @llvm.amdgcn.ballot.i64(%c)`, and so for each form.
pub(crate) struct ToIntrinsic(pub Target);

impl Pattern for ToIntrinsic {
    const NAME: &'static str = "to-intrinsic";
    type Root = AnyOp;
    /// The intrinsic's full name.
    type Plan = String;

    fn op_types(&self) -> Vec<TypeId> {
        WAVE_OPS.op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<String> {
        const HELP: &str = "run `lower-wave` first";
        let opcode = op.opcode(ctx);
        let variant = match opcode {
            Opcode::BufferAtomic => return buffer_atomic_name(ctx, op),
            Opcode::Id => Variant::Id(op.props(ctx)),
            Opcode::Barrier => Variant::Barrier(op.props(ctx)),
            Opcode::IsSpace => Variant::Space(op.props(ctx)),
            _ => Variant::Only,
        };
        let form = FORMS.iter().find(|form| form.opcode == opcode && form.variant == variant);
        let form =
            form.ok_or_else(|| Miss::new("no single intrinsic does this").with_help(HELP))?;
        if form.result != Slot::Data {
            return Ok(format!("{PREFIX}{}", form.stem));
        }
        let ty = op.result_type(ctx);
        require!(
            needs_no_lowering(ctx, self.0, opcode, ty),
            "its intrinsic does not take this type",
            HELP
        );
        Ok(format!("{PREFIX}{}.{}", form.stem, ty.mangled(ctx)))
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, name: String) {
        let mut arguments = op.operands(b.ctx);
        if let Some(dpp) = op.try_props::<DppMove>(b.ctx) {
            let numbers = [dpp.control.encode(), dpp.row_mask.into(), dpp.bank_mask.into()];
            arguments.extend(numbers.map(|number| b.i32(number as i32)));
            arguments.push(b.bool(dpp.bound_control));
        } else if let Some(mode) = op.try_props::<Permlane>(b.ctx) {
            arguments.extend([mode.fetch_inactive, mode.bound_control].map(|flag| b.bool(flag)));
        }
        let result = op.value(b.ctx).map_or_else(|| ty::void(b.ctx), |value| value.get_type(b.ctx));
        let call = b
            .call(Callee::Intrinsic(name), result, &arguments)
            .defining_op()
            .expect("a call is an op");
        supersede(b, op, call, |_, attribute| !is_own(attribute));
    }
}

fn buffer_atomic_name(ctx: &Context, op: OpPtr) -> Match<String> {
    let is_pointer = matches!(op.operand(ctx, 1).type_kind(ctx), TypeKind::Pointer(_));
    let stem = op
        .props::<BufferAtomic>(ctx)
        .intrinsic(is_pointer)
        .ok_or("buffers have no atomic of this kind")?;
    Ok(format!("{stem}.{}", op.result_type(ctx).mangled(ctx)))
}
