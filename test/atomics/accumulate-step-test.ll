; Where only the step's value tells whether a loop ends, atomics wait if a test before the loop says so.
; DEFINE: %{run} = wavefold-run %t.ll --mcpu gfx90a --groups 1 --group-size 4 --arg 'u32[1]'
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each --verify-diagnostics -o %t.ll
; RUN: wavefold-opt %t.ll --mcpu gfx90a --passes default | diff - %t.ll
; RUN: %{run} --kernel up --arg i8:4 --arg i8:100 | FileCheck %s --check-prefix WAITS
; RUN: %{run} --kernel down --arg i8:-4 --arg i8:-100 | FileCheck %s --check-prefix WAITS
; WAITS: u32[1]: 100{{$}}
; WAITS: atomic_lane_ops: 1{{$}}

; These steps could jump from before the bound to the other end of the numbers.
; RUN: %{run} --kernel up --arg i8:50 --arg i8:-16 | FileCheck %s --check-prefix AT-ONCE
; RUN: %{run} --kernel down --arg i8:-25 --arg i8:-120 | FileCheck %s --check-prefix AT-ONCE
; AT-ONCE: u32[1]: 20{{$}}
; AT-ONCE: atomic_lane_ops: 20{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @up(ptr addrspace(1) %count, i8 %step, i8 %bound) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{if a test of the step shows that the loop ends}}
  atomicrmw add ptr addrspace(1) %count, i32 1 syncscope("agent") monotonic
  %next = add i8 %i, %step
  %more = icmp ult i8 %next, %bound
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @down(ptr addrspace(1) %count, i8 %step, i8 %bound) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  ; expected-remark @below {{if a test of the step shows that the loop ends}}
  atomicrmw add ptr addrspace(1) %count, i32 1 syncscope("agent") monotonic
  %next = add i8 %i, %step
  %stop = icmp sge i8 %bound, %next
  br i1 %stop, label %done, label %loop
done:
  ret void
}
