; `opt` gives an access at address 0, and a pointer without its low half, the largest alignment that LLVM has.
; RUN: opt -S -O2 %s | tee %t.ll | wavefold-opt - | FileCheck %s
; RUN: grep 'align 4294967296' %t.ll
; CHECK: store volatile i32 1, ptr addrspace(1) null, align 2147483648
; CHECK: call align 2147483648 ptr @llvm.ptrmask
target triple = "amdgcn-amd-amdhsa"

define void @first_word() {
  store volatile i32 1, ptr addrspace(1) null, align 4
  ret void
}

define ptr @aperture(ptr %flat) {
  %high = call ptr @llvm.ptrmask.p0.i64(ptr %flat, i64 -4294967296)
  ret ptr %high
}
