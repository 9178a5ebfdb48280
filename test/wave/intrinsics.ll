; Calls become ops, and come back with all that they carried.
; RUN: wavefold-opt %s --passes raise --emit pliron | FileCheck %s --check-prefix=RAISED
; RUN: wavefold-opt %s --passes raise,lower-wave | opt -S -o %t.ours
; RUN: opt -S < %s -o %t.theirs
; RUN: diff %t.ours %t.theirs

source_filename = "intrinsics"
target triple = "amdgcn-amd-amdhsa"

; RAISED: gpu.id {{.*}}<work_item_y>
; RAISED: gpu.barrier {{.*}}<workgroup>
; RAISED: gpu.read_first_lane
; RAISED: amdgpu.dpp {{.*}}<row_shr:1 row_mask:0xa bank_mask:0xf bound_ctrl>
; RAISED: amdgpu.buffer_atomic {{.*}}<umax raw>
; RAISED: llx.call {{.*}}llvm.amdgcn.ballot.i64
define amdgpu_kernel void @calls(ptr addrspace(8) %buffer, float %x) convergent "target-features"="+wavefrontsize64" {
  %id = tail call noundef i32 @llvm.amdgcn.workitem.id.y(), !range !0
  call void @llvm.amdgcn.s.barrier() nounwind
  %first = call nnan float @llvm.amdgcn.readfirstlane.f32(float noundef %x)
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %id, i32 273, i32 10, i32 15, i1 true)
  %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.umax.i32(i32 %moved, ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  ret void
}

define i64 @controlled(i1 %flag) convergent "target-features"="+wavefrontsize64" {
  %token = call token @llvm.experimental.convergence.entry()
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %flag) [ "convergencectrl"(token %token) ]
  ret i64 %mask
}

!0 = !{i32 0, i32 16}
