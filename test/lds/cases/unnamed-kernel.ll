; A kernel with no name owns one LDS word.
; Right outcome: it gets 4 bytes, or an ordinary error saying which kernel lacks a name; no abort.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; CHECK: LDSByteSize: 4 bytes

target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison, align 4

define amdgpu_kernel void @0() {
  store volatile i32 1, ptr addrspace(3) @cell
  ret void
}
