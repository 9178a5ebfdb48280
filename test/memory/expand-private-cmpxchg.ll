; A compare-and-swap on private memory holding 4, expecting 4 and writing 8.
; Right outcome: plain load and store; it returns 4 and memory ends as 8.
; RUN: wavefold-opt %s --passes expand-atomics | FileCheck %s --implicit-check-not='= cmpxchg'
; CHECK: [[OLD:%.+]] = load i32, ptr addrspace(5) %p, align 4
; CHECK-NEXT: [[SAME:%.+]] = icmp eq i32 [[OLD]], 4
; CHECK-NEXT: [[NEW:%.+]] = select i1 [[SAME]], i32 8, i32 [[OLD]]
; CHECK-NEXT: store i32 [[NEW]], ptr addrspace(5) %p, align 4
; CHECK-NEXT: insertvalue { i32, i1 } poison, i32 [[OLD]], 0
target triple = "amdgcn-amd-amdhsa"

define i32 @run(ptr addrspace(5) %p) "target-cpu"="gfx90a" {
  %r = cmpxchg ptr addrspace(5) %p, i32 4, i32 8 seq_cst seq_cst
  %old = extractvalue { i32, i1 } %r, 0
  ret i32 %old
}
