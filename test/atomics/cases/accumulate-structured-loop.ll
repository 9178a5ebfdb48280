; The body of a structured loop keeps its block argument: a phi with one input.
; Right outcome: @one_input_phi issues its atomic once, after the loop. So does @no_noalias, once the caller
; says that the kernel's pointers do not alias.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each -o %t.ll
; RUN: wavefold-run %t.ll --mcpu gfx90a --groups 1 --group-size 64 --kernel one_input_phi --arg 'u32[16]:1' --arg 'u32[1]' | FileCheck %s --check-prefixes CHECK,ONCE
; RUN: wavefold-run %t.ll --mcpu gfx90a --groups 1 --group-size 64 --kernel no_noalias --arg 'u32[16]:1' --arg 'u32[1]' | FileCheck %s --check-prefixes CHECK,EACH
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each --noalias-parameters -o %t.ll
; RUN: wavefold-run %t.ll --mcpu gfx90a --groups 1 --group-size 64 --kernel no_noalias --arg 'u32[16]:1' --arg 'u32[1]' | FileCheck %s --check-prefixes CHECK,ONCE
; CHECK: u32[1]: 1024{{$}}
; ONCE: {{^}}atomic_lane_ops: 1{{$}}
; EACH: {{^}}atomic_lane_ops: 16{{$}}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @one_input_phi(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %sum) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, 16
  br i1 %more, label %body, label %exit
body:
  %j = phi i32 [ %i, %head ]
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %j
  %v = load i32, ptr addrspace(1) %p
  %old = atomicrmw add ptr addrspace(1) %sum, i32 %v syncscope("agent") monotonic
  %next = add i32 %j, 1
  br label %head
exit:
  ret void
}
; The same without that phi, from a front end that adds noalias only later.
define amdgpu_kernel void @no_noalias(ptr addrspace(1) %in, ptr addrspace(1) %sum) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i32 %i, 16
  br i1 %more, label %body, label %exit
body:
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %v = load i32, ptr addrspace(1) %p
  %old = atomicrmw add ptr addrspace(1) %sum, i32 %v syncscope("agent") monotonic
  %next = add i32 %i, 1
  br label %head
exit:
  ret void
}
