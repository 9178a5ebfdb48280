; MLIR 22 knows no triple that names a chip, so each function names it instead.
; RUN: wavefold-opt %s --emit mlir | mlir-translate-22 --mlir-to-llvmir | llc-22 -mcpu=gfx942 | FileCheck %s --check-prefix=ASM
; RUN: wavefold-opt %s --emit mlir | FileCheck %s
; CHECK: llvm.target_triple = "amdgcn-amd-amdhsa"
; CHECK: llvm.func {{.*}} @run{{.*}}target_cpu = "gfx942"
; ASM: .amdhsa_kernel run
target triple = "amdgpu9.42-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  store i32 1, ptr addrspace(1) %out
  ret void
}
