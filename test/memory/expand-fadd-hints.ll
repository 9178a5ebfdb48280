; Float adds on gfx90a global memory: one with both memory hints, one with none.
; Right outcome: @hinted stays one hardware atomic; @plain becomes a compare-and-swap loop.
; RUN: wavefold-opt %s --passes expand-atomics | FileCheck %s
; RUN: wavefold-opt %s --passes expand-atomics --remarks -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: wavefold-opt %s --passes expand-atomics --emit asm | FileCheck %s --check-prefix=ASM
; CHECK-LABEL: @hinted(
; CHECK-NEXT: atomicrmw fadd
; CHECK-LABEL: @plain(
; CHECK-NOT: atomicrmw
; CHECK: cmpxchg ptr addrspace(1) %p, {{.*}} syncscope("agent") monotonic monotonic
; REMARK: became a retry loop, because the instruction does not work on fine-grained memory
; REMARK: !amdgpu.no.fine.grained.memory with !amdgpu.ignore.denormal.mode would avoid the loop
; ASM: global_atomic_add_f32
; ASM: global_atomic_cmpswap
target triple = "amdgcn-amd-amdhsa"

define float @hinted(ptr addrspace(1) %p, float %v) "target-cpu"="gfx90a" {
  %old = atomicrmw fadd ptr addrspace(1) %p, float %v syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0
  ret float %old
}

define float @plain(ptr addrspace(1) %p, float %v) "target-cpu"="gfx90a" {
  %old = atomicrmw fadd ptr addrspace(1) %p, float %v syncscope("agent") monotonic
  ret float %old
}

!0 = !{}
