; A private-to-LDS cast, which has no meaning, sits on a branch that is never taken at run time.
; Right outcome: it compiles (the cast is poison) and never = false returns 6.
; RUN: wavefold-opt %s --passes lower-casts -o %t.ll && FileCheck %s < %t.ll
; RUN: llc %t.ll -filetype=null
; CHECK: odd:
; CHECK-NEXT: load volatile i32, ptr addrspace(3) poison
; CHECK: fine:
; CHECK-NEXT: ret i32 6
target triple = "amdgcn-amd-amdhsa"

define i32 @run(ptr addrspace(5) %p, i1 %never) "target-cpu"="gfx90a" {
  br i1 %never, label %odd, label %fine
odd:
  %q = addrspacecast ptr addrspace(5) %p to ptr addrspace(3)
  %v = load volatile i32, ptr addrspace(3) %q
  ret i32 %v
fine:
  ret i32 6
}
