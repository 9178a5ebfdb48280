//! `declare-kernels`: kernels state what only the settings said of them.
//!
//! The passes rely on those facts, so whatever reads their output must know them too.

use pliron::{input_err, result::Result};
use wavefold_dialects::{Attribute, Convention, Md, Name, Param, SymbolKind, prelude::*};
use wavefold_pass::{FunctionScope, ModuleScope, Pass, PassInfo};

pub(crate) const PASS: PassInfo = PassInfo::new(
    "declare-kernels",
    "Writes the settings' facts on kernels: the calling convention, the workgroup's size and noalias parameters.",
    &[],
    |_| Box::new(Declare),
);

const SIZE_RANGE: &str = "amdgpu-flat-work-group-size";
const UNIFORM_SIZE: &str = "uniform-work-group-size";

struct Declare;

impl Pass for Declare {
    fn plan(&mut self, scope: &mut ModuleScope) -> Result<()> {
        for name in &scope.settings.kernels {
            let module = &mut *scope.module;
            let found = module.find(&Name::Text(name.as_str().into()));
            let Some(id) = found
                .filter(|id| module[*id].kind == SymbolKind::Function && module[*id].is_definition)
            else {
                return input_err!(
                    module.operation().location(scope.ctx),
                    "`{}` is named as a kernel, but the module defines no such function",
                    name
                );
            };
            module[id].convention = Convention::Kernel;
        }
        Ok(())
    }

    fn run(&self, scope: &mut FunctionScope) -> Result<bool> {
        let FunctionScope { ctx, function, module, facts, settings, .. } = scope;
        if facts.convention != Convention::Kernel {
            return Ok(false);
        }
        let refuse = |cause: String| {
            let name = module.display_name(&function.identifier(ctx));
            input_err!(function.0.location(ctx), "{} {}", name, cause)
        };
        let mut signature = function.signature(ctx);
        let (result, types, is_variadic) =
            function.function_type(ctx).function_parts(ctx).expect("a function type");
        if Convention::of_keyword(&signature.convention) != Convention::Kernel {
            if result.kind(ctx) != TypeKind::Void || is_variadic {
                return refuse(
                    "is named as a kernel, which cannot return a value or be variadic".into(),
                );
            }
            let convention = if facts.spir_spaces { "spir_kernel" } else { "amdgpu_kernel" };
            signature.convention = convention.into();
        }

        if settings.noalias_parameters {
            signature.params.resize(types.len(), Param::default());
            for (param, ty) in signature.params.iter_mut().zip(types) {
                // It goes first, since a word that takes a type must be last.
                if matches!(ty.kind(ctx), TypeKind::Pointer(_)) && !param.has("noalias") {
                    param.words = format!("noalias {}", param.words).trim_end().into();
                }
            }
        }

        if let Some(sides) = settings.group_size
            && function.0.metadata(ctx, "reqd_work_group_size").is_none()
        {
            let items: u64 = sides.iter().map(|side| u64::from(*side)).product();
            let allowed = signature.attributes.get(SIZE_RANGE).and_then(|range| {
                let (least, most) = range.split_once(',')?;
                Some(least.trim().parse().ok()?..=most.trim().parse().ok()?)
            });
            if let Some(allowed) = allowed.filter(|allowed| !allowed.contains(&items)) {
                let (least, most): (u64, u64) = allowed.into_inner();
                return refuse(format!("takes {least} to {most} work-items, not {items}"));
            }
            let sides = sides.map(|side| Md::Int(32, side.into()));
            function.0.set_metadata(ctx, "reqd_work_group_size", Md::Tuple(sides.into()));
            let attributes = &mut signature.attributes;
            attributes.set(Attribute::String(SIZE_RANGE.into(), format!("{items},{items}").into()));
            if attributes.get(UNIFORM_SIZE).is_none() {
                attributes.set(Attribute::String(UNIFORM_SIZE.into(), "true".into()));
            }
        }
        function.set_signature(ctx, signature);
        // No op changed.
        Ok(false)
    }
}
