; A kernel reaches 49152 bytes through a helper and owns 32768 more, on a 64 KiB target.
; Right outcome: an error naming @run, the total 81920, the limit 65536 and both variables.
;
; RUN: not wavefold-opt %s --mcpu gfx90a --passes default 2>&1 | FileCheck %s
; CHECK: kernel @run needs 81920 bytes of LDS, but the limit on gfx90a is 65536
; CHECK-NEXT: 49152 @far: @run -> @use_far
; CHECK-NEXT: 32768 @near: @run

target triple = "amdgcn-amd-amdhsa"

@far = internal addrspace(3) global [12288 x i32] poison, align 16
@near = internal addrspace(3) global [8192 x i32] poison, align 16

define internal void @use_far() noinline {
  store volatile i8 1, ptr addrspace(3) @far
  ret void
}

define amdgpu_kernel void @run() {
  call void @use_far()
  store volatile i8 1, ptr addrspace(3) @near
  ret void
}
