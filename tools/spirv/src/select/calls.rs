//! Calls of the module's functions, and of those that it imports.

use pliron_spirv::ops::FunctionCallOp;
use wavefold_dialects::prelude::*;
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};

use super::{FUNCTION_POINTER, cast_route};
use crate::{
    build::BuildSpirv, contents::Contents, opencl, platform::Platform, pointees::parameter_types,
};

pub(super) struct DirectCall<'a>(pub &'a Platform<'a>, pub &'a Contents<'a>);

impl Pattern for DirectCall<'_> {
    const NAME: &'static str = "select-call";
    type Root = Call;
    type Plan = Identifier;

    fn check(&self, ctx: &Context, call: Call) -> Match<Identifier> {
        let Self(platform, contents) = self;
        let callee = match call.callee(ctx) {
            Callee::Direct(callee) => callee,
            Callee::Indirect(_) => return Err(FUNCTION_POINTER.into()),
            Callee::Asm { .. } => return Err("SPIR-V has no inline assembly".into()),
            Callee::Intrinsic(name) if name.starts_with("llvm.amdgcn.") => {
                return Err(format!("only AMD has `{name}`").into());
            }
            Callee::Intrinsic(name) => return Err(format!("`{name}` has no lowering").into()),
        };
        let id = platform.module.id(&callee).expect("the module is verified");
        let (symbol, op) = (&platform.module[id], platform.module.loaded(id));
        let function = op.and_then(|op| Function::of(ctx, op)).ok_or(FUNCTION_POINTER)?;
        let named = |miss: Miss| Miss::new(format!("@{}: {miss}", symbol.name));
        if !symbol.is_definition {
            opencl::check_import(ctx, symbol, call).map_err(named)?;
        }
        let Some(parameters) = contents.parameters.get(&callee) else {
            return Err(named(parameter_types(ctx, platform, symbol, function).unwrap_err()));
        };
        require!(
            call.function_type(ctx) == function.function_type(ctx),
            format!("the call does not have the type of @{}", symbol.name)
        );
        for (argument, parameter) in call.arguments(ctx).into_iter().zip(parameters) {
            if let TypeKind::Pointer(_) = argument.type_kind(ctx) {
                cast_route(
                    platform.class_of(ctx, argument),
                    platform.pointer_parts(ctx, *parameter).1,
                )?;
            }
        }
        Ok(callee)
    }

    fn rewrite(&self, b: &mut Builder, call: Call, callee: Identifier) {
        let Self(platform, contents) = self;
        let pairs = call.arguments(b.ctx).into_iter().zip(&contents.parameters[&callee]);
        let arguments = pairs.map(|(argument, ty)| platform.adapt(b, argument, *ty)).collect();
        let ty = call.op.result_type(b.ctx);
        let result = b.make_value(|ctx| FunctionCallOp::new(ctx, ty, callee, arguments));
        b.finish(call.op, Some(result));
    }
}
