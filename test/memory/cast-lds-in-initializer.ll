; A global holds a flat pointer to an LDS variable, which is unknown until a kernel runs.
; Right outcome: an error naming @handle.
; RUN: not wavefold-opt %s --passes lower-casts 2>&1 | FileCheck %s
; RUN: not wavefold-opt %s --passes default 2>&1 | FileCheck %s
; CHECK: error: {{.*}}@handle
target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison, align 4
@handle = addrspace(1) global ptr addrspacecast (ptr addrspace(3) @cell to ptr)

define amdgpu_kernel void @run() {
  %p = load volatile ptr, ptr addrspace(1) @handle
  store i32 1, ptr %p
  ret void
}
