; A second run raises the loops of expand-atomics and expands them again. That adds no instruction.
; RUN: wavefold-opt %s --mcpu gfx90a --passes default -o %t.once.ll
; RUN: wavefold-opt %t.once.ll --mcpu gfx90a --passes default -o %t.twice.ll
; RUN: FileCheck %s < %t.twice.ll
; RUN: opt -S -passes=strip < %t.once.ll > %t.unnamed.ll
; RUN: opt -S -passes=strip < %t.twice.ll | diff - %t.unnamed.ll
; CHECK-COUNT-3: = cmpxchg
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @run(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %f = uitofp i32 %x to float
  %slot = getelementptr float, ptr addrspace(1) %out, i32 %x
  %combined = atomicrmw fadd ptr addrspace(1) %p, float %f monotonic
  %own = atomicrmw fmax ptr addrspace(1) %slot, float %combined monotonic
  %bits = fptoui float %own to i32
  atomicrmw xor ptr addrspace(1) %slot, i32 %bits monotonic
  ret void
}
