; Splitting the entry block leaves stack slots in it, where they have a fixed place.
; RUN: wavefold-opt %s --mcpu gfx90a --passes aggregate-atomics --verify-each | FileCheck %s
; CHECK: %slot = alloca i32
; CHECK: br i1
; CHECK: store i32 %old, ptr addrspace(5) %slot
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  %slot = alloca i32, addrspace(5)
  store i32 %old, ptr addrspace(5) %slot
  ret void
}
