; Nested loops with a break, conditional updates and lanes that make none.
; DEFINE: %{launch} = --mcpu gfx90a --kernel run --groups 1 --group-size 8 --arg 'i32[2]' --arg 'i32[8]:-1'
; RUN: wavefold-opt %s --passes accumulate-atomics --verify-each --check %{launch} --arg i32:6 -o %t.ll
; RUN: opt -passes=verify -disable-output %t.ll
; RUN: wavefold-run %t.ll %{launch} --arg i32:6 | FileCheck %s
; RUN: wavefold-run %t.ll %{launch} --arg i32:1 | FileCheck %s --check-prefix NONE
; RUN: wavefold-opt %t.ll --passes accumulate-atomics | diff - %t.ll

; Each lane issues its maximum. Lanes 2 to 7 reach an odd round, and issue one sum each.
; CHECK: atomic_lane_ops: 14{{$}}
; NONE: i32[2]: 0 0{{$}}
; NONE: atomic_lane_ops: 8{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) noalias %sums, ptr addrspace(1) noalias %maxima, i32 %rounds) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next.i, %latch ]
  %own = getelementptr i32, ptr addrspace(1) %maxima, i32 %x
  atomicrmw max ptr addrspace(1) %own, i32 %i syncscope("agent") monotonic
  %is_odd = trunc i32 %i to i1
  br i1 %is_odd, label %inner, label %latch
inner:
  %j = phi i32 [ 0, %outer ], [ %next.j, %add ]
  %enough = icmp uge i32 %i, %x
  br i1 %enough, label %done, label %add
add:
  %sum = getelementptr i32, ptr addrspace(1) %sums, i32 1
  atomicrmw sub ptr addrspace(1) %sum, i32 %j syncscope("agent") monotonic
  %same = getelementptr i8, ptr addrspace(1) %sums, i32 4
  atomicrmw sub ptr addrspace(1) %same, i32 %x syncscope("agent") monotonic
  %next.j = add i32 %j, 1
  %more.j = icmp ne i32 %next.j, 3
  br i1 %more.j, label %inner, label %latch
latch:
  %next.i = add i32 %i, 1
  %more.i = icmp ult i32 %next.i, %rounds
  br i1 %more.i, label %outer, label %done
done:
  %last = phi i32 [ %j, %inner ], [ %i, %latch ]
  ret void
}
