//! Intrinsics that only advise a compiler.

use std::any::TypeId;

use wavefold_dialects::prelude::*;
use wavefold_rewrite::{AnyOp, Builder, Match, Miss, Pattern, require};
use wavefold_spirv_dialect::BuildSpirv;

use crate::{
    benefit::EXPAND,
    intrinsic::{check_signature, stem},
};

/// What is left of a hint.
#[derive(Clone, Copy)]
pub(super) enum Remainder {
    Nothing,
    FirstArgument,
    Constant(i128),
    /// Nothing, though it did something.
    Loss(&'static str),
}

pub(super) struct DropHint;

impl Pattern for DropHint {
    const NAME: &'static str = "drop-hint";
    type Root = Call;
    type Plan = Remainder;

    fn benefit(&self) -> u32 {
        EXPAND
    }

    fn check(&self, ctx: &Context, call: Call) -> Match<Remainder> {
        // Empty assembly whose result is tied to its argument hides a value from `llc`.
        if let Callee::Asm { template, constraints, .. } = call.callee(ctx) {
            require!(template.is_empty() && matches!(&*constraints, "=v,0" | "=s,0"));
            return check_signature(ctx, call, "T_").map(|()| Remainder::FirstArgument);
        }
        Ok(match &*stem(ctx, call)? {
            "lifetime.start" | "lifetime.end" | "invariant.start" | "invariant.end" => {
                Remainder::Nothing
            }
            "assume" | "donothing" | "sideeffect" | "prefetch" | "fake.use" => Remainder::Nothing,
            "dbg.value" | "dbg.declare" | "dbg.label" | "var.annotation" => Remainder::Nothing,
            "experimental.noalias.scope.decl" => Remainder::Nothing,
            // With no stack that grows, there is nothing to save.
            "stacksave" | "stackrestore" => Remainder::Nothing,
            "amdgcn.sched.barrier"
            | "amdgcn.sched.group.barrier"
            | "amdgcn.iglp.opt"
            | "amdgcn.s.setprio"
            | "amdgcn.s.sleep"
            | "amdgcn.s.nop" => Remainder::Loss("AMD's scheduling hint is dropped"),
            "trap" | "debugtrap" | "ubsantrap" => {
                Remainder::Loss("SPIR-V cannot stop a kernel, so the trap is dropped")
            }
            "experimental.convergence.entry"
            | "experimental.convergence.anchor"
            | "experimental.convergence.loop" => Remainder::Nothing,
            "expect"
            | "expect.with.probability"
            | "annotation"
            | "ptr.annotation"
            | "ssa.copy"
            | "launder.invariant.group"
            | "strip.invariant.group" => {
                let first = call.arguments(ctx).first().map(|it| it.get_type(ctx));
                require!(
                    first == Some(call.op.result_type(ctx)),
                    "it does not return its argument"
                );
                Remainder::FirstArgument
            }
            "is.constant" => check_signature(ctx, call, "i_").map(|()| Remainder::Constant(0))?,
            "objectsize" => {
                check_signature(ctx, call, "ipiii")?;
                let wants_least = call.arguments(ctx)[1].as_uint(ctx) == Some(1);
                Remainder::Constant(if wants_least { 0 } else { -1 })
            }
            _ => return Err(Miss::unrelated()),
        })
    }

    fn explain(&self, _: &Context, _: Call, remainder: &Remainder) -> Option<Miss> {
        if let Remainder::Loss(text) = remainder { Some((*text).into()) } else { None }
    }

    fn rewrite(&self, b: &mut Builder, call: Call, remainder: Remainder) {
        let ty = call.op.result_type(b.ctx);
        let result = match remainder {
            Remainder::FirstArgument => Some(call.arguments(b.ctx)[0]),
            Remainder::Constant(value) => Some(b.int(ty, value)),
            _ => call.op.result(b.ctx).is_used(b.ctx).then(|| b.poison(ty)),
        };
        b.finish(call.op, result);
    }
}

/// The metadata argument of a call that is gone.
pub(super) struct DropUnusedMetadata;

impl Pattern for DropUnusedMetadata {
    const NAME: &'static str = "drop-metadata";
    type Root = AnyOp;
    type Plan = ();

    fn op_types(&self) -> Vec<TypeId> {
        Opcode::Metadata.op_types()
    }

    fn check(&self, ctx: &Context, AnyOp(op): AnyOp) -> Match<()> {
        let Some(user) = op.result(ctx).users(ctx).pop() else { return Ok(()) };
        let name = Call::of(ctx, user).and_then(|call| Some(call.intrinsic(ctx)?.to_string()));
        Err(format!("`{}` has no lowering", name.as_deref().unwrap_or("call")).into())
    }

    fn rewrite(&self, b: &mut Builder, AnyOp(op): AnyOp, (): ()) {
        b.erase(op);
    }
}
