; Loops as structured front ends leave them: one exit, flags for `break`, and phis that only pass values on.
; RUN: wavefold-opt %s --mcpu gfx90a --passes accumulate-atomics --verify-each --verify-diagnostics -o %t.ll
; RUN: opt -passes=verify -disable-output %t.ll
; RUN: opt -S -passes=debugify %s | wavefold-opt - --mcpu gfx90a --passes default --verify-each | opt -passes=verify -disable-output
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --check --kernel breaks --arg 'u32[4]' --arg u32:9 -o %t.ll
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel breaks --groups 1 --group-size 64 --arg 'u32[4]' --arg u32:9 | FileCheck %s
; CHECK: atomic_lane_ops: 1{{$}}
target triple = "amdgcn-amd-amdhsa"

; loop { if !(i < n) { break } if i == x { break } p[n / 4] += i; i += 1 }
define amdgpu_kernel void @breaks(ptr addrspace(1) %base, i32 %count) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  br label %head
head:
  %again = phi i1 [ true, %entry ], [ %go_on, %latch ]
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %n = phi i32 [ %count, %entry ], [ %n.body, %latch ]
  br i1 %again, label %body, label %done
body:
  %i.body = phi i32 [ %i, %head ]
  %n.body = phi i32 [ %n, %head ]
  %is_mine = icmp eq i32 %i.body, %x
  br i1 %is_mine, label %latch, label %bounded
bounded:
  %is_below = icmp ult i32 %i.body, %n.body
  br i1 %is_below, label %add, label %join
add:
  %index = udiv i32 %n.body, 4
  %p = getelementptr i32, ptr addrspace(1) %base, i32 %index
  ; expected-remark @below {{accumulates in a register}}
  atomicrmw add ptr addrspace(1) %p, i32 %i.body syncscope("agent") monotonic
  %stepped = add i32 %i.body, 1
  br label %join
join:
  %inner_flag = phi i1 [ true, %add ], [ false, %bounded ]
  %inner_next = phi i32 [ %stepped, %add ], [ %i.body, %bounded ]
  br label %latch
latch:
  %go_on = phi i1 [ false, %body ], [ %inner_flag, %join ]
  %next = phi i32 [ poison, %body ], [ %inner_next, %join ]
  br label %head
done:
  ret void
}

; A `continue` that skips the step.
define amdgpu_kernel void @continues(ptr addrspace(1) %p, i32 %n, i1 %skips) {
entry:
  br label %head
head:
  %again = phi i1 [ true, %entry ], [ %go_on, %latch ]
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %again, label %body, label %done
body:
  ; expected-remark @below {{not known to end}}
  atomicrmw add ptr addrspace(1) %p, i32 %i syncscope("agent") monotonic
  br i1 %skips, label %latch, label %step
step:
  %stepped = add i32 %i, 1
  %is_below = icmp ult i32 %stepped, %n
  br label %latch
latch:
  %go_on = phi i1 [ true, %body ], [ %is_below, %step ]
  %next = phi i32 [ %i, %body ], [ %stepped, %step ]
  br label %head
done:
  ret void
}
