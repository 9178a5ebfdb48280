; Each reason for which aggregate-atomics leaves an atomic.
; RUN: wavefold-opt %s --mcpu gfx90a --passes 'aggregate-atomics{floats=exact}' --verify-diagnostics --emit pliron \
; RUN:   | FileCheck %s --implicit-check-not gpu.elect --implicit-check-not gpu.lane_rank
; CHECK-COUNT-14: gpu.atomic_rmw
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @operations(ptr addrspace(1) %p) {
  atomicrmw volatile add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{each volatile access must happen}}
  atomicrmw nand ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{two operands of `nand` do not merge}}
  atomicrmw uinc_wrap ptr addrspace(1) %p, i32 9 monotonic ; expected-remark {{two operands of `uinc_wrap` do not merge}}
  atomicrmw add ptr addrspace(1) %p, i128 1 monotonic ; expected-remark {{only values of 8, 16, 32 and 64 bits}}
  atomicrmw fadd ptr addrspace(1) %p, float 1.0 monotonic ; expected-remark {{a regrouped sum of floats rounds differently}}
  cmpxchg ptr addrspace(1) %p, i32 0, i32 1 monotonic monotonic ; expected-remark {{each compare-and-swap depends on the one before}}
  ret void
}

define amdgpu_kernel void @addresses(ptr addrspace(1) %p, ptr addrspace(5) %own, ptr addrspace(4) %constant) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr i32, ptr addrspace(1) %p, i32 %x
  atomicrmw add ptr addrspace(1) %cell, i32 1 monotonic ; expected-remark {{the address may differ between lanes}}
  atomicrmw add ptr addrspace(5) %own, i32 1 monotonic ; expected-remark {{each lane has its own private memory}}
  atomicrmw add ptr addrspace(4) %constant, i32 1 monotonic ; expected-remark {{not one that lanes update together}}
  ret void
}

define amdgpu_kernel void @buffers(ptr addrspace(8) %buffer, ptr addrspace(7) %fat) {
  ; expected-remark @below {{each volatile access must happen}}
  call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 1, ptr addrspace(8) %buffer, i32 0, i32 0, i32 -2147483648)
  ; expected-remark @below {{beyond the buffer's bounds every lane must get 0}}
  %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 1, ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  ; expected-remark @below {{beyond the buffer's bounds every lane must get 0}}
  %other = atomicrmw add ptr addrspace(7) %fat, i32 %old monotonic
  store i32 %other, ptr addrspace(7) %fat
  ; expected-remark @below {{this atomic intrinsic has no combined form}}
  call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap.i32(i32 1, i32 0, ptr addrspace(8) %buffer, i32 0, i32 0, i32 0)
  ret void
}

; The address is uniform in the loop, but lanes leave it in different rounds.
define amdgpu_kernel void @after_divergent_loop(ptr addrspace(1) %p) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %cell = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %x
  br i1 %more, label %loop, label %done
done:
  atomicrmw add ptr addrspace(1) %cell, i32 1 monotonic ; expected-remark {{the address may differ between lanes}}
  ret void
}

define void @no_aperture_register(ptr inreg %p) "target-cpu"="gfx803" {
  atomicrmw add ptr %p, i32 1 monotonic ; expected-remark {{the flat pointer may be private}}
  ret void
}

define void @shares_private_memory(ptr inreg %p) "target-cpu"="gfx1250" {
  atomicrmw add ptr %p, i32 1 monotonic ; expected-remark {{the flat pointer may be private}}
  ret void
}

define amdgpu_kernel void @strict(ptr addrspace(1) %p) strictfp {
  atomicrmw fmax ptr addrspace(1) %p, float 1.0 monotonic ; expected-remark {{under `strictfp`}}
  ret void
}

define amdgpu_kernel void @unoptimized(ptr addrspace(1) %p) noinline optnone {
  atomicrmw add ptr addrspace(1) %p, i32 1 monotonic ; expected-remark {{the function is `optnone`}}
  ret void
}
