; Static LDS, a launch-sized array used directly and another used from a helper, in two kernels.
; Right outcome: @direct needs 24 bytes, @nested needs 8, and lowering the result again changes nothing.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: wavefold-opt %t.ll --mcpu gfx90a --passes default | diff - %t.ll
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'amdgpu-lower-module-lds' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: wavefold-opt %t.ll --mcpu gfx90a --passes amdgpu-lower-module-lds | diff - %t.ll
; CHECK-LABEL: {{^}}nested:
; CHECK: LDSByteSize: 8 bytes
; CHECK-LABEL: {{^}}direct:
; CHECK: LDSByteSize: 24 bytes

target triple = "amdgcn-amd-amdhsa"

@fixed = internal addrspace(3) global [3 x i64] poison, align 8
@pair = internal addrspace(3) global i64 poison, align 8
@tail = external addrspace(3) global [0 x i64], align 8
@tail_far = external addrspace(3) global [0 x i64], align 8

define internal void @use_tail() noinline {
  store volatile i8 1, ptr addrspace(3) @tail_far
  store volatile i8 1, ptr addrspace(3) @pair
  ret void
}
define amdgpu_kernel void @nested() {
  call void @use_tail()
  ret void
}

define amdgpu_kernel void @direct() {
  store volatile i8 1, ptr addrspace(3) @fixed
  store volatile i8 2, ptr addrspace(3) @tail
  ret void
}
