; LLVM 23 may name the chip, or its family, in the triple. The command line picks within a family.
; RUN: wavefold-opt %s --passes default | FileCheck %s -DCHIP=gfx942
; RUN: wavefold-opt %s --passes default --mtriple amdgpu9.4-amd-amdhsa | FileCheck %s -DCHIP=gfx9-4-generic
; RUN: wavefold-opt %s --passes default --mtriple amdgpu9.4-amd-amdhsa --mcpu gfx950 | FileCheck %s -DCHIP=gfx950
; RUN: wavefold-opt %s --passes default --mtriple amdgpu-amd-amdhsa --mcpu gfx940 | FileCheck %s -DCHIP=gfx942
; RUN: not wavefold-opt %s --passes default --mtriple amdgpu9.99-amd-amdhsa 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: unknown chip `gfx999`
; CHECK: target triple = "amdgpu
; CHECK: "target-cpu"="[[CHIP]]"
target triple = "amdgpu9.42-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %mem) {
  atomicrmw add ptr addrspace(1) %mem, i32 1 syncscope("agent") monotonic
  ret void
}
