; Every lane does a volatile add of 1 to one address. The number of volatile accesses must not change.
; Right outcome: left unchanged.
; RUN: wavefold-opt %s --passes default --hide-from-llc=false --verify-each -o %t.ll
; RUN: wavefold-opt %s | diff -I '^define' - %t.ll
; RUN: wavefold-run %t.ll --kernel run --groups 1 --group-size 64 --arg 'i32[1]' --arg 'i32[64]' \
; RUN:   | FileCheck %s --check-prefix RESULT
; RESULT: i32[1]: 64{{$}}
; RESULT: atomic_lane_ops: 64{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %mem, ptr addrspace(1) %out) "target-cpu"="gfx90a" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw volatile add ptr addrspace(1) %mem, i32 1 syncscope("agent") monotonic
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %old, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
