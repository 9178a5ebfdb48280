; At -O3, LLVM splits a call that takes a value which the branch before it tests for equality, and
; copies the lane read and the barriers before that call into both arms. Our branches give it no cause.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default | opt -S -O3 -o %t.ll
; RUN: wavefold-opt %t.ll --check --check-against %s --mcpu gfx90a --disable-output 2>&1 | FileCheck %s
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --per-workgroup | opt -S -O3 -o %t.ll
; RUN: wavefold-opt %t.ll --check --check-against %s --mcpu gfx90a --disable-output 2>&1 | FileCheck %s
; CHECK: 3 of 3 kernels checked
target triple = "amdgcn-amd-amdhsa"

define internal void @put(ptr addrspace(1) %out, i32 %place, i32 %value) noinline {
  %cell = getelementptr i32, ptr addrspace(1) %out, i32 %place
  store i32 %value, ptr addrspace(1) %cell
  ret void
}

define amdgpu_kernel void @full(ptr addrspace(1) %count, ptr addrspace(1) %out) #0 !reqd_work_group_size !0 {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %old = atomicrmw add ptr addrspace(1) %count, i32 1 syncscope("agent") monotonic
  call void @put(ptr addrspace(1) %out, i32 %old, i32 %lane)
  ret void
}

define amdgpu_kernel void @ranked(ptr addrspace(1) %count, ptr addrspace(1) %out) {
  %active = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %lower = trunc i64 %active to i32
  %shifted = lshr i64 %active, 32
  %upper = trunc i64 %shifted to i32
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 %lower, i32 0)
  %rank = call i32 @llvm.amdgcn.mbcnt.hi(i32 %upper, i32 %low)
  %old = atomicrmw add ptr addrspace(1) %count, i32 1 syncscope("agent") monotonic
  call void @put(ptr addrspace(1) %out, i32 %old, i32 %rank)
  ret void
}

define internal i32 @mix(i32 %id) noinline memory(none) willreturn nounwind {
  %square = mul i32 %id, %id
  ret i32 %square
}

define amdgpu_kernel void @gathered(ptr addrspace(1) %total) #1 !reqd_work_group_size !1 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mixed = call i32 @mix(i32 %id)
  atomicrmw add ptr addrspace(1) %total, i32 %mixed syncscope("agent") monotonic
  ret void
}

attributes #0 = { "uniform-work-group-size"="true" "amdgpu-flat-work-group-size"="64,64" }
attributes #1 = { "uniform-work-group-size"="true" "amdgpu-flat-work-group-size"="256,256" }
!0 = !{i32 64, i32 1, i32 1}
!1 = !{i32 256, i32 1, i32 1}
