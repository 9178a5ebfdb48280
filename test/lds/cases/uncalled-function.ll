; A helper uses LDS but no kernel calls it; the only kernel uses none.
; Right outcome: @run needs 0 bytes, and the dead helper causes no warning or error.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; CHECK-LABEL: {{^}}run:
; CHECK: LDSByteSize: 0 bytes

target triple = "amdgcn-amd-amdhsa"

@spare = internal addrspace(3) global i32 poison, align 4

define void @orphan() noinline {
  store volatile i8 1, ptr addrspace(3) @spare
  ret void
}
define amdgpu_kernel void @run() {
  ret void
}
