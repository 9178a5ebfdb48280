; @worker has its address taken and uses 32 KiB. @quiet holds only an empty inline asm, which calls nothing.
; Right outcome: @dispatch needs 32768 bytes and @quiet needs 0.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; CHECK-LABEL: {{^}}dispatch:
; CHECK: LDSByteSize: 32768 bytes
; CHECK-LABEL: {{^}}quiet:
; CHECK: LDSByteSize: 0 bytes

target triple = "amdgcn-amd-amdhsa"

@pool = internal addrspace(3) global [8192 x i32] poison, align 16
@entry = addrspace(1) global ptr @worker

define internal void @worker() noinline {
  store volatile i8 1, ptr addrspace(3) @pool
  ret void
}

define amdgpu_kernel void @dispatch() {
  %f = load ptr, ptr addrspace(1) @entry
  call void %f()
  ret void
}

define amdgpu_kernel void @quiet() {
  call void asm sideeffect "", ""()
  ret void
}
