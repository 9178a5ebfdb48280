; All lanes add the pair (1.0, 2.0) of halves to one address holding (0, 0).
; Right outcome with 64 lanes: memory ends as (64.0, 128.0); leaving it unchanged is fine.
; RUN: wavefold-opt %s --passes default --float-atomics reassociate --verify-each -o %t.ll
; RUN: opt -passes=verify -disable-output %t.ll
; RUN: wavefold-run %t.ll --kernel run --groups 1 --group-size 64 --arg 'f16[2]' --arg 'f16[128]' \
; RUN:   | FileCheck %s --check-prefix RESULT
; RESULT: f16[2]: 64.0 128.0{{$}}
; RESULT: f16[128]: 0.0 0.0 1.0 2.0 2.0 4.0 {{.*}} 63.0 126.0{{$}}
; RESULT: atomic_lane_ops: 1{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %mem, ptr addrspace(1) %out) "target-cpu"="gfx90a" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw fadd ptr addrspace(1) %mem, <2 x half> <half 1.0, half 2.0> syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0
  %slot = getelementptr <2 x half>, ptr addrspace(1) %out, i32 %lane
  store <2 x half> %old, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

!0 = !{}
