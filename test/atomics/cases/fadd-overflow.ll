; Memory starts at -2^127 and two lanes each add the uniform value 2^127.
; Either order gives 0 and then 2^127; multiplying the value by the lane count first overflows.
; Right outcome with --float-atomics exact: memory ends as 2^127 (0x7f000000), not infinity.
; RUN: wavefold-opt %s --passes default --float-atomics exact --verify-each -o %t.ll
; RUN: wavefold-run %t.ll --kernel run --groups 1 --group-size 2 --arg 'u32[1]:4278190080' --arg 'i32[1]' \
; RUN:   | FileCheck %s --check-prefix RESULT
; RESULT: u32[1]: [[#0x7f000000]]{{$}}
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %mem, ptr addrspace(1) %out) "target-cpu"="gfx90a" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw fadd ptr addrspace(1) %mem, float 0x47E0000000000000 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()

!0 = !{}
