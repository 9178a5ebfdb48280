; `llc` trusts "amdgpu-no-lds-kernel-id", so it goes from every function and call on the way to a
; look-up, and from nowhere else.
;
; RUN: wavefold-opt %s --passes 'pack-lds{strategy=table}' | opt -S | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison

; CHECK: define internal void @inner() {
; CHECK: call i32 @llvm.amdgcn.lds.kernel.id()
; CHECK: load i32, ptr addrspace(4)
; CHECK-NOT: load i32, ptr addrspace(4)
define internal void @inner() #0 {
  store volatile i32 1, ptr addrspace(3) @cell
  store volatile i32 2, ptr addrspace(3) @cell
  ret void
}

; CHECK: define internal void @outer() {
; CHECK-NEXT: call void @inner(){{$}}
define internal void @outer() #0 {
  call void @inner() #0
  ret void
}

; CHECK: define internal void @unrelated() [[KEPT:#[0-9]+]]
define internal void @unrelated() #0 {
  ret void
}

; CHECK: define amdgpu_kernel void @with_id() [[SIZE:#[0-9]+]] !llvm.amdgcn.lds.kernel.id
define amdgpu_kernel void @with_id() #0 {
  call void @outer()
  call void @unrelated()
  ret void
}

; CHECK: define amdgpu_kernel void @without_id() [[BOTH:#[0-9]+]] {
define amdgpu_kernel void @without_id() #0 {
  store i32 1, ptr addrspace(3) @cell
  ret void
}

; CHECK-DAG: attributes [[KEPT]] = { "amdgpu-no-lds-kernel-id" }
; CHECK-DAG: attributes [[SIZE]] = { "amdgpu-lds-size"="4" }
; CHECK-DAG: attributes [[BOTH]] = { "amdgpu-lds-size"="4" "amdgpu-no-lds-kernel-id" }
attributes #0 = { "amdgpu-no-lds-kernel-id" }
