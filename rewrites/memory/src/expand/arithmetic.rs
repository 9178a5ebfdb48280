//! The operation of an atomic, once it is no longer part of the atomic.

use wavefold_dialects::{Attribute, Signature, llx, prelude::*};
use wavefold_rewrite::Builder;
use wavefold_target::RmwKind;

/// How a float operation is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arithmetic {
    Ordinary,
    /// In a `strictfp` function, an operation that rounds must be a constrained one.
    Strict,
}

impl Arithmetic {
    /// What a read-modify-write of this kind leaves in memory.
    pub fn apply(self, b: &mut Builder, kind: RmwKind, old: Value, operand: Value) -> Value {
        if self == Self::Ordinary || !matches!(kind, RmwKind::FAdd | RmwKind::FSub) {
            return b.apply(kind, old, operand);
        }
        let mut arguments = vec![old, operand];
        for mode in ["round.dynamic", "fpexcept.strict"] {
            let op = Opcode::Metadata.create(
                b.ctx,
                vec![llx::MetadataType::get(b.ctx).into()],
                Vec::new(),
            );
            op.set_props(b.ctx, llx::Template(vec![format!("!\"{mode}\"").into()]));
            arguments.push(b.append_value(op));
        }
        let result = b.overloaded(
            &format!("llvm.experimental.constrained.{}", kind.keyword()),
            old.get_type(b.ctx),
            &arguments,
        );
        let mut signature = Signature::default();
        signature.attributes.set(Attribute::Known("strictfp".into(), None));
        let call = result.defining_op().and_then(|op| Call::of(b.ctx, op)).expect("a call");
        call.set_signature(b.ctx, signature);
        result
    }
}
