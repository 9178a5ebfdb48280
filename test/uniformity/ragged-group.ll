; LLVM 23 writes "uniform-work-group-size" with no value when groups are uniform, and nothing when they may be ragged,
; as clang-23 -cl-std=CL2.0 does. A last group of 16 x 4 puts four rows in one wave.
; RUN: wavefold-opt %s --passes default --remarks --disable-output 2>&1 | FileCheck %s --check-prefix RAGGED
; RUN: sed 's/ !reqd/ "uniform-work-group-size" !reqd/' %s | wavefold-opt - --passes default --remarks --disable-output 2>&1 | FileCheck %s --check-prefix WHOLE
; RAGGED: the address may differ between lanes
; WHOLE: one atomic for the wave
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %rows) "target-cpu"="gfx90a" !reqd_work_group_size !0 {
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = getelementptr i32, ptr addrspace(1) %rows, i32 %y
  %old = atomicrmw add ptr addrspace(1) %row, i32 1 syncscope("agent") monotonic
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.y()

!0 = !{i32 64, i32 4, i32 1}
