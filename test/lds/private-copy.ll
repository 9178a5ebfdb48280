; A kernel that names a variable only in its own body may put it anywhere, even though the variable
; has one address in the kernels whose helper uses it.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes default -o %t.ll --report text 2>&1 | FileCheck %s
; RUN: llc -mcpu=gfx90a %t.ll -o /dev/null
; CHECK-COUNT-2: 0 4 4 fixed @cell
; CHECK: kernel @alone: 24 of
; CHECK: 20 4 4 kernel @cell

target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison, align 4
@row = internal addrspace(3) global [5 x i32] poison, align 4

define internal void @touch() noinline {
  store volatile i32 1, ptr addrspace(3) @cell
  ret void
}

define amdgpu_kernel void @first() {
  call void @touch()
  ret void
}

define amdgpu_kernel void @second() {
  call void @touch()
  ret void
}

define amdgpu_kernel void @alone() {
  store volatile ptr addrspace(3) @cell, ptr addrspace(3) @row
  ret void
}
