; Each way out issues each sum, so a loop with many of both keeps some atomics.
; RUN: wavefold-opt %s --mcpu gfx90a --passes accumulate-atomics --remarks --check --disable-output 2>&1 | FileCheck %s
; CHECK:          1 of 1 kernels checked
; CHECK-COUNT-12: remark: it accumulates in a register
; CHECK:          remark: each of the loop's 5 ways out would need a copy of yet another atomic; let the ways out meet in one block

; An inner loop with one way out takes the sums that the outer one cannot.
; RUN: sed -e 's/^  %c0 =/  br label %inner\ninner:\n  %j = phi i32 [ 0, %loop ], [ %k, %inner ]\n&/' \
; RUN:   -e 's/^  br label %exit0/  %k = add nuw i32 %j, 1\n  %more = icmp ult i32 %k, 2\n  br i1 %more, label %inner, label %exit0/' %s \
; RUN:   | wavefold-opt --mcpu gfx90a --passes accumulate-atomics --remarks --check --disable-output 2>&1 \
; RUN:   | FileCheck %s --check-prefix=NEST
; NEST-COUNT-13: remark: it accumulates in a register
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %cells) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %exit4 ]
  %c0 = getelementptr i32, ptr addrspace(1) %cells, i32 0
  atomicrmw add ptr addrspace(1) %c0, i32 %i monotonic
  %c1 = getelementptr i32, ptr addrspace(1) %cells, i32 1
  atomicrmw add ptr addrspace(1) %c1, i32 %i monotonic
  %c2 = getelementptr i32, ptr addrspace(1) %cells, i32 2
  atomicrmw add ptr addrspace(1) %c2, i32 %i monotonic
  %c3 = getelementptr i32, ptr addrspace(1) %cells, i32 3
  atomicrmw add ptr addrspace(1) %c3, i32 %i monotonic
  %c4 = getelementptr i32, ptr addrspace(1) %cells, i32 4
  atomicrmw add ptr addrspace(1) %c4, i32 %i monotonic
  %c5 = getelementptr i32, ptr addrspace(1) %cells, i32 5
  atomicrmw add ptr addrspace(1) %c5, i32 %i monotonic
  %c6 = getelementptr i32, ptr addrspace(1) %cells, i32 6
  atomicrmw add ptr addrspace(1) %c6, i32 %i monotonic
  %c7 = getelementptr i32, ptr addrspace(1) %cells, i32 7
  atomicrmw add ptr addrspace(1) %c7, i32 %i monotonic
  %c8 = getelementptr i32, ptr addrspace(1) %cells, i32 8
  atomicrmw add ptr addrspace(1) %c8, i32 %i monotonic
  %c9 = getelementptr i32, ptr addrspace(1) %cells, i32 9
  atomicrmw add ptr addrspace(1) %c9, i32 %i monotonic
  %c10 = getelementptr i32, ptr addrspace(1) %cells, i32 10
  atomicrmw add ptr addrspace(1) %c10, i32 %i monotonic
  %c11 = getelementptr i32, ptr addrspace(1) %cells, i32 11
  atomicrmw add ptr addrspace(1) %c11, i32 %i monotonic
  %c12 = getelementptr i32, ptr addrspace(1) %cells, i32 12
  atomicrmw add ptr addrspace(1) %c12, i32 %i monotonic
  br label %exit0
exit0:
  %hit0 = icmp eq i32 %i, 500
  br i1 %hit0, label %way0, label %exit1
way0:
  ret void
exit1:
  %hit1 = icmp eq i32 %i, 501
  br i1 %hit1, label %way1, label %exit2
way1:
  ret void
exit2:
  %hit2 = icmp eq i32 %i, 502
  br i1 %hit2, label %way2, label %exit3
way2:
  ret void
exit3:
  %hit3 = icmp eq i32 %i, 503
  br i1 %hit3, label %way3, label %exit4
way3:
  ret void
exit4:
  %next = add nuw i32 %i, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %loop, label %done
done:
  ret void
}
