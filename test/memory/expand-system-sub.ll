; A system-scope integer sub with no hints, on gfx90a. Adding the negated value is the same and needs no loop.
; Right outcome: with memory 10 and v = 3 it returns 10 and leaves 7, ideally as a single atomic add.
; RUN: wavefold-opt %s --passes expand-atomics -o %t.ll && FileCheck %s < %t.ll
; RUN: wavefold-run %t.ll --kernel run --group-size 1 --arg 'i32[1]:10' --arg i32:3 | FileCheck %s --check-prefix=RESULT
; CHECK: [[NEGATED:%.+]] = sub i32 0, %v
; CHECK-NEXT: %old = atomicrmw add ptr addrspace(1) %p, i32 [[NEGATED]] monotonic
; CHECK-NEXT: ret i32 %old
; RESULT: argument 0: i32[1]: 7
target triple = "amdgcn-amd-amdhsa"

define i32 @run(ptr addrspace(1) %p, i32 %v) "target-cpu"="gfx90a" {
  %old = atomicrmw sub ptr addrspace(1) %p, i32 %v monotonic
  ret i32 %old
}
