; Any two of the three variables fit together, so a table would do. Fixed addresses cannot.
; RUN: wavefold-opt --passes default --mcpu gfx90a %s -o %t.ll
; RUN: not wavefold-opt --passes default --mcpu gfx90a --emit mlir %s 2>&1 | FileCheck %s
; CHECK: error: {{.*}}65536
; CHECK: no table is allowed
target triple = "amdgcn-amd-amdhsa"

@a = internal addrspace(3) global [30000 x i8] poison
@b = internal addrspace(3) global [30000 x i8] poison
@c = internal addrspace(3) global [30000 x i8] poison

define void @use_a() {
  store volatile i8 1, ptr addrspace(3) @a
  ret void
}

define void @use_b() {
  store volatile i8 1, ptr addrspace(3) @b
  ret void
}

define void @use_c() {
  store volatile i8 1, ptr addrspace(3) @c
  ret void
}

define amdgpu_kernel void @ab() {
  call void @use_a()
  call void @use_b()
  ret void
}

define amdgpu_kernel void @bc() {
  call void @use_b()
  call void @use_c()
  ret void
}

define amdgpu_kernel void @ca() {
  call void @use_c()
  call void @use_a()
  ret void
}
