; llvm-as and clang infer no data layout from a triple, and LDS addresses are valid only with AMDGPU's.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default -o %t.ll
; RUN: FileCheck %s < %t.ll && llvm-as %t.ll -o /dev/null
; RUN: wavefold-opt %root/examples/histogram.ll --mcpu gfx90a --passes default | llvm-as -o /dev/null
; RUN: grep -v '^target' %s | wavefold-opt --passes default | FileCheck %s
; CHECK: target datalayout = {{.*}}p3:32:32
target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison

define amdgpu_kernel void @run() {
  store volatile i32 1, ptr addrspace(3) @cell
  ret void
}
