//! Each exported set of patterns is sound without its pass.

use pliron::{
    builtin::{op_interfaces::SingleBlockRegionInterface, ops::ModuleOp},
    ident,
};
use wavefold_dialects::{Module, prelude::*};
use wavefold_ll::Source;
use wavefold_memory::{cast_patterns, expansion_patterns};
use wavefold_pass::{Facts, Settings};
use wavefold_rewrite::{Remarks, apply_greedily};
use wavefold_target::Target;

const DENIAL: &str = "amdgpu-no-implicitarg-ptr";

/// The module, with the facts of its first function on gfx803.
fn read(ctx: &mut Context, text: String) -> (Module, Facts) {
    let module = Source::new("test.ll", text, None).unwrap().read_module(ctx).unwrap();
    let settings = Settings::new(Target::new("gfx803").unwrap());
    let facts = Facts::of(ctx, module.definitions(ctx)[0], &module, &settings).unwrap();
    (module, facts)
}

#[test]
fn patterns_that_need_an_aperture_remove_its_denial() {
    let cast = "%flat = addrspacecast ptr addrspace(3) %lds to ptr";
    for line in [cast, "atomicrmw add ptr %p, i64 1 monotonic"] {
        let ctx = &mut Context::new();
        let text = format!(
            r#"define void @helper(ptr addrspace(3) %lds, ptr %p) #0 {{
              {line}
              ret void
            }}
            define amdgpu_kernel void @caller(ptr addrspace(3) %lds, ptr %p) #0 {{
              call void @helper(ptr addrspace(3) %lds, ptr %p)
              ret void
            }}
            define amdgpu_kernel void @other() #0 {{
              ret void
            }}
            attributes #0 = {{ "{DENIAL}" }}"#
        );
        let (module, facts) = read(ctx, text);
        let functions = module.definitions(ctx);
        let set = if line == cast { cast_patterns } else { expansion_patterns };
        let patterns = set(ctx, functions[0], &module, &facts);
        apply_greedily(ctx, functions[0].0, &patterns, &mut Remarks::new());
        let denies = functions.iter().map(|function| function.attribute(ctx, DENIAL).is_some());
        assert_eq!(denies.collect::<Vec<_>>(), [false, false, true], "{line}");
    }
}

#[test]
fn a_region_of_one_block_is_not_split() {
    for line in ["atomicrmw nand ptr %p, i32 1 monotonic", "atomicrmw add ptr %p, i64 1 monotonic"]
    {
        let ctx = &mut Context::new();
        let (module, facts) = read(ctx, format!("define void @f(ptr %p) {{\n{line}\nret void\n}}"));
        let function = module.definitions(ctx)[0];
        let atomic = function.ops_among(ctx, Atomic::OPCODES)[0];
        let holder = ModuleOp::new(ctx, ident!("holder"));
        holder.get_operation().insert_before(ctx, atomic);
        atomic.unlink(ctx);
        atomic.insert_at_back(holder.get_body(ctx, 0), ctx);

        let (patterns, mut remarks) =
            (expansion_patterns(ctx, function, &module, &facts), Remarks::new());
        assert_eq!(apply_greedily(ctx, function.0, &patterns, &mut remarks).rewrites, 0);
        assert!(remarks.iter().any(|remark| remark.message.contains("only one block")), "{line}");
    }
}
