; `opt` gives an access at address 0 the largest alignment that LLVM has.
; RUN: opt -S -O2 %s | tee %t.ll | wavefold-opt - | FileCheck %s
; RUN: grep 'align 4294967296' %t.ll
; CHECK: store volatile i32 1, ptr addrspace(1) null, align 2147483648
target triple = "amdgcn-amd-amdhsa"

define void @first_word() {
  store volatile i32 1, ptr addrspace(1) null, align 4
  ret void
}
