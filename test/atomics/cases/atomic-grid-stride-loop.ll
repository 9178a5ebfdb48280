; Two atomics in a grid-stride loop.
; Right outcome: the sum is issued once after the loop, behind a run-time test that the step is not zero if need be.
; The bin is told "the address changes in the loop": no change of the step could help it.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --verify-each --remarks -o %t.ll 2>&1 | FileCheck %s --check-prefix WHY
; RUN: wavefold-run %t.ll --mcpu gfx90a --kernel run --groups 1 --group-size 64 --arg 'u32[640]:1' --arg 'u32[1]' --arg 'u32[256]' --arg i32:640 | FileCheck %s
; WHY-DAG: issued once after the loop [accumulate-atomics]
; WHY-DAG: the address changes in the loop
; CHECK: u32[1]: 640{{$}}
; CHECK: atomic_lane_ops: 641{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %sum,
                               ptr addrspace(1) noalias %bins, i32 %n) mustprogress "target-cpu"="gfx90a" {
entry:
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  %size.at = getelementptr i8, ptr addrspace(4) %hidden, i64 12
  %size.short = load i16, ptr addrspace(4) %size.at
  %size = zext i16 %size.short to i32
  %stride = mul i32 %groups, %size
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %base = mul i32 %group, %size
  %start = add i32 %base, %item
  %any = icmp slt i32 %start, %n
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %value = load i32, ptr addrspace(1) %at
  %old = atomicrmw add ptr addrspace(1) %sum, i32 %value syncscope("agent") monotonic
  %index = and i32 %value, 255
  %bin = getelementptr i32, ptr addrspace(1) %bins, i32 %index
  %count = atomicrmw add ptr addrspace(1) %bin, i32 1 syncscope("agent") monotonic
  %next = add nsw i32 %i, %stride
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.workitem.id.x()
