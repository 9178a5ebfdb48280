; On gfx8 an aperture is an implicit argument. A caller that denies that input must stop denying it,
; even where the helper that needs it says nothing itself.
; RUN: wavefold-opt %s --mcpu gfx803 --passes lower-casts | FileCheck %s --check-prefixes=CHECK,CASTS
; RUN: wavefold-opt %s --mcpu gfx803 --passes expand-atomics | FileCheck %s --check-prefixes=CHECK,ATOMICS
target triple = "amdgcn-amd-amdhsa"

define internal ptr @to_flat(ptr addrspace(3) %p) {
  %flat = addrspacecast ptr addrspace(3) %p to ptr
  ret ptr %flat
}

define internal void @count(ptr %p) {
  %old = atomicrmw add ptr %p, i64 1 syncscope("agent") monotonic
  ret void
}

; CASTS: define amdgpu_kernel void @casts(ptr addrspace(3) %p) "target-cpu"
; ATOMICS: define amdgpu_kernel void @casts(ptr addrspace(3) %p) "amdgpu-no-implicitarg-ptr"
define amdgpu_kernel void @casts(ptr addrspace(3) %p) "amdgpu-no-implicitarg-ptr" {
  %flat = call ptr @to_flat(ptr addrspace(3) %p)
  ret void
}

; CASTS: define amdgpu_kernel void @counts(ptr %p) "amdgpu-no-implicitarg-ptr"
; ATOMICS: define amdgpu_kernel void @counts(ptr %p) "target-cpu"
define amdgpu_kernel void @counts(ptr %p) "amdgpu-no-implicitarg-ptr" {
  call void @count(ptr %p)
  ret void
}

; CHECK: define amdgpu_kernel void @neither() "amdgpu-no-implicitarg-ptr"
define amdgpu_kernel void @neither() "amdgpu-no-implicitarg-ptr" {
  ret void
}
