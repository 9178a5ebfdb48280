; A kernel that another kernel calls, as LLVM up to 20 allowed. Its pointer then differs in each lane.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default | wavefold-run - --kernel outer --group-size 8 --arg 'u32[8]' | FileCheck %s
; CHECK: 1 1 1 1 1 1 1 1
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @inner(ptr addrspace(1) %counter) {
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 syncscope("agent") monotonic
  ret void
}

define amdgpu_kernel void @outer(ptr addrspace(1) %counters) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %id = zext i32 %x to i64
  %own = getelementptr i32, ptr addrspace(1) %counters, i64 %id
  call amdgpu_kernel void @inner(ptr addrspace(1) %own)
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
