; Accesses to two LDS variables already carry a noalias scope from another domain.
; Right outcome: 8 bytes, out[0] = 4, and each access keeps that scope beside any new one.
;
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'default' -o %t.ll
; RUN: llc -mcpu=gfx90a %t.ll -o - 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 1 --arg 'i32[1]' --json \
; RUN:   | tr -d ' \n' | FileCheck %s --check-prefix=RESULT
; RUN: opt -S %t.ll | FileCheck %s --check-prefix=IR
; CHECK-LABEL: {{^}}run:
; CHECK: LDSByteSize: 8 bytes
; RESULT{LITERAL}: "args":[[4]
; IR: store i32 4, {{.*}} !alias.scope [[NORTH:![0-9]+]], !noalias [[NOT_NORTH:![0-9]+]]
; IR: store i32 6, {{.*}} !noalias [[NOT_SOUTH:![0-9]+]]
; IR: load i32, {{.*}} !alias.scope [[NORTH]], !noalias [[NOT_NORTH]]
; IR: [[NOT_NORTH]] = !{[[THEIRS:![0-9]+]], !{{[0-9]+}}}
; IR: [[THEIRS]] = distinct {{.*}} !"result"}
; IR: [[NOT_SOUTH]] = !{[[THEIRS]], !{{[0-9]+}}}

target triple = "amdgcn-amd-amdhsa"

@north = internal addrspace(3) global i32 poison, align 4
@south = internal addrspace(3) global i32 poison, align 4

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  store i32 4, ptr addrspace(3) @north, !noalias !0
  store i32 6, ptr addrspace(3) @south, !noalias !0
  %v = load i32, ptr addrspace(3) @north, !noalias !0
  store i32 %v, ptr addrspace(1) %out, !alias.scope !0
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2, !"result"}
!2 = distinct !{!2, !"arguments"}
