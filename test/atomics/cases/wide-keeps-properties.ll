; A per-lane i64 add with seq_cst order, agent scope and two memory hints. Memory starts at 0; lane n adds n * 2^31.
; Right outcome with 64 lanes: memory ends as 2016 * 2^31, and the one remaining atomic keeps order, scope and hints.
; RUN: wavefold-opt %s --passes default --verify-each -o %t.ll
; RUN: opt -S %t.ll | FileCheck %s --implicit-check-not atomicrmw
; RUN: wavefold-run %t.ll --kernel run --groups 1 --group-size 64 --arg 'i64[1]' --arg 'i64[64]' \
; RUN:   | FileCheck %s --check-prefix RESULT
; CHECK: atomicrmw add ptr addrspace(1) %{{.*}}, i64 %{{.*}} syncscope("agent") seq_cst,
; CHECK-SAME: !amdgpu.no.fine.grained.memory !{{.*}}, !amdgpu.no.remote.memory
; RESULT: i64[1]: 4329327034368{{$}}
; RESULT: i64[64]: 0 0 2147483648 6442450944
; RESULT: atomic_lane_ops: 1{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %mem, ptr addrspace(1) %out) "target-cpu"="gfx90a" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %w = zext i32 %lane to i64
  %v = shl i64 %w, 31
  %old = atomicrmw add ptr addrspace(1) %mem, i64 %v syncscope("agent") seq_cst, !amdgpu.no.fine.grained.memory !0, !amdgpu.no.remote.memory !0
  %slot = getelementptr i64, ptr addrspace(1) %out, i32 %lane
  store i64 %old, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

!0 = !{}
