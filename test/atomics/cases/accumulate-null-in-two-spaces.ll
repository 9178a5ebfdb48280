; A loop adds to address 0 of LDS and to address 0 of region memory (GDS), as graphics compilers write them.
; Right outcome: an atomic on addrspace(3) and one on addrspace(2) remain.
; RUN: wavefold-opt %s --mcpu gfx1030 --passes default --verify-each | FileCheck %s
; CHECK-DAG: atomicrmw add ptr addrspace(3)
; CHECK-DAG: atomicrmw add ptr addrspace(2)
target triple = "amdgcn--amdpal"

define amdgpu_cs void @run(i32 inreg %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  atomicrmw add ptr addrspace(3) null, i32 1 syncscope("workgroup") monotonic
  atomicrmw add ptr addrspace(2) null, i32 100 syncscope("workgroup") monotonic
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
