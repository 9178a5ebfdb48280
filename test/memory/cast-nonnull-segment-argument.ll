; An LDS pointer argument is marked nonnull, which only says its bits are not 0; it may still be -1.
; Right outcome: passing -1 (the LDS null) returns the flat null, 0.
; RUN: wavefold-opt %s --passes lower-casts | FileCheck %s
; CHECK: [[BITS:%.+]] = ptrtoint ptr addrspace(3) %p to i32
; CHECK: [[NULL:%.+]] = icmp eq i32 [[BITS]], -1
; CHECK-NEXT: [[ADDRESS:%.+]] = select i1 [[NULL]], i64 0, i64
; CHECK-NEXT: %q = inttoptr i64 [[ADDRESS]] to ptr
target triple = "amdgcn-amd-amdhsa"

define ptr @run(ptr addrspace(3) nonnull %p) "target-cpu"="gfx90a" {
  %q = addrspacecast ptr addrspace(3) %p to ptr
  ret ptr %q
}
