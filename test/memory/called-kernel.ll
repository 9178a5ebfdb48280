; A kernel that is called gets its arguments from its caller, and not from the host.
; RUN: wavefold-opt %s --mcpu gfx90a --passes infer-address-spaces,lower-kernel-arguments --remarks 2>%t | FileCheck %s
; RUN: FileCheck %s --check-prefix=WHY < %t
target triple = "amdgcn-amd-amdhsa"
@cell = addrspace(3) global i32 poison

; CHECK-LABEL: @inner(
; CHECK-NEXT: store i32 1, ptr %p
; WHY: a function calls it, and passes arguments in no segment
define amdgpu_kernel void @inner(ptr %p) {
  store i32 1, ptr %p
  ret void
}

define amdgpu_kernel void @outer() {
  call amdgpu_kernel void @inner(ptr addrspacecast (ptr addrspace(3) @cell to ptr))
  ret void
}
