//! From a `gpu.func` to LLVM IR with packed LDS and one atomic on the total for each wave.
//!
//! One pass manager runs MLIR's conversion to ROCDL, and then Wavefold.

use std::error::Error;

use melior::{
    ir::Module,
    pass::PassManager,
    utility::{parse_pass_pipeline, register_all_passes},
};
use wavefold_mlir::{Lowering, Pipeline, Settings};

const TO_ROCDL: &str = "builtin.module(gpu.module(convert-scf-to-cf, \
    convert-gpu-to-rocdl{chipset=gfx90a use-bare-ptr-memref-call-conv=true}, \
    reconcile-unrealized-casts, canonicalize))";

fn main() -> Result<(), Box<dyn Error>> {
    let context = wavefold_mlir::context();
    let mut module =
        Module::parse(&context, include_str!("histogram.mlir")).ok_or("invalid MLIR")?;

    register_all_passes();
    let manager = PassManager::new(&context);
    parse_pass_pipeline(manager.as_operation_pass_manager(), TO_ROCDL)?;
    let lowering = Lowering::new(Pipeline::parse("default")?, Settings::default());
    manager.add_pass(lowering.into_pass(&context));
    manager.run(&mut module)?;

    let device_code =
        wavefold_mlir::to_llvm_ir(&context, &module).map_err(|error| error.to_string())?;
    print!("{}", device_code.concat());
    Ok(())
}
