; LLVM takes every value in a kernel of one work-item for uniform, and drops lane reads there. A tree
; that is inlined into such a kernel must still give the lane's own value.
; DEFINE: %{run} = --wave-size 64 --passes default | opt -S -O2 \
; DEFINE:   | wavefold-run - --kernel run --group-size 1 --arg 'u32[]:10,100' --arg u32:3 | FileCheck %s
; RUN: wavefold-opt %s --mcpu gfx90a %{run}
; RUN: wavefold-opt %s --mcpu gfx1030 %{run}
; RUN: wavefold-opt %s --mcpu gfx1200 %{run}
; CHECK: 13 3
target triple = "amdgcn-amd-amdhsa"

define internal void @update(ptr addrspace(1) inreg %cells, i32 %value) {
  %second = getelementptr i32, ptr addrspace(1) %cells, i32 1
  atomicrmw add ptr addrspace(1) %cells, i32 %value syncscope("agent") monotonic
  atomicrmw umin ptr addrspace(1) %second, i32 %value syncscope("agent") monotonic
  ret void
}

define amdgpu_kernel void @run(ptr addrspace(1) %cells, i32 %value) "amdgpu-flat-work-group-size"="1,1" {
  call void @update(ptr addrspace(1) inreg %cells, i32 %value)
  ret void
}
