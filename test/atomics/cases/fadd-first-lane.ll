; All lanes add one uniform float and keep the result. Zero times the addend is not a safe offset.
; With memory 2.0 and step = infinity, one lane gets 2.0 and all others infinity; none gets NaN.
; With memory -0.0 and step = 1.0, one lane gets exactly -0.0.
; RUN: wavefold-opt %s --passes default --verify-each -o %t.ll
; RUN: wavefold-run %t.ll --kernel run --groups 1 --group-size 64 --arg 'f32[1]:2' --arg 'f32[64]' --arg f32:inf \
; RUN:   | FileCheck %s --check-prefix RESULT
; RUN: wavefold-run %t.ll --kernel run --groups 1 --group-size 64 --arg 'f32[1]:-0.0' --arg 'f32[64]' --arg f32:1 \
; RUN:   | FileCheck %s --check-prefix ZERO
; RESULT: f32[64]: 2.0{{( inf)+$}}
; RESULT: atomic_lane_ops: 1{{$}}
; ZERO: f32[64]: -0.0 1.0 2.0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %mem, ptr addrspace(1) %out, float %step) "target-cpu"="gfx90a" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw fadd ptr addrspace(1) %mem, float %step syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0
  %slot = getelementptr float, ptr addrspace(1) %out, i32 %lane
  store float %old, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

!0 = !{}
