; Wave barriers keep each lane's own accesses in order with the leader's atomic, where anything could tell.
; RUN: wavefold-opt %s --mcpu gfx90a --passes aggregate-atomics --verify-each --emit pliron \
; RUN:   | FileCheck %s --implicit-check-not '<wave'
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --check --disable-output
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @unseen
; CHECK-COUNT-2: gpu.atomic_rmw
define amdgpu_kernel void @unseen(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  atomicrmw add ptr addrspace(1) %q, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @releases
; CHECK: gpu.barrier <wave_fenced>
; CHECK: gpu.atomic_rmw
define amdgpu_kernel void @releases(ptr addrspace(1) %p) {
  atomicrmw add ptr addrspace(1) %p, i32 1 release
  ret void
}

; CHECK-LABEL: @acquires
; CHECK: gpu.atomic_rmw
; CHECK: gpu.barrier <wave_fenced>
define amdgpu_kernel void @acquires(ptr addrspace(1) %p) {
  atomicrmw add ptr addrspace(1) %p, i32 1 acquire
  ret void
}

; CHECK-LABEL: @after_a_fence
; CHECK: gpu.barrier <wave>
; CHECK: gpu.atomic_rmw
define amdgpu_kernel void @after_a_fence(ptr addrspace(1) %p) {
  fence release
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @before_a_fence
; CHECK: gpu.barrier <wave>
; CHECK: gpu.atomic_rmw
; CHECK: gpu.barrier <wave>
define amdgpu_kernel void @before_a_fence(ptr addrspace(1) %p) {
entry:
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  br label %later
later:
  fence acquire
  ret void
}

; CHECK-LABEL: @callers_may_fence
; CHECK: gpu.barrier <wave>
; CHECK: gpu.atomic_rmw
; CHECK: gpu.barrier <wave>
define void @callers_may_fence(ptr addrspace(1) inreg %p) {
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  ret void
}
