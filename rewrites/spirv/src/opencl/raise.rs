//! The pass that makes calls of built-ins visible to the passes on atomics.

use pliron::result::Result;
use wavefold_dialects::{ModuleInfo, OpcodeSet, prelude::*};
use wavefold_pass::{FunctionScope, Pass, PassInfo};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, PatternSet, apply_once, require};

use super::{
    atomics::RaiseAtomic,
    mangling::{Builtin, Class},
};
use crate::intrinsic::check_signature;

/// The passes of this crate.
pub const PASSES: &[PassInfo] = &[PassInfo::new(
    "raise-opencl",
    "Turns calls of OpenCL's atomic functions into gpu atomics, and its minima and maxima into LLVM's.",
    &[],
    |_| Box::new(RaiseOpenCl),
)];

struct RaiseOpenCl;

impl Pass for RaiseOpenCl {
    fn opcodes(&self) -> Option<OpcodeSet> {
        Some(OpcodeSet::of(&[Opcode::Call]))
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let patterns =
            PatternSet::new().with(RaiseAtomic(scope.module)).with(RaiseExtreme(scope.module));
        Ok(scope.facts.spirv && apply_once(scope.ctx, scope.function.0, &patterns, scope.remarks))
    }
}

/// `max(x, y)`  =>  `llvm.smax(x, y)`, which a retry loop is known by.
struct RaiseExtreme<'a>(&'a ModuleInfo);

impl Pattern for RaiseExtreme<'_> {
    const NAME: &'static str = "raise-opencl-extreme";
    type Root = Call;
    type Plan = String;

    fn check(&self, ctx: &Context, call: Call) -> Match<String> {
        let builtin = Builtin::called(ctx, self.0, call)?;
        let (stem, signature) = match (builtin.name, builtin.class()) {
            (name @ ("min" | "max"), Some(Class::Signed)) => (format!("llvm.s{name}"), "IiI"),
            (name @ ("min" | "max"), Some(Class::Unsigned)) => (format!("llvm.u{name}"), "IiI"),
            ("fmin", Some(Class::Float)) => ("llvm.minnum".into(), "FfF"),
            ("fmax", Some(Class::Float)) => ("llvm.maxnum".into(), "FfF"),
            _ => return Err(Miss::unrelated()),
        };
        let is_scalar = call.op.result_type(ctx).shape(ctx).1.is_none();
        require!(is_scalar && check_signature(ctx, call, signature).is_ok());
        Ok(stem)
    }

    fn rewrite(&self, b: &mut Builder, call: Call, stem: String) {
        let result = b.overloaded(&stem, call.op.result_type(b.ctx), &call.arguments(b.ctx));
        b.replace(call.op, result);
    }
}
