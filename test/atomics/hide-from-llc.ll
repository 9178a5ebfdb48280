; LLVM's optimizer combines a combined atomic again, unless its address is hidden.
; RUN: wavefold-opt %s --passes default --hide-from-llc=false | opt -S -passes=amdgpu-atomic-optimizer -mcpu=gfx90a | FileCheck %s --check-prefix TWICE
; RUN: wavefold-opt %s --passes default --check -o %t.ll
; RUN: opt -S %t.ll -mcpu=gfx90a -o %t.same.ll
; RUN: opt -S %t.ll -mcpu=gfx90a -passes=amdgpu-atomic-optimizer | diff - %t.same.ll
; RUN: llc %t.ll -o - | FileCheck %s --check-prefix ONCE --implicit-check-not s_bcnt1
; RUN: wavefold-opt %s --passes default --float-atomics exact \
; RUN:   | opt -S -passes=amdgpu-atomic-optimizer -mcpu=gfx90a | FileCheck %s --check-prefix EXACT
; EXACT: atomicrmw fadd {{.*}}, float 1.0
; TWICE-COUNT-6: call i64 @llvm.ctpop
; ONCE: s_bcnt1
; ONCE: global_atomic_add v{{[0-9]+}}, v{{[0-9]+}}, s[
; ONCE-COUNT-2: s_bcnt1
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @pointer(ptr addrspace(1) %p) "target-cpu"="gfx90a" {
  atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  ret void
}

define amdgpu_kernel void @buffer(ptr addrspace(1) %p) "target-cpu"="gfx90a" {
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 8, i32 159744)
  call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 1, ptr addrspace(8) %buffer, i32 4, i32 0, i32 0)
  ret void
}

define amdgpu_kernel void @sum(ptr addrspace(1) %p) "target-cpu"="gfx90a" {
  atomicrmw fadd ptr addrspace(1) %p, float 1.0 syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}, !amdgpu.ignore.denormal.mode !{}
  ret void
}

; LLVM would also combine what we leave, rightly or not.
define amdgpu_kernel void @left(ptr addrspace(1) %p, ptr addrspace(1) %out) "target-cpu"="gfx90a" strictfp {
  atomicrmw volatile add ptr addrspace(1) %p, i32 1 syncscope("agent") monotonic
  atomicrmw fadd ptr addrspace(1) %out, float 2.0 syncscope("agent") monotonic
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 4, i32 159744) strictfp
  %beyond = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 1, ptr addrspace(8) %buffer, i32 400, i32 0, i32 0) strictfp
  store i32 %beyond, ptr addrspace(1) %out
  ret void
}
