; One kernel's variable already has a fixed address; a second, unrelated kernel's variable has none.
; Right outcome: @early keeps address 0 and 4 bytes while @late gets 8 bytes,
; or an error naming @placed and @fresh.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: FileCheck %s --check-prefix=IR < %t.ll
; CHECK-LABEL: {{^}}early:
; CHECK: LDSByteSize: 4 bytes
; CHECK-LABEL: {{^}}late:
; CHECK: LDSByteSize: 8 bytes
; IR: @placed = {{.*}} !absolute_symbol !0
; IR: !0 = !{i32 0, i32 1}

target datalayout = "e-p:64:64-p1:64:64-p3:32:32-p4:64:64-p5:32:32-i64:64-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

@placed = internal addrspace(3) global i32 poison, align 4, !absolute_symbol !0
@fresh = internal addrspace(3) global i64 poison, align 8

define amdgpu_kernel void @early() "amdgpu-lds-size"="4" {
  store volatile i32 1, ptr addrspace(3) @placed
  ret void
}

define amdgpu_kernel void @late() {
  store volatile i64 2, ptr addrspace(3) @fresh
  ret void
}

!0 = !{i32 0, i32 1}
