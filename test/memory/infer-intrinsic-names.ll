; The name of an intrinsic may spell typed pointers, or no types at all.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default | opt -S -passes=verify | FileCheck %s
; CHECK: call void @llvm.memcpy.p3.p1.i64(
; CHECK: call void @llvm.memcpy.p1.p3.i64(
; CHECK: call void @llvm.memset.inline.p3.i32(
; CHECK: call void @llvm.memmove.p1.p3.i64(
target triple = "amdgcn-amd-amdhsa"
@a = internal addrspace(3) global [16 x i8] undef, align 4
declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)
define amdgpu_kernel void @run(i8* %src, i8* %dst) {
  %p = addrspacecast [16 x i8] addrspace(3)* @a to [16 x i8]*
  %q = bitcast [16 x i8]* %p to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %q, i8* %src, i64 16, i1 false)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %dst, i8* %q, i64 16, i1 false)
  call void @llvm.memset.inline(i8* %q, i8 0, i32 16, i1 false)
  call void @llvm.memmove(i8* %dst, i8* %q, i64 16, i1 false)
  ret void
}
