; Lowered LDS is valid only with AMDGPU's data layout, so a module that states none gets it.
; RUN: wavefold-opt %s --passes default | opt -S -passes=verify | FileCheck %s
; CHECK: target datalayout = {{.*}}p3:32:32
; RUN: not wavefold-opt %s -o %t --report text --report-file %t 2>&1 | FileCheck %s --check-prefix=SAME
; SAME: name the same file
@cell = internal addrspace(3) global i32 poison

define amdgpu_kernel void @k(i32 %x) {
  store i32 %x, ptr addrspace(3) @cell
  ret void
}
