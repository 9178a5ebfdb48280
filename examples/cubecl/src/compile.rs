//! CubeCL's compiler, with no device attached.

use std::sync::Arc;

use cubecl_core::{
    Compiler,
    ir::{self, amd::GfxArch, features::*},
    prelude::*,
};
use cubecl_llvm::{AmdGpuModule, LlvmTarget, PlironArtifact, PlironCompiler, PlironOptions};
use half::f16;

use crate::kernels::Kernel;

/// Compiles a kernel for cubes of `units` units, with CubeCL's own lowering or with Wavefold's.
pub fn compile(
    (_, define): Kernel,
    chip: &str,
    units: u32,
    wavefold: bool,
) -> Result<AmdGpuModule, String> {
    let arch = GfxArch::parse(chip);
    let lanes = arch.plane_dim().ok_or("CubeCL does not know this chip")?;
    let settings = KernelSettings::new(
        *CubeDim::new_1d(units),
        ExecutionMode::Unchecked,
        ir::AddressType::U32,
    );
    let options = PlironOptions { arch: Some(arch), wavefold, ..Default::default() };
    let mut compiler = PlironCompiler { target: LlvmTarget::AmdGpu };
    match compiler
        .compile(define(settings, device(lanes)), &options)
        .map_err(|error| error.to_string())?
    {
        PlironArtifact::AmdGpuCode(module) => Ok(module),
        _ => unreachable!("the target is AMDGPU"),
    }
}

fn device(lanes: u32) -> Arc<ir::DeviceProperties> {
    let hardware = ir::HardwareProperties {
        plane_size_min: lanes,
        plane_size_max: lanes,
        load_width: 128,
        max_bindings: 8,
        max_shared_memory_size: 1 << 16,
        max_units_per_cube: 1024,
        max_vector_size: 16,
        max_cube_count: (1 << 20, 1 << 15, 1 << 15),
        max_cube_dim: (1024, 1024, 64),
        vector_register_count: None,
        num_streaming_multiprocessors: None,
        num_tensor_cores: None,
        min_tensor_cores_dim: None,
        num_cpu_cores: None,
        last_level_cache_size: None,
        cube_mma_reserved_shared_memory: 0,
    };
    let mut features = Features::default();
    features.matmul.cmma.insert(MmaConfig {
        a_type: f16::cube_type(),
        b_type: f16::cube_type(),
        cd_type: f32::cube_type(),
        m: 16,
        n: 16,
        k: 16,
    });
    let identity =
        ir::DeviceIdentity { name: "none".into(), fingerprint: "none".into(), physical: None };
    let memory = ir::MemoryDeviceProperties::new(1 << 30, 256);
    Arc::new(ir::DeviceProperties::new(
        features,
        memory,
        hardware,
        cubecl_core::profile::TimingMethod::Device,
        identity,
    ))
}

/// Stand-ins for what needs LLVM's headers to build: linking, options and `printf`. No kernel here gets there.
macro_rules! absent {
    ($($name:ident)+) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() {
            unreachable!(stringify!($name))
        }
    )+};
}

absent!(cubecl_link_device_bitcode cubecl_free_message cubecl_set_llvm_option cubecl_emit_amdgpu_printf cubecl_lld_elf_link);
absent!(LLVM_InitializeNativeTarget LLVM_InitializeNativeAsmParser LLVM_InitializeNativeAsmPrinter LLVM_InitializeNativeDisassembler);
