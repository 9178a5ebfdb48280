; Null is 0 for flat pointers but -1 for LDS and private ones, where 0 is a real address.
; Right outcome: @down(null) = -1; @up(-1) = null; @zero_up() is the start of the LDS window, not null.
; @down_pair does the same as @down for each element.
; RUN: wavefold-opt %s --passes lower-casts -o %t.ll && FileCheck %s < %t.ll
; RUN: llc %t.ll -o - | FileCheck %s --check-prefix=ASM
; CHECK-LABEL: @down(
; CHECK: [[NULL:%.+]] = icmp eq i64 %{{.+}}, 0
; CHECK-NEXT: select i1 [[NULL]], i32 -1, i32
; CHECK-LABEL: @up(
; CHECK: [[NULL:%.+]] = icmp eq i32 %{{.+}}, -1
; CHECK-NEXT: select i1 [[NULL]], i64 0, i64
; CHECK-LABEL: @zero_up(
; CHECK-NOT: select
; CHECK: [[START:%.+]] = inttoptr
; CHECK-NEXT: ret ptr [[START]]
; CHECK-LABEL: @down_pair(
; CHECK: [[NULL:%.+]] = icmp eq <2 x i64>
; CHECK-NEXT: select <2 x i1> [[NULL]], <2 x i32> splat (i32 -1)
; ASM-LABEL: zero_up:
; ASM: src_shared_base
target triple = "amdgcn-amd-amdhsa"

define ptr addrspace(3) @down(ptr %p) "target-cpu"="gfx90a" {
  %q = addrspacecast ptr %p to ptr addrspace(3)
  ret ptr addrspace(3) %q
}

define ptr @up(ptr addrspace(5) %p) "target-cpu"="gfx90a" {
  %q = addrspacecast ptr addrspace(5) %p to ptr
  ret ptr %q
}

define ptr @zero_up() "target-cpu"="gfx90a" {
  ret ptr addrspacecast (ptr addrspace(3) null to ptr)
}

define <2 x ptr addrspace(3)> @down_pair(<2 x ptr> %p) "target-cpu"="gfx90a" {
  %q = addrspacecast <2 x ptr> %p to <2 x ptr addrspace(3)>
  ret <2 x ptr addrspace(3)> %q
}
