; With no chip named, an atomic that some chip has an instruction for is left to llc.
; RUN: wavefold-opt %s --passes default | llc -mcpu=gfx90a | FileCheck %s --implicit-check-not=cmpswap --implicit-check-not=cmpst
; CHECK: ds_add_f32
; CHECK: global_atomic_add_f32
target triple = "amdgcn-amd-amdhsa"
@h = internal addrspace(3) global [64 x float] poison
define amdgpu_kernel void @run(ptr addrspace(1) %mem, float %x) {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %l = getelementptr float, ptr addrspace(3) @h, i32 %i
  atomicrmw fadd ptr addrspace(3) %l, float %x syncscope("workgroup") monotonic
  %g = getelementptr float, ptr addrspace(1) %mem, i32 %i
  atomicrmw fadd ptr addrspace(1) %g, float %x syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0
  ret void
}
!0 = !{}
