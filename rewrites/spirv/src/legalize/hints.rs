//! Intrinsics that only advise a compiler.

use wavefold_dialects::{Conduct, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};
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
        let (stem, arguments) = (stem(ctx, call)?, call.arguments(ctx));
        let advises = call.op.meaning(ctx).conduct == Conduct::Advises;
        let first = arguments.first().map(|argument| argument.get_type(ctx));
        Ok(match &*stem {
            // With no stack that grows, there is nothing to save.
            "lifetime.start" | "lifetime.end" | "stacksave" | "stackrestore" => Remainder::Nothing,
            "trap" | "debugtrap" | "ubsantrap" => {
                Remainder::Loss("SPIR-V cannot stop a kernel, so the trap is dropped")
            }
            "expect" | "expect.with.probability" | "ssa.copy" | "strip.invariant.group" => {
                Remainder::FirstArgument
            }
            "is.constant" => Remainder::Constant(0),
            "objectsize" if arguments[1].as_uint(ctx) == Some(1) => Remainder::Constant(0),
            "objectsize" => Remainder::Constant(-1),
            _ if stem == "amdgcn.s.sleep" || advises && stem.starts_with("amdgcn.") => {
                Remainder::Loss("AMD's scheduling hint is dropped")
            }
            _ if advises && first == Some(call.op.result_type(ctx)) => Remainder::FirstArgument,
            _ if advises => Remainder::Nothing,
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
