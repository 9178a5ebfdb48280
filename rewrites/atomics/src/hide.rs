//! Keeps LLVM's atomic optimizer away from an atomic, by an address that it takes to differ by lane.

use pliron_llvm::{
    llvm_attrs::{LlvmAttrValue, LlvmAttributesAttr},
    ops::inline_asm_op_attr_names::ATTR_KEY_LLVM_INLINE_ASM_ATTRS,
};
use wavefold_dialects::{Builder, gpu::Combiner, prelude::*};

use crate::{Subject, update::Update};

/// An empty assembly statement with these constraints passes a zero through a vector register.
const THROUGH_A_REGISTER: &str = "=v,0";

/// How the address of one atomic gains its opaque zero.
#[derive(Clone, Copy)]
pub(crate) struct Disguise {
    index_bits: u32,
    is_strict: bool,
}

impl Disguise {
    /// `None` for SPIR-V, which has no inline assembly.
    pub fn of(ctx: &Context, subject: &Subject, update: Update) -> Option<Self> {
        let space = update.atomic.and_then(|it| it.pointer(ctx).get_type(ctx).address_space(ctx));
        let index_bits = space.map_or(32, |space| subject.module.layout.index_bits(space));
        (!subject.facts.spirv).then_some(Self { index_bits, is_strict: subject.facts.strictfp })
    }

    fn address(self, b: &mut Builder, update: Update) -> Vec<Value> {
        let (word, zero) = (b.int_type(32), b.i32(0));
        let (template, constraints) = (String::new(), THROUGH_A_REGISTER.into());
        let opaque =
            b.call(Callee::Asm { template, constraints, side_effects: false }, word, &[zero]);
        // A statement that might write memory would cost later loads their scalar form.
        let mut attributes = LlvmAttributesAttr::new();
        attributes.set("memory", LlvmAttrValue::Int(0));
        for key in
            ["nounwind", "willreturn"].into_iter().chain(self.is_strict.then_some("strictfp"))
        {
            attributes.set(key, LlvmAttrValue::Unit);
        }
        let statement = opaque.defining_op().expect("a call makes it");
        statement.set_attr(b.ctx, &ATTR_KEY_LLVM_INLINE_ASM_ATTRS, attributes);
        // An instruction can add an unsigned word to a scalar base, but not a signed one.
        let index = b.int_type(self.index_bits);
        let opaque = b.resize(opaque, index);
        update.offset_address(b, opaque)
    }
}

/// Whether LLVM knows how to combine this operation on this type.
pub(crate) fn llvm_can_combine(ctx: &Context, update: Update) -> bool {
    use FloatKind::{Double, Float};
    let ty = update.op.result_type(ctx).kind(ctx);
    Combiner::for_atomic(update.kind).is_some()
        && matches!(ty, TypeKind::Int(_) | TypeKind::Float(Float | Double))
}

/// Builds `update` on another operand, in its disguise if it has one.
pub(crate) fn reissue(
    b: &mut Builder,
    update: Update,
    disguise: Option<Disguise>,
    operand: Value,
) -> Value {
    let address = match disguise {
        Some(disguise) => disguise.address(b, update),
        None => update.address(b.ctx),
    };
    update.reissue(b, &address, operand)
}

pub(crate) fn is_hidden(ctx: &Context, update: Update) -> bool {
    let part = update.address(ctx)[update.lane_parts(ctx).end - 1];
    let Some((Opcode::Gep | Opcode::Add, sum)) = part.definition(ctx) else { return false };
    sum.operands(ctx).into_iter().any(|term| {
        let term = term.defined_by(ctx, Opcode::ZExt).map_or(term, |cast| cast.operand(ctx, 0));
        let callee = term.defining_op().and_then(|op| Some(Call::of(ctx, op)?.callee(ctx)));
        matches!(callee, Some(Callee::Asm { template, constraints, .. })
            if template.is_empty() && constraints == THROUGH_A_REGISTER)
    })
}
