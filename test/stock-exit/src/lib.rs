//! The library's exit: our output goes through pliron-llvm's `to_llvm_ir` and on to `llc-22`.
#![cfg(test)]

use std::process::Command;

use hook_example::{KERNEL, build, pass};
use pliron_llvm::{
    attributes::{LinkageAttr, set_data_layout, set_target_triple},
    llvm_sys::core::{LLVMContext, llvm_get_named_function},
    to_llvm_ir::convert_module,
};
use wavefold::{
    Target,
    ir::Global,
    pliron::{builtin::ops::ModuleOp, ident},
    prelude::*,
    rewrite::nested_ops,
    target::AMDGPU_DATA_LAYOUT,
};

const AMDGPU_KERNEL: u32 = 91;

/// The lowered module as LLVM 23 prints it, and its assembly.
fn compile(ctx: &mut Context, module: ModuleOp, chip: &str, name: &str) -> (String, String) {
    set_target_triple(ctx, module, "amdgcn-amd-amdhsa".into());
    set_data_layout(ctx, module, AMDGPU_DATA_LAYOUT.into());
    pass(Target::new(chip).unwrap()).run_on(ctx, module).unwrap();

    let llvm = LLVMContext::default();
    let converted = convert_module(ctx, &llvm, module, Default::default()).unwrap();
    let kernel = llvm_get_named_function(&converted, KERNEL).unwrap();
    // SAFETY: `kernel` is a function of a module that is alive.
    unsafe { llvm_sys::core::LLVMSetFunctionCallConv(kernel.into(), AMDGPU_KERNEL) };
    converted.verify().unwrap();

    // llc-22 cannot read LLVM 23's text for floats, but reads its bitcode.
    let bitcode =
        std::env::temp_dir().join(format!("stock-exit-{}-{name}-{chip}.bc", std::process::id()));
    converted.bitcode_to_file(bitcode.to_str().unwrap()).unwrap();
    let llc = Command::new("llc-22")
        .arg(&bitcode)
        .args([&format!("-mcpu={chip}"), "-o", "-"])
        .output()
        .unwrap();
    std::fs::remove_file(bitcode).unwrap();
    assert!(llc.status.success(), "{}", String::from_utf8_lossy(&llc.stderr));
    (converted.to_string(), String::from_utf8(llc.stdout).unwrap())
}

#[test]
fn combined_atomics_and_loop_metadata_reach_llvm_and_are_not_combined_again() {
    for chip in ["gfx90a", "gfx1100"] {
        let ctx = &mut Context::new();
        let module = build(ctx, 30);
        let (ir, assembly) = compile(ctx, module, chip, "dynamic");
        assert!(ir.contains("atomicrmw add ptr addrspace(3)") && ir.contains("!llvm.loop"), "{ir}");
        assert_eq!(assembly.matches("ds_add_rtn_u32").count(), 1, "{assembly}");
        // The waves are full, so we count no lanes. Combining again, LLVM would.
        assert_eq!(assembly.matches("s_bcnt1").count(), 0, "{assembly}");
    }
}

#[test]
fn packed_lds_keeps_its_address_and_size() {
    let ctx = &mut Context::new();
    let module = build(ctx, 30);
    let mut ops = nested_ops(ctx, module.get_operation()).into_iter();
    let shared = ops.find_map(|op| Global::of(ctx, op)).unwrap();
    assert_eq!(shared.identifier(ctx), ident!("shared"));
    shared.set_value_type(ctx, ty::array(ctx, ty::int(ctx, 8), 48));
    shared.set_linkage(ctx, LinkageAttr::InternalLinkage);
    shared.set_initializer(ctx, Constant::Poison);

    let (ir, assembly) = compile(ctx, module, "gfx1100", "static");
    assert!(ir.contains("!absolute_symbol") && ir.contains("\"amdgpu-lds-size\"=\"48"), "{ir}");
    assert!(assembly.contains(".amdhsa_group_segment_fixed_size 48"), "{assembly}");
}
