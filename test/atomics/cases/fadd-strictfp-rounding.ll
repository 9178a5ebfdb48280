; In a strictfp kernel, memory starts at 16777216.0 and 64 lanes each add 1.0; each add rounds back down.
; Right outcome: left unchanged, so memory stays 16777216.0 (one add of 64.0 gives 16777280.0).
; RUN: wavefold-opt %s --passes default --verify-each -o %t.ll
; RUN: FileCheck %s --implicit-check-not ballot < %t.ll
; RUN: wavefold-run %t.ll --kernel run --groups 1 --group-size 64 --arg 'f32[1]:16777216' --arg 'i32[1]' \
; RUN:   | FileCheck %s --check-prefix RESULT
; CHECK: atomicrmw fadd {{.*}}, float 1.0
; RESULT: f32[1]: 16777216.0{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %mem, ptr addrspace(1) %out) "target-cpu"="gfx90a" strictfp {
  %lane = call i32 @llvm.amdgcn.workitem.id.x() strictfp
  %old = atomicrmw fadd ptr addrspace(1) %mem, float 1.0 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

!0 = !{}
