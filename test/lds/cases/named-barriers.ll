; For gfx1250: a kernel uses one named barrier itself and another through a helper shared with a second kernel.
; Right outcome: the two barriers get different numbers, and @both needs 4 bytes of LDS (barriers take none).
;
; RUN: wavefold-opt %s --mcpu gfx1250 --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx1250 %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: wavefold-opt %s --mcpu gfx1250 --passes 'pack-lds,lower-lds{addresses=constant}' -o %t.ll
; RUN: llc -mcpu=gfx1250 %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; CHECK-LABEL: {{^(.L)?}}meet:
; CHECK: s_mov_b32 m0, 1
; CHECK-LABEL: {{^}}both:
; CHECK: s_mov_b32 m0, 2
; CHECK: .amdhsa_named_barrier_count 1
; CHECK: LDSByteSize: 4 bytes
; CHECK-LABEL: {{^}}other:
; CHECK: LDSByteSize: 0 bytes

target triple = "amdgcn-amd-amdhsa"

@gate_own = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison
@gate_shared = internal addrspace(3) global target("amdgcn.named.barrier", 0) poison
@cell = internal addrspace(3) global i32 poison, align 4

define internal void @meet() noinline "target-cpu"="gfx1250" {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @gate_shared)
  ret void
}

define amdgpu_kernel void @both() "target-cpu"="gfx1250" {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @gate_own)
  call void @meet()
  store volatile i32 1, ptr addrspace(3) @cell
  ret void
}

define amdgpu_kernel void @other() "target-cpu"="gfx1250" {
  call void @meet()
  ret void
}

declare void @llvm.amdgcn.s.barrier.join(ptr addrspace(3))
