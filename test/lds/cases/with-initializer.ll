; An LDS variable is declared zero-initialised and used from a helper. Hardware does not clear LDS.
; Right outcome: an error naming @tally (or explicit clearing, so that out[0] = 0).
;
; RUN: not wavefold-opt %s --mcpu gfx90a --passes default 2>&1 | FileCheck %s
; CHECK: LDS variable @tally has an initializer

target triple = "amdgcn-amd-amdhsa"

@tally = internal addrspace(3) global i32 0, align 4

define internal i32 @peek() noinline {
  %v = load volatile i32, ptr addrspace(3) @tally
  ret i32 %v
}

define amdgpu_kernel void @run(ptr addrspace(1) %out) {
  %v = call i32 @peek()
  store i32 %v, ptr addrspace(1) %out
  ret void
}
