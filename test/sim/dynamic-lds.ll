; LDS variables of no size share the dynamic LDS, whether they are declared or defined.
; RUN: wavefold-run %s --kernel overlap --group-size 1 --dynamic-lds 4 --arg 'i32[1]' | FileCheck %s
; RUN: wavefold-opt %s --mcpu gfx90a --passes default --check --disable-output 2>&1 | FileCheck %s --check-prefix=LOWERED
; CHECK: argument 0: i32[1]: 7
; LOWERED: check: @overlap agrees
target triple = "amdgcn-amd-amdhsa"

@defined = internal addrspace(3) global [0 x i32] undef, align 4
@declared = external addrspace(3) global [0 x i32], align 4

define amdgpu_kernel void @overlap(ptr addrspace(1) %out) {
  store i32 7, ptr addrspace(3) @defined
  %same = load i32, ptr addrspace(3) @declared
  store i32 %same, ptr addrspace(1) %out
  ret void
}
