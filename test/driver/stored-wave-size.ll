; Stored text states the wave size that it was lowered for, and gains none where it needs none.
; RUN: wavefold-opt %s --emit pliron | wavefold-opt - | FileCheck %s --check-prefix FREE
; RUN: wavefold-opt %s --passes aggregate-atomics --emit pliron | wavefold-opt - | FileCheck %s
; RUN: wavefold-opt %s --passes default --emit pliron | wavefold-opt - | FileCheck %s
; FREE: define amdgpu_kernel void @count(
; FREE-NOT: wavefrontsize
; CHECK: define amdgpu_kernel void @count({{.*}}+wavefrontsize32
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @count(ptr addrspace(1) %total) "target-cpu"="gfx1100" {
  %old = atomicrmw add ptr addrspace(1) %total, i32 1 syncscope("agent") monotonic
  ret void
}
