; Atomics and casts become our ops, parse back, and return to LLVM with all that they had.
; RUN: wavefold-opt %s --passes raise --emit pliron -o %t.pliron
; RUN: FileCheck %s --check-prefix=RAISED < %t.pliron
; RUN: wavefold-opt %t.pliron | FileCheck %s
; RUN: wavefold-opt %s --passes raise --check --disable-output 2>&1 | FileCheck %s --check-prefix=RUNS
; RUNS: @runs
target triple = "amdgcn-amd-amdhsa"

@cell = internal addrspace(3) global i32 poison, align 4

; CHECK-LABEL: @atomics(
define void @atomics(ptr addrspace(1) %p, float %x) {
  ; RAISED: gpu.atomic_rmw {{.*}}<fadd acq_rel scope=agent amdgpu.no.remote.memory>
  ; CHECK: %sum = atomicrmw fadd ptr addrspace(1) %p, float %x syncscope("agent") acq_rel, align 4, !mine !0, !amdgpu.no.remote.memory
  %sum = atomicrmw fadd ptr addrspace(1) %p, float %x syncscope("agent") acq_rel, !mine !0, !amdgpu.no.remote.memory !0
  ; RAISED: gpu.atomic_rmw {{.*}}<uinc_wrap monotonic align=16 volatile>
  ; CHECK: %next = atomicrmw volatile uinc_wrap ptr addrspace(1) %p, i32 7 monotonic, align 16
  %next = atomicrmw volatile uinc_wrap ptr addrspace(1) %p, i32 7 monotonic, align 16
  ; RAISED: gpu.atomic_cmpxchg {{.*}}<seq_cst failure=acquire weak>
  ; CHECK: %pair = cmpxchg weak ptr addrspace(1) %p, i32 %next, i32 1 seq_cst acquire, align 4
  %pair = cmpxchg weak ptr addrspace(1) %p, i32 %next, i32 1 seq_cst acquire
  ; RAISED: gpu.atomic_load {{.*}}<unordered align=4>
  ; CHECK: %seen = load atomic i32, ptr addrspace(1) %p unordered, align 4
  %seen = load atomic i32, ptr addrspace(1) %p unordered, align 4
  ; RAISED: gpu.atomic_store {{.*}}<release scope=agent_2Done_2Das align=8>
  ; CHECK: store atomic i32 %seen, ptr addrspace(1) %p syncscope("agent-one-as") release, align 8
  store atomic i32 %seen, ptr addrspace(1) %p syncscope("agent-one-as") release, align 8
  ret void
}

; CHECK-LABEL: @casts(
define ptr @casts(ptr addrspace(5) %p) {
  ; RAISED: amdgpu.cast {{.*}}<maybe_null>
  ; CHECK: store i32 1, ptr addrspacecast (ptr addrspace(3) @cell to ptr)
  store i32 1, ptr addrspacecast (ptr addrspace(3) @cell to ptr)
  ; RAISED: amdgpu.cast {{.*}}<nonnull>
  ; CHECK: %flat = call ptr @llvm.amdgcn.addrspacecast.nonnull.p0.p5(ptr addrspace(5) %p)
  %flat = call ptr @llvm.amdgcn.addrspacecast.nonnull.p0.p5(ptr addrspace(5) %p)
  ret ptr %flat
}

define amdgpu_kernel void @runs(ptr addrspace(1) %p) {
  %flat = addrspacecast ptr addrspace(1) %p to ptr
  %old = atomicrmw add ptr %flat, i32 3 monotonic
  ret void
}

declare ptr @llvm.amdgcn.addrspacecast.nonnull.p0.p5(ptr addrspace(5))

!0 = !{}
