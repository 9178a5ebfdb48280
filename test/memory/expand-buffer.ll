; gfx942 has the packed bfloat add only for global and flat memory.
; RUN: wavefold-opt %s --mcpu gfx942 --passes default --emit asm | FileCheck %s --check-prefix=LOOP
; RUN: wavefold-opt %s --mcpu gfx950 --passes default --emit asm | FileCheck %s --check-prefix=NATIVE
; RUN: wavefold-opt %s --passes default --remarks 2>&1 | FileCheck %s --check-prefix=NO-CHIP
; RUN: wavefold-opt %s --mcpu gfx942 --passes default -o %t.ll
; RUN: wavefold-run %t.ll --kernel run --group-size 4 --arg 'bf16[2]' | FileCheck %s --check-prefix=RESULT
target triple = "amdgcn-amd-amdhsa"

; LOOP-LABEL: run:
; LOOP: buffer_atomic_cmpswap
; NATIVE: buffer_atomic_pk_add_bf16
; NO-CHIP: it is left to LLVM, since its form depends on the chip
; RESULT: 4.0 8.0
define amdgpu_kernel void @run(ptr addrspace(8) %buffer) {
  %old = call <2 x bfloat> @llvm.amdgcn.raw.ptr.buffer.atomic.fadd.v2bf16(<2 x bfloat> <bfloat 1.0, bfloat 2.0>, ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  ; A lane that is out of bounds leaves its loop too.
  %none = call <2 x bfloat> @llvm.amdgcn.raw.ptr.buffer.atomic.fadd.v2bf16(<2 x bfloat> <bfloat 1.0, bfloat 2.0>, ptr addrspace(8) %buffer, i32 64, i32 0, i32 0)
  ret void
}

; LOOP-LABEL: wrapping:
; LOOP: buffer_atomic_cmpswap
define void @wrapping(ptr addrspace(7) inreg %p) {
  atomicrmw uinc_wrap ptr addrspace(7) %p, i32 9 syncscope("agent") monotonic
  ret void
}
