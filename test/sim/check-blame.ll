; A failed check names the first firing that brings the failure about. This kernel turns the
; rounding of a float sum into an integer, which has no tolerance.
; RUN: not wavefold-opt %s --mcpu gfx90a --passes default --check --kernel run \
; RUN:   --arg 'f32[1]:16777216' --arg 'u32[3]' 2>&1 | FileCheck %s
; CHECK-DAG: error: check: @run differs after `aggregate-atomics`
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %cell, ptr addrspace(1) %counts) {
  %second = getelementptr i32, ptr addrspace(1) %counts, i32 1
  %third = getelementptr i32, ptr addrspace(1) %counts, i32 2
  atomicrmw add ptr addrspace(1) %counts, i32 1 syncscope("agent") monotonic
; CHECK-DAG: check-blame.ll:[[@LINE+1]]:3: note: the first rewrite that fails the check is {{.*}} on `gpu.atomic_rmw`
  atomicrmw fadd ptr addrspace(1) %cell, float 1.0 syncscope("agent") monotonic
  atomicrmw add ptr addrspace(1) %second, i32 1 syncscope("agent") monotonic
  %sum = load float, ptr addrspace(1) %cell
  %whole = fptoui float %sum to i32
  store i32 %whole, ptr addrspace(1) %third
  ret void
}
