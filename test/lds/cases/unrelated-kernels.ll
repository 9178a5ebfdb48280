; Three kernels reach @flag through one helper; two of them also reach a large tile of their own.
; No kernel may pay for a tile it cannot reach.
; Right outcome: @tiny 4 bytes, @with_a and @with_b 40004 bytes each (40016 if tiles are 16-aligned).
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; CHECK-LABEL: {{^}}tiny:
; CHECK: LDSByteSize: 4 bytes
; CHECK-LABEL: {{^}}with_a:
; CHECK: LDSByteSize: 40016 bytes
; CHECK-LABEL: {{^}}with_b:
; CHECK: LDSByteSize: 40016 bytes

target triple = "amdgcn-amd-amdhsa"

@flag = internal addrspace(3) global i32 poison, align 4
@tile_a = internal addrspace(3) global [10000 x i32] poison, align 4
@tile_b = internal addrspace(3) global [10000 x i32] poison, align 4

define internal void @mark() noinline {
  store volatile i8 1, ptr addrspace(3) @flag
  ret void
}
define internal void @use_a() noinline {
  store volatile i8 1, ptr addrspace(3) @tile_a
  ret void
}
define internal void @use_b() noinline {
  store volatile i8 1, ptr addrspace(3) @tile_b
  ret void
}
define amdgpu_kernel void @tiny() {
  call void @mark()
  ret void
}
define amdgpu_kernel void @with_a() {
  call void @mark()
  call void @use_a()
  ret void
}
define amdgpu_kernel void @with_b() {
  call void @mark()
  call void @use_b()
  ret void
}
