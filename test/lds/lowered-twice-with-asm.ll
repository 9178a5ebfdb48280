; The empty assembly around a widened atomic takes a pointer, but calls nothing. So the second
; lowering must not take the kernel for a new caller of @helper.
;
; RUN: wavefold-opt %s --mcpu gfx1100 --passes default -o %t.ll
; RUN: wavefold-opt %t.ll --mcpu gfx1100 --passes default | FileCheck %s
; CHECK: define amdgpu_kernel void @run(
; CHECK: asm sideeffect "", {{.*}}(ptr addrspace(3)

target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison

define internal void @helper() {
  store i32 1, ptr addrspace(3) @cell
  ret void
}

define amdgpu_kernel void @run(ptr addrspace(1) %out, ptr addrspace(3) %byte) {
  %old = atomicrmw and ptr addrspace(3) %byte, i8 0 monotonic, align 1
  store ptr @helper, ptr addrspace(1) %out
  ret void
}
