//! Calls of the module's functions, and of those that it imports.

use wavefold_dialects::{SymbolId, prelude::*};
use wavefold_rewrite::{Builder, Match, Miss, Pattern, require};
use wavefold_spirv_dialect::{BuildSpirv, Core, FUNCTION_POINTER, Program, cast_route, operands};

use crate::{opencl, parameters};

pub(crate) struct DirectCall<'a>(pub &'a Program<'a>);

impl Pattern for DirectCall<'_> {
    const NAME: &'static str = "select-call";
    type Root = Call;
    type Plan = SymbolId;

    fn check(&self, ctx: &Context, call: Call) -> Match<SymbolId> {
        let Program { platform, routines, .. } = self.0;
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
        let Some(routine) = routines.get(&id) else {
            return Err(named(
                parameters::types(ctx, platform, symbol, function, true).unwrap_err(),
            ));
        };
        require!(
            call.function_type(ctx) == function.function_type(ctx),
            format!("the call does not have the type of @{}", symbol.name)
        );
        for (argument, parameter) in call.arguments(ctx).into_iter().zip(&routine.parameters) {
            if let TypeKind::Pointer(_) = argument.type_kind(ctx) {
                cast_route(
                    platform.class_of(ctx, argument),
                    platform.pointer_parts(ctx, *parameter).1,
                )?;
            }
        }
        Ok(id)
    }

    fn rewrite(&self, b: &mut Builder, call: Call, callee: SymbolId) {
        let Program { platform, routines, .. } = self.0;
        let callee = &routines[&callee];
        let mut operands = operands![callee.symbol.identifier.clone()];
        for (argument, ty) in call.arguments(b.ctx).into_iter().zip(&callee.parameters) {
            operands.push(parameters::adapt(b, platform, argument, *ty).into());
        }
        let result = b.emit(Core::FunctionCall, call.op.result_type(b.ctx), operands);
        b.finish(call.op, Some(result));
    }
}
