; llc counts named barriers by their variables, so those cannot become constant addresses.
; RUN: wavefold-opt --passes default --emit mlir --mcpu gfx1250 %s | %{to-llvm} | llc | FileCheck %s
; CHECK: .amdhsa_named_barrier_count 1
target triple = "amdgcn-amd-amdhsa"

@gate = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison

define amdgpu_kernel void @join() {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @gate)
  ret void
}
