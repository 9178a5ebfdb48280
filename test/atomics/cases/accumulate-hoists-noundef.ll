; The address comes from a call with a noundef argument, which is poison only where the call is not reached.
; Right outcome: %out is 0.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each | opt -S -O3 -o %t.ll
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 4 --arg 'u32[4]' --arg 'u32[1]:9' --arg u32:0 --arg u32:5 | FileCheck %s
; CHECK: u32[1]: 0{{$}}
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @run(ptr addrspace(1) %bins, ptr addrspace(1) %out, i32 %wanted, i32 %n) {
entry:
  %counts = icmp ne i32 %wanted, 0
  br i1 %counts, label %pick, label %start
pick:
  %picked = load volatile i32, ptr addrspace(1) %bins
  br label %start
start:
  %bin = phi i32 [ poison, %entry ], [ %picked, %pick ]
  br label %loop
loop:
  %i = phi i32 [ 0, %start ], [ %next, %latch ]
  %take = icmp ult i32 %i, %wanted
  br i1 %take, label %count, label %latch
count:
  %clamped = call i32 @llvm.umin.i32(i32 noundef %bin, i32 3)
  %cell = getelementptr i32, ptr addrspace(1) %bins, i32 %clamped
  atomicrmw add ptr addrspace(1) %cell, i32 1 syncscope("agent") monotonic
  br label %latch
latch:
  %next = add nuw i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %flag = zext i1 %counts to i32
  store i32 %flag, ptr addrspace(1) %out
  ret void
}
