; Each kernel calls through a select of two named functions, so its possible callees are known.
; Right outcome: @go_a and @go_b need 40000 bytes each and both compile.
; Giving each kernel every address-taken variable needs 80000 and fails.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; CHECK-LABEL: {{^}}go_a:
; CHECK: LDSByteSize: 40000 bytes
; CHECK-LABEL: {{^}}go_b:
; CHECK: LDSByteSize: 40000 bytes

target triple = "amdgcn-amd-amdhsa"

@tile_a = internal addrspace(3) global [10000 x i32] poison, align 16
@tile_b = internal addrspace(3) global [10000 x i32] poison, align 16

define internal void @use_a() noinline {
  store volatile i8 1, ptr addrspace(3) @tile_a
  ret void
}
define internal void @use_b() noinline {
  store volatile i8 1, ptr addrspace(3) @tile_b
  ret void
}
define internal void @idle() noinline {
  ret void
}

define amdgpu_kernel void @go_a(i1 %c) {
  %f = select i1 %c, ptr @use_a, ptr @idle
  call void %f()
  ret void
}

define amdgpu_kernel void @go_b(i1 %c) {
  %f = select i1 %c, ptr @use_b, ptr @idle
  call void %f()
  ret void
}
