; A made-up bound sends a grid-stride loop round more than once: 1,100 updates by 200 work-items.
; RUN: wavefold-opt %s --mcpu gfx90a --passes accumulate-atomics --check --disable-output 2>&1 | FileCheck %s
; CHECK: @count agrees on made-up inputs; atomic_lane_ops 1100 -> 200

; Another launch keeps some work-items outside the bound.
; RUN: sed 's/br i1 %any/br i1 true/' %s | not wavefold-opt --check --check-against %s --disable-output 2>&1 \
; RUN:   | FileCheck %s --check-prefix=UNGUARDED
; UNGUARDED: @count differs
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @count(ptr addrspace(1) %total, i32 %n) mustprogress {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %base = mul i32 %group, 100
  %first = add i32 %base, %item
  %any = icmp ult i32 %first, %n
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  atomicrmw add ptr addrspace(1) %total, i32 %i monotonic
  %next = add nuw i32 %i, 200
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
